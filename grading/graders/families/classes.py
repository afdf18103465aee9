"""Competitions that ask for one class for each row."""

from grading.graders.common_metrics import ACCURACY
from grading.graders.grader import Grader
from grading.tables.cells import TEXT, Boolean

GRADERS = {
    "spaceship-titanic": Grader(
        task="Work out which passengers of a spaceship were carried off to another dimension.",
        metric=ACCURACY,
        ids={"PassengerId": TEXT},
        targets={"Transported": Boolean()},
    ),
}
