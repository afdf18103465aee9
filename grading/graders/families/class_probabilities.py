"""Competitions that ask for a probability for each of several classes."""

from grading.graders.common_metrics import MULTICLASS_LOG_LOSS
from grading.graders.grader import EveryOtherColumn, Grader
from grading.tables.cells import CLASS_PROBABILITY, TEXT, WHOLE_NUMBER
from grading.tables.checks import RowsSumToOne
from grading.tables.header import ExtraColumns

# Kaggle rescaled each row. The reference grader refuses rows that need it, so we do too.
GRADERS = {
    "leaf-classification": Grader(
        task="Recognise 99 plant species from the outline, margin and texture of a leaf.",
        metric=MULTICLASS_LOG_LOSS,
        ids={"id": WHOLE_NUMBER},
        targets=EveryOtherColumn(CLASS_PROBABILITY),
        extra_columns=ExtraColumns.REFUSED,
        checks=[RowsSumToOne()],
        format_note="Each row adds up to 1.",
    ),
    "spooky-author-identification": Grader(
        task="Attribute sentences of horror fiction to Poe, Lovecraft or Shelley.",
        metric=MULTICLASS_LOG_LOSS,
        ids={"id": TEXT},
        targets=dict.fromkeys(["EAP", "HPL", "MWS"], CLASS_PROBABILITY),
        extra_columns=ExtraColumns.REFUSED,
        checks=[RowsSumToOne()],
        format_note="Each row adds up to 1.",
    ),
}
