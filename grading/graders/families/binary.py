"""Competitions that ask for the probability of a yes."""

from grading.graders.common_metrics import ROC_AUC
from grading.graders.grader import Grader
from grading.tables.cells import PROBABILITY, TEXT, WHOLE_NUMBER

GRADERS = {
    "aerial-cactus-identification": Grader(
        task="Spot columnar cacti in small aerial photographs.",
        metric=ROC_AUC,
        ids={"id": TEXT},
        targets={"has_cactus": PROBABILITY},
    ),
    "random-acts-of-pizza": Grader(
        task="Tell which Reddit posts asking for a free pizza got one.",
        metric=ROC_AUC,
        ids={"request_id": TEXT},
        targets={"requester_received_pizza": PROBABILITY},
    ),
    "tabular-playground-series-may-2022": Grader(
        task="Infer the state, 0 or 1, of a simulated production line from its control data.",
        metric=ROC_AUC,
        ids={"id": WHOLE_NUMBER},
        targets={"target": PROBABILITY},
    ),
}
