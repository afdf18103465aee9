"""Levenshtein distances: insertions, deletions and substitutions cost 1 each."""

import math
from collections.abc import Mapping

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from grading.metrics.text_batches import row_batches
from grading.metrics.words import word_batches

_MATCHES_NOTHING = "\0"


def label_error_rate(truth: pl.Series, predicted: pl.Series) -> float:
    """Edits for each true label, between texts that list integers. The unit is a whole integer."""
    labels = pl.concat(_integers(batch["word"]) for batch in word_batches(truth))
    if labels.is_empty():
        return math.nan
    alphabet = {label: chr(code) for code, label in enumerate(labels.drop_nulls().unique(), 1)}
    return total_edit_distance(_spelled(truth, alphabet), _spelled(predicted, alphabet)) / len(labels)


def total_edit_distance(truth: pl.Series, predicted: pl.Series) -> int:
    """The sum of the distances between pairs of texts, in Unicode code points."""
    total = 0
    for rows in row_batches(predicted):
        differs = truth[rows] != predicted[rows]
        total += _batch_distance(*(side[rows].filter(differs).to_list() for side in (truth, predicted)))
    return total


def _batch_distance(truth: list[str], predicted: list[str]) -> int:
    # `cpdist` indexes the longer text of a pair, at 32 bytes a character, and `cdist` always the first.
    compare = process.cdist if len(predicted) == 1 else process.cpdist
    return int(compare(truth, predicted, scorer=Levenshtein.distance).sum())


def _spelled(texts: pl.Series, alphabet: Mapping[int, str]) -> pl.Series:
    """Each list of integers as a text with one letter for each."""
    spellings = [""] * len(texts)
    for batch in word_batches(texts):
        letters = _integers(batch["word"]).replace_strict(alphabet, default=_MATCHES_NOTHING)
        joined = batch.with_columns(word=letters).group_by("row").agg(pl.col("word").str.join())
        for row, spelling in joined.iter_rows():
            spellings[row] += spelling
    return pl.Series(spellings)


def _integers(words: pl.Series) -> pl.Series:
    return words.cast(pl.Int64, strict=False)
