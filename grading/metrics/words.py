"""Texts taken as words, split where Python's `str.split()` does."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from grading.metrics.text_batches import cut_at_spaces, row_batches

# Unicode's white space, and the four separators that Python also splits on.
SPACE = r"[\s\x1c-\x1f]"
WORD = r"[^\s\x1c-\x1f]+"
_RARE_SPACE = f"[{SPACE}--[ ]]"


def words(texts: pl.Series) -> pl.Series:
    """Each text as a list. That can take ten times the memory, so `word_batches` suits submissions better."""
    return texts.str.extract_all(WORD)


def word_batches(texts: pl.Series) -> Iterator[pl.DataFrame]:
    """The `row` and `word` of every word, in reading order and in small frames, however long a text is."""
    for rows in row_batches(texts):
        # Splitting at one character is several times as fast as matching each word.
        spaced = texts[rows].str.replace_all(_RARE_SPACE, " ")
        for pieces in cut_at_spaces(spaced) if len(spaced) == 1 else [spaced]:
            frame = pl.DataFrame({"word": pieces.str.split(" ")}).with_row_index("row", rows.start)
            yield frame.explode("word").filter(pl.col("word") != "")


def word_jaccard(truth: pl.Series, predicted: pl.Series) -> pl.Series:
    """For each row, the lower-cased words in both texts over those in either. NaN if neither has any."""
    true_words, predicted_words = _fingerprints(truth), _fingerprints(predicted)
    true, guessed, either = (
        np.bincount(frame["row"].filter(frame["fingerprint"].is_first_distinct()), minlength=len(truth))
        for frame in (true_words, predicted_words, pl.concat([true_words, predicted_words]))
    )
    return pl.Series(true + guessed - either) / pl.Series(either)


def _fingerprints(texts: pl.Series) -> pl.DataFrame:
    """A 64-bit hash of each row and lower-cased word, as sets of the words themselves can take gigabytes."""
    return pl.concat(
        batch.select("row", fingerprint=batch.hash_rows()).unique("fingerprint")
        for batch in word_batches(texts.str.to_lowercase())
    )
