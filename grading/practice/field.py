"""Fit the field of baseline models whose scores stand in for a human leaderboard."""

import warnings
from collections.abc import Iterator
from typing import Any

import pandas as pd
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import get_scorer
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from grading.medals import SCORE_DECIMALS
from grading.practice.data import Split
from grading.practice.metrics import Metric
from grading.practice.recipe import FieldRecipe, Grids


def fit_field(recipe: FieldRecipe, split: Split, metric: Metric) -> pd.DataFrame:
    """A leaderboard of each `model` and its `score` on the test rows, best first."""
    grids = recipe.regressors if metric.prediction == "number" else recipe.classifiers
    scorer = get_scorer(metric.scoring)
    rows = []
    for view, transformer in _views(recipe).items():
        train, test = transformer.fit_transform(split.train), transformer.transform(split.test)
        for name, model in _models(grids):
            # A model that stops short of converging is simply a weaker entry.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model.fit(train, split.train_labels.to_numpy())
            score = abs(scorer(model, test, split.test_labels.to_numpy()))  # scikit-learn negates losses
            rows.append({"model": f"{name} on {view}", "score": round(score, SCORE_DECIMALS)})
    return pd.DataFrame(rows).sort_values("score", ascending=metric.lower_is_better, kind="stable")


def _views(recipe: FieldRecipe) -> dict[str, Any]:
    components = PCA(recipe.principal_components, svd_solver="full")
    return {
        "standardised features": StandardScaler(),
        f"{recipe.principal_components} principal components": make_pipeline(StandardScaler(), components),
    }


def _models(grids: Grids) -> Iterator[tuple[str, Any]]:
    for estimator, grid in grids.items():
        for parameters in ParameterGrid(grid):
            model = estimator(**parameters)
            if "random_state" in model.get_params():
                model.set_params(random_state=0)
            settings = ", ".join(f"{name}={value}" for name, value in parameters.items())
            yield f"{estimator.__name__}({settings})", model
