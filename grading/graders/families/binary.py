"""Competitions that ask for the probability of a yes."""

from dataclasses import replace

from grading.graders.common_metrics import LOG_LOSS, ROC_AUC, on_vectors
from grading.graders.grader import Grader, Metric
from grading.metrics.arrays import Array
from grading.metrics.probabilities import probabilistic_f1, roc_area_below, roc_auc
from grading.tables.cells import PROBABILITY, SCORE, TEXT, WHOLE_NUMBER, ZERO_OR_ONE
from grading.tables.ids import IdRule
from grading.tables.reasons import InvalidTable
from grading.tables.table import Table

_DOUBLED_BELOW = 0.4


def _weighted_auc(truth: Array, predicted: Array) -> float:
    """The area below a true positive rate of 0.4 counts twice, to favour detectors with few false alarms."""
    area = roc_auc(truth, predicted) + roc_area_below(truth, predicted, _DOUBLED_BELOW)
    return area / (1 + _DOUBLED_BELOW)


def _not_all_negative(targets: Table) -> None:
    for column in targets.frame:
        if (column < 0).all():
            raise InvalidTable(f"Every value in column {column.name!r} is negative; expected probabilities.")


# ROC AUC needs only a ranking. Where the reference grader demands probabilities anyway, so do we.
GRADERS = {
    "aerial-cactus-identification": Grader(
        task="Spot columnar cacti in small aerial photographs.",
        metric=ROC_AUC,
        ids={"id": TEXT},
        targets={"has_cactus": PROBABILITY},
    ),
    "alaska2-image-steganalysis": Grader(
        task="Detect messages hidden in JPEG images.",
        metric=replace(ROC_AUC, name="Weighted ROC AUC", score=on_vectors(_weighted_auc)),
        ids={"Id": TEXT},
        targets={"Label": SCORE},
    ),
    "detecting-insults-in-social-commentary": Grader(
        task="Flag forum comments that insult someone in the conversation.",
        metric=ROC_AUC,
        ids={"Comment": TEXT},
        targets={"Insult": PROBABILITY},
        id_rule=IdRule.AS_OFTEN_AS_ANSWERS,
        format_note="Keep each comment exactly as it is, with its own outer quotes.",
    ),
    "dogs-vs-cats-redux-kernels-edition": Grader(
        task="Tell photographs of dogs from photographs of cats.",
        metric=LOG_LOSS,
        ids={"id": WHOLE_NUMBER},
        targets={"label": PROBABILITY},
    ),
    "histopathologic-cancer-detection": Grader(
        task="Find tumour tissue at the centre of small patches from lymph-node slides.",
        metric=ROC_AUC,
        ids={"id": TEXT},
        targets={"label": PROBABILITY},
    ),
    "mlsp-2013-birds": Grader(
        task="Recognise the songs of 19 bird species in short recordings from a forest.",
        metric=ROC_AUC,
        ids={"Id": WHOLE_NUMBER},
        targets={"Probability": PROBABILITY},
    ),
    "random-acts-of-pizza": Grader(
        task="Tell which Reddit posts asking for a free pizza got one.",
        metric=ROC_AUC,
        ids={"request_id": TEXT},
        targets={"requester_received_pizza": PROBABILITY},
    ),
    "rsna-breast-cancer-detection": Grader(
        task="Detect cancer in screening mammograms, breast by breast.",
        metric=Metric("Probabilistic F1", on_vectors(probabilistic_f1), labels=ZERO_OR_ONE),
        ids={"prediction_id": TEXT},
        targets={"cancer": SCORE},
        checks=[_not_all_negative],
        format_note="Values are clamped to lie from 0 to 1, and may not all be negative.",
    ),
    "rsna-miccai-brain-tumor-radiogenomic-classification": Grader(
        task="Read a genetic marker of a brain tumour, MGMT promoter methylation, from MRI scans.",
        metric=ROC_AUC,
        ids={"BraTS21ID": WHOLE_NUMBER},
        targets={"MGMT_value": PROBABILITY},
    ),
    "seti-breakthrough-listen": Grader(
        task="Search radio-telescope spectrograms for simulated alien signals.",
        metric=ROC_AUC,
        ids={"id": TEXT},
        targets={"target": PROBABILITY},
    ),
    "siim-isic-melanoma-classification": Grader(
        task="Identify melanoma in photographs of skin lesions.",
        metric=ROC_AUC,
        ids={"image_name": TEXT},
        targets={"target": PROBABILITY},
    ),
    "statoil-iceberg-classifier-challenge": Grader(
        task="Tell icebergs from ships in satellite radar images.",
        metric=LOG_LOSS,
        ids={"id": TEXT},
        targets={"is_iceberg": PROBABILITY},
    ),
    "tabular-playground-series-may-2022": Grader(
        task="Infer the state, 0 or 1, of a simulated production line from its control data.",
        metric=ROC_AUC,
        ids={"id": WHOLE_NUMBER},
        targets={"target": PROBABILITY},
    ),
    "the-icml-2013-whale-challenge-right-whale-redux": Grader(
        task="Listen for the calls of right whales in short underwater recordings.",
        metric=ROC_AUC,
        ids={"clip": TEXT},
        targets={"probability": PROBABILITY},
    ),
}
