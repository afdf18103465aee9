"""Competitions that ask for several guesses for each row, best first."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import polars as pl

from grading.graders.common_metrics import on_series
from grading.graders.grader import Grader, Metric
from grading.graders.numerals import DECIMAL, INTEGER, all_match, plainly_spelled
from grading.metrics.guesses import mean_average_precision
from grading.metrics.words import words
from grading.tables.cells import TEXT, Text
from grading.tables.header import ExtraColumns
from grading.tables.ids import IdRule
from grading.tables.table import Table

_GUESSES_NOTE = "Separate guesses with single spaces, best first."
_UNPADDED_NOTE = "Leave out leading zeros: guesses are compared as text."


@dataclass(frozen=True, kw_only=True)
class _NumericGuesses(Text):
    """Text, unless no row has two guesses: then the reference grader reads the column as numbers.

    That strips the padding from integers. But one blank or decimal makes every guess a float, such as 7.0,
    which matches nothing. Both are kept, so that scores stay comparable.
    """

    def finish(self, values: pl.Series) -> pl.Series:
        if not all_match(values.filter(values != ""), DECIMAL):
            return values
        if all_match(values, INTEGER):
            return pl.select(plainly_spelled(pl.lit(values).str.strip_chars())).to_series()
        return pl.repeat("", len(values), eager=True)


def _map_at(ranks: int) -> Metric:
    score = on_series(partial(mean_average_precision, ranks=ranks))
    return Metric(f"MAP@{ranks}", score, labels=Text(required=True))


def _label_sets(column: str) -> Callable[[Table], pl.DataFrame]:
    def prepare(answers: Table) -> pl.DataFrame:
        labels = words(answers[column]).list.unique()
        answers.refuse(labels.list.len() == 0, f"Column {column!r} must hold at least one label")
        return answers.frame.with_columns(labels)

    return prepare


GRADERS = {
    "h-and-m-personalized-fashion-recommendations": Grader(
        task="Recommend the 12 articles of clothing that each customer is likeliest to buy next week.",
        metric=_map_at(12),
        ids={"customer_id": TEXT},
        targets={"prediction": _NumericGuesses(missing="")},
        id_rule=IdRule.OTHERS_IGNORED,
        extra_columns=ExtraColumns.REFUSED,
        # An honest file covers all 1.4 million customers in 270 MB, though one in 18 is scored.
        spare_bytes=512 * 2**20,
        prepare_answers=_label_sets("prediction"),
        format_note=f"{_GUESSES_NOTE} {_UNPADDED_NOTE} The sample submission's padded ones never match.",
    ),
    "hotel-id-2021-fgvc8": Grader(
        task="Recognise a hotel from a picture of one of its rooms, in five guesses.",
        metric=_map_at(5),
        ids={"image": TEXT},
        targets={"hotel_id": _NumericGuesses(missing="")},
        prepare_answers=_label_sets("hotel_id"),
        format_note=f"{_GUESSES_NOTE} {_UNPADDED_NOTE}",
    ),
    "whale-categorization-playground": Grader(
        task="Recognise individual humpback whales by their flukes, in five guesses.",
        metric=_map_at(5),
        ids={"Image": TEXT},
        targets={"Id": TEXT},
        extra_columns=ExtraColumns.REFUSED,
        prepare_answers=_label_sets("Id"),
        format_note=_GUESSES_NOTE,
    ),
}
