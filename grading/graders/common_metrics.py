"""The metrics that many graders share, and the means to declare another from a pure function."""

from collections.abc import Callable

import polars as pl

from grading.graders.grader import Metric, Rows
from grading.metrics.arrays import Array
from grading.metrics.classes import accuracy, macro_f1
from grading.metrics.probabilities import binary_log_loss, multiclass_log_loss, roc_auc
from grading.metrics.regression import (
    mean_absolute_error,
    root_mean_squared_error,
    root_mean_squared_log_error,
)
from grading.tables.cells import NON_NEGATIVE, NUMBER, ZERO_OR_ONE
from grading.tables.checks import not_constant, one_hot


def on_vectors(kernel: Callable[[Array, Array], float]) -> Callable[[Rows], float]:
    """Scores each target as a pair of arrays, and takes the mean."""
    return lambda rows: sum(kernel(*rows.vectors(target)) for target in rows.targets) / len(rows.targets)


def on_series(kernel: Callable[[pl.Series, pl.Series], float]) -> Callable[[Rows], float]:
    """Scores each target as a pair of Polars series, and takes the mean."""
    return lambda rows: sum(kernel(*rows.series(target)) for target in rows.targets) / len(rows.targets)


def on_matrices(kernel: Callable[[Array, Array], float]) -> Callable[[Rows], float]:
    """Scores all targets together."""
    return lambda rows: kernel(*rows.matrices())


ROC_AUC = Metric("ROC AUC", on_vectors(roc_auc), labels=ZERO_OR_ONE, label_checks=[not_constant])
LOG_LOSS = Metric("Log loss", on_vectors(binary_log_loss), labels=ZERO_OR_ONE)
MULTICLASS_LOG_LOSS = Metric(
    "Multi-class log loss", on_matrices(multiclass_log_loss), labels=ZERO_OR_ONE, label_checks=[one_hot]
)
ACCURACY = Metric("Accuracy", on_series(accuracy))
MACRO_F1 = Metric("Macro F1", on_series(macro_f1))
MAE = Metric("MAE", on_vectors(mean_absolute_error), labels=NUMBER)
RMSE = Metric("RMSE", on_vectors(root_mean_squared_error), labels=NUMBER)
RMSLE = Metric("RMSLE", on_vectors(root_mean_squared_log_error), labels=NON_NEGATIVE)
