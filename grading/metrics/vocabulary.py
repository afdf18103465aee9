"""Looks words up among known ones. A join would index those anew for each batch, at twice the cost."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

_SLOTS_PER_WORD = 16
_EMPTY = -1


class Vocabulary:
    """A table of distinct words by their hashes. The few that find their slot taken go to a further one."""

    def __init__(self, words: pl.Series) -> None:
        self._words = words.rechunk()
        self._tables: list[NDArray[np.int32]] = []
        left = np.arange(len(words))
        while len(left):
            table = np.full(1 << (len(left) * _SLOTS_PER_WORD).bit_length(), _EMPTY, np.int32)
            slots = _slots(self._words[left], table, seed=len(self._tables))
            table[slots] = left
            left = left[table[slots] != left]
            self._tables.append(table)

    def positions(self, words: pl.Series) -> NDArray[np.int32]:
        """Where each word is in the vocabulary, or -1."""
        found, left = np.full(len(words), _EMPTY, np.int32), np.arange(len(words))
        for seed, table in enumerate(self._tables):
            candidates = table[_slots(words, table, seed)]
            is_same = (self._words[np.maximum(candidates, 0)] == words).to_numpy() & (candidates != _EMPTY)
            found[left] = np.where(is_same, candidates, _EMPTY)
            others = np.flatnonzero(~is_same & (candidates != _EMPTY))
            words, left = words[others], left[others]
        return found


def _slots(words: pl.Series, table: NDArray[np.int32], seed: int) -> NDArray[np.int64]:
    return words.hash(seed).to_numpy().view(np.int64) & (len(table) - 1)
