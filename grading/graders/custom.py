"""Competitions that an operator declares as data rather than code."""

from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from grading.graders import common_metrics
from grading.graders.grader import Grader, Metric
from grading.tables.cells import (
    NON_NEGATIVE,
    NUMBER,
    PROBABILITY,
    SCORE,
    TEXT,
    WHOLE_NUMBER,
    Cells,
    ClassName,
)
from grading.tables.checks import RowsSumToOne
from grading.tables.header import ExtraColumns

MetricName = Literal["accuracy", "log_loss", "macro_f1", "mae", "rmse", "rmsle", "roc_auc"]
_ColumnNames = Annotated[tuple[Annotated[str, Field(min_length=1)], ...], Field(min_length=1)]


class _Scoring(NamedTuple):
    metric: Metric
    predictions: Cells
    lower_is_better: bool


_SCORINGS: dict[MetricName, _Scoring] = {
    "accuracy": _Scoring(common_metrics.ACCURACY, ClassName(), lower_is_better=False),
    "log_loss": _Scoring(common_metrics.LOG_LOSS, PROBABILITY, lower_is_better=True),
    "macro_f1": _Scoring(common_metrics.MACRO_F1, ClassName(), lower_is_better=False),
    "mae": _Scoring(common_metrics.MAE, NUMBER, lower_is_better=True),
    "rmse": _Scoring(common_metrics.RMSE, NUMBER, lower_is_better=True),
    "rmsle": _Scoring(common_metrics.RMSLE, NON_NEGATIVE, lower_is_better=True),
    "roc_auc": _Scoring(common_metrics.ROC_AUC, SCORE, lower_is_better=False),
}


class Declaration(BaseModel):
    """Several targets are scored one by one and averaged, except that `log_loss` takes them as classes."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    ids: _ColumnNames
    targets: _ColumnNames
    metric: MetricName
    task: str = ""
    numeric_ids: bool = False
    """Compares ids as whole numbers, so that 7, 007 and 7.0 are the same, rather than as text."""
    allow_extra_columns: bool = True

    @model_validator(mode="after")
    def _name_each_column_once(self) -> Self:
        columns = [*self.ids, *self.targets]
        if repeated := sorted({name for name in columns if columns.count(name) > 1}):
            raise ValueError(f"ids and targets name these columns more than once: {', '.join(repeated)}")
        return self

    @property
    def lower_is_better(self) -> bool:
        return _SCORINGS[self.metric].lower_is_better

    def grader(self) -> Grader:
        scoring = _SCORINGS[self.metric]
        targets_are_classes = self.metric == "log_loss" and len(self.targets) > 1
        return Grader(
            task=self.task or f"Predict {', '.join(self.targets)} for each {' and '.join(self.ids)}.",
            metric=common_metrics.MULTICLASS_LOG_LOSS if targets_are_classes else scoring.metric,
            ids=dict.fromkeys(self.ids, WHOLE_NUMBER if self.numeric_ids else TEXT),
            targets=dict.fromkeys(self.targets, scoring.predictions),
            extra_columns=ExtraColumns.IGNORED if self.allow_extra_columns else ExtraColumns.REFUSED,
            checks=[RowsSumToOne()] if targets_are_classes else [],
            format_note="Each row adds up to 1." if targets_are_classes else "",
        )
