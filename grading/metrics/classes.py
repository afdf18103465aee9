"""Metrics of one predicted class for each row. Classes may be numbers, text or booleans."""

import math

import polars as pl


def accuracy(truth: pl.Series, predicted: pl.Series) -> float:
    return int((truth == predicted).sum()) / len(truth)


def macro_f1(truth: pl.Series, predicted: pl.Series) -> float:
    """The mean F1 over the classes that occur on either side."""
    is_right = truth == predicted
    # F1 = 2 TP / (true + predicted): the share of a class's mentions, on both sides, that are in right rows.
    mentions = pl.concat(pl.DataFrame({"class": side, "is_right": is_right}) for side in (truth, predicted))
    f1_of_class = mentions.group_by("class").mean()["is_right"]
    return math.fsum(f1_of_class) / len(f1_of_class)
