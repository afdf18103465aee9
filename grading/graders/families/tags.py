"""Competitions that ask for a set of tags for each row.

Scores are the reference grader's rather than Kaggle's: counts are pooled over the rows, and a tag that is
nowhere in the answers costs nothing.
"""

from collections.abc import Mapping, Sequence

from grading.graders.common_metrics import on_series
from grading.graders.grader import Grader, Metric
from grading.graders.numerals import DECIMAL, all_match
from grading.metrics.tags import micro_f1, tag_sets
from grading.tables.cells import TEXT, WHOLE_NUMBER, Cells, Text
from grading.tables.checks import Check
from grading.tables.table import Table


def _tagging(*, task: str, ids: Mapping[str, Cells], column: str, checks: Sequence[Check] = ()) -> Grader:
    return Grader(
        task=task,
        metric=Metric("Micro F1", on_series(micro_f1)),
        ids=ids,
        targets={column: Text(missing="")},
        checks=checks,
        prepare_answers=lambda answers: answers.frame.with_columns(tag_sets(answers[column])),
        format_note="Separate the labels with spaces, not commas.",
    )


def _names_rather_than_indices(targets: Table) -> None:
    cells = targets.frame.to_series()
    is_filled = cells != ""
    if all_match(cells.filter(is_filled), f"{DECIMAL}|(?i:true|false)"):
        rule = f"Column {cells.name!r} must hold the names of classes, rather than only numbers or booleans"
        targets.refuse(is_filled, rule, show=cells)


GRADERS = {
    "facebook-recruiting-iii-keyword-extraction": _tagging(
        task="Tag programmers' questions, given their titles and text.",
        ids={"Id": WHOLE_NUMBER},
        column="Tags",
    ),
    "imet-2020-fgvc7": _tagging(
        task="Describe a museum's artworks from photographs, using some 3,470 attributes.",
        ids={"id": TEXT},
        column="attribute_ids",
    ),
    "plant-pathology-2021-fgvc8": _tagging(
        task="List the diseases that show on an apple leaf.",
        ids={"image": TEXT},
        column="labels",
        checks=[_names_rather_than_indices],
    ),
}
