"""Metrics of a set of tags for each row."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from grading.metrics.text_batches import row_batches
from grading.metrics.vocabulary import Vocabulary
from grading.metrics.words import word_batches, words


def tag_sets(texts: pl.Series) -> pl.Series:
    """True tags in the form that `micro_f1` takes: lists of an enum, which keeps the vocabulary."""
    tags = words(texts)
    # Polars finds distinct texts three times as fast if it is asked to keep their order.
    vocabulary = tags.explode().drop_nulls().unique(maintain_order=True).sort()
    return tags.list.eval(pl.element().cast(pl.Enum(vocabulary))).list.unique()


def micro_f1(truth: pl.Series, predicted: pl.Series) -> float:
    """F1 of the counts pooled over all rows. Predicted words that are no row's true tag are dropped."""
    enum = truth.head(0).explode().dtype
    assert isinstance(enum, pl.Enum)
    vocabulary = Vocabulary(enum.categories)
    true_codes = truth.to_physical()
    shared = mentions = 0
    for rows in row_batches(predicted):
        true = _pairs(true_codes[rows].to_frame("code").with_row_index("row").explode("code"))
        guessed = _union(_known_pairs(batch, vocabulary) for batch in word_batches(predicted[rows]))
        both = np.sort(np.concatenate([true, guessed]))
        shared += int(np.count_nonzero(both[1:] == both[:-1]))
        mentions += len(true) + len(guessed)
    return 2 * shared / mentions if shared else 0.0


def _pairs(tags: pl.DataFrame) -> NDArray[np.int64]:
    """Each `row` and `code` as one integer."""
    return (tags["row"].cast(pl.Int64) * 2**32 + tags["code"]).drop_nulls().to_numpy()


def _known_pairs(batch: pl.DataFrame, vocabulary: Vocabulary) -> NDArray[np.int64]:
    codes = vocabulary.positions(batch["word"])
    return _pairs(pl.DataFrame({"row": batch["row"], "code": codes}))[codes >= 0]


def _union(parts: Iterable[NDArray[np.int64]]) -> NDArray[np.int64]:
    """Return the distinct values, by sorting, which is faster here than the hashing of `np.unique`."""
    distinct = np.empty(0, np.int64)
    for part in parts:
        merged = np.sort(np.concatenate([distinct, part]))
        distinct = merged[np.diff(merged, prepend=-1) != 0]
    return distinct
