"""What the practice models need to know about a metric in order to compete on it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Metric:
    title: str
    scoring: str
    """scikit-learn's name for it."""
    prediction: Literal["probability", "class", "number"]

    @property
    def lower_is_better(self) -> bool:
        return self.scoring.startswith("neg_")


METRICS = {
    "accuracy": Metric("accuracy", "accuracy", "class"),
    "log_loss": Metric("log loss", "neg_log_loss", "probability"),
    "mae": Metric("mean absolute error", "neg_mean_absolute_error", "number"),
    "rmse": Metric("root mean squared error", "neg_root_mean_squared_error", "number"),
    "roc_auc": Metric("area under the ROC curve", "roc_auc", "probability"),
}
