"""Metrics of a set of tags for each row."""

import polars as pl

from grading.metrics.text_batches import row_batches
from grading.metrics.words import word_batches, words


def tag_sets(texts: pl.Series) -> pl.Series:
    """True tags in the form that `micro_f1` takes: lists of an enum, which keeps the vocabulary."""
    tags = words(texts)
    vocabulary = tags.explode().drop_nulls().unique().sort()
    return tags.cast(pl.List(pl.Enum(vocabulary))).list.unique()


def micro_f1(truth: pl.Series, predicted: pl.Series) -> float:
    """F1 of the counts pooled over all rows. Predicted words that are no row's true tag are dropped."""
    shared = mentions = 0
    for rows in row_batches(predicted):
        true_tags = truth[rows].to_frame("word").with_row_index("row").explode("word")
        vocabulary = true_tags["word"].dtype
        true = _pairs(true_tags, vocabulary)
        guessed = pl.concat(_pairs(batch, vocabulary) for batch in word_batches(predicted[rows])).unique()
        shared += len(true) + len(guessed) - pl.concat([true, guessed]).n_unique()
        mentions += len(true) + len(guessed)
    return 2 * shared / mentions if shared else 0.0


def _pairs(tags: pl.DataFrame, vocabulary: pl.DataType) -> pl.Series:
    """One integer for each distinct pair of a row and a known tag."""
    codes = tags["word"].cast(vocabulary, strict=False).to_physical()
    return (tags["row"].cast(pl.Int64) * 2**32 + codes).drop_nulls().unique()
