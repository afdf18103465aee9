"""Metrics of a ranked list of guesses for each row."""

import numpy as np
import polars as pl


def mean_average_precision(truth: pl.Series, predicted: pl.Series, *, ranks: int) -> float:
    """MAP@k of texts that list guesses, against lists of distinct labels.

    Every single space separates two guesses, so an empty guess uses up a rank, as a repeated one does.
    """
    guesses = predicted.str.splitn(" ", ranks + 1).struct.unnest().get_columns()[:ranks]
    hits, precisions = np.zeros(len(truth)), np.zeros(len(truth))
    for rank, guess in enumerate(guesses, 1):
        is_hit = truth.list.contains(guess)
        for earlier in guesses[: rank - 1]:
            is_hit &= guess.ne_missing(earlier)
        hits += is_hit.to_numpy()
        precisions += is_hit.to_numpy() * hits / rank
    return float(np.mean(precisions / np.minimum(truth.list.len().to_numpy(), ranks)))
