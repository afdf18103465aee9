"""RSNA 2022: a probability of fracture for each of seven vertebrae, and for the patient overall."""

import polars as pl

from grading.graders.grader import Grader, Metric, Rows
from grading.metrics.probabilities import weighted_log_loss
from grading.tables.cells import PROBABILITY, TEXT, ZERO_OR_ONE
from grading.tables.table import Table


def _weigh_rows(answers: Table) -> pl.DataFrame:
    """The overall row weighs as much as seven vertebrae, and a fracture doubles a row's weight.

    Each study's weights are scaled to add up to 1, as the reference grader does and Kaggle did not.
    """
    row_id = pl.col("row_id")
    study = row_id.str.split("_").list.first()
    weight = pl.when(row_id.str.ends_with("_patient_overall")).then(7).otherwise(1) * (
        1 + pl.col("fractured")
    )
    return answers.frame.with_columns(weight=weight / weight.sum().over(study))


def _mean_study_loss(rows: Rows) -> float:
    return weighted_log_loss(*rows.vectors("fractured"), weights=rows.truth["weight"].to_numpy())


GRADERS = {
    "rsna-2022-cervical-spine-fracture-detection": Grader(
        task="Find broken vertebrae in CT scans of the neck.",
        metric=Metric("Weighted log loss", _mean_study_loss, labels=ZERO_OR_ONE),
        ids={"row_id": TEXT},
        targets={"fractured": PROBABILITY},
        prepare_answers=_weigh_rows,
    ),
}
