"""Competitions that ask for a text or a sequence to be written out exactly."""

import polars as pl

from grading.graders.common_metrics import ACCURACY, on_series
from grading.graders.grader import Grader, Metric
from grading.graders.numerals import INTEGER
from grading.metrics.edits import label_error_rate, total_edit_distance
from grading.metrics.words import SPACE
from grading.tables.cells import TEXT, WHOLE_NUMBER, Cells, Text


class _Integers(Cells):
    """Checked but kept as text, which is far smaller than a list."""

    @property
    def expected(self) -> str:
        return "integers separated by spaces, such as '4 17 2', or nothing"

    def read(self, cells: pl.Series) -> pl.Series:
        is_list = cells.str.contains(f"^{SPACE}*(?:{INTEGER}(?:{SPACE}+|$))*$")
        return pl.select(pl.when(is_list).then(cells)).to_series()


_EDIT_DISTANCE = Metric.mean_of("Mean Levenshtein distance", on_series(total_edit_distance))


def _text_normalization(language: str) -> Grader:
    return Grader(
        task=f"Spell out written {language}, token by token, as it is read aloud.",
        metric=ACCURACY,
        ids={"id": TEXT},
        # Kaggle compared the raw text. To the reference grader, all missing-value markers are equal.
        targets={"after": Text(missing="")},
    )


GRADERS = {
    "billion-word-imputation": Grader(
        task="Put back the one word that was removed from each English sentence.",
        metric=_EDIT_DISTANCE,
        ids={"id": WHOLE_NUMBER},
        targets={"sentence": Text(required=True)},
    ),
    "bms-molecular-translation": Grader(
        task="Translate the structural drawing of a molecule into its InChI string.",
        metric=_EDIT_DISTANCE,
        ids={"image_id": TEXT},
        # The reference grader turns a missing value into these letters, and then measures them.
        targets={"InChI": Text(missing="nan")},
    ),
    "multi-modal-gesture-recognition": Grader(
        task="Transcribe the sequence of gestures in a recording with video, depth and sound.",
        metric=Metric("Levenshtein distance per gesture", on_series(label_error_rate)),
        ids={"Id": WHOLE_NUMBER},
        targets={"Sequence": _Integers()},
    ),
    "text-normalization-challenge-english-language": _text_normalization("English"),
    "text-normalization-challenge-russian-language": _text_normalization("Russian"),
}
