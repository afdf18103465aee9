"""Metrics of texts taken as words."""

import polars as pl

# Unicode's white space, and the four separators that Python's `str.split()` also splits on.
_WORD = r"[^\s\x1c-\x1f]+"


def words(texts: pl.Series) -> pl.Series:
    """Each text as a list, exactly as `str.split()` gives it."""
    return texts.str.extract_all(_WORD)


def word_jaccard(truth: pl.Series, predicted: pl.Series) -> pl.Series:
    """For each row, the lower-cased words in both texts over those in either. NaN if neither has any."""
    true_words, predicted_words = words(truth.str.to_lowercase()), words(predicted.str.to_lowercase())
    shared = true_words.list.set_intersection(predicted_words).list.len()
    return shared / true_words.list.set_union(predicted_words).list.len()
