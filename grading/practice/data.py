"""Cut a competition's training and test rows from a scikit-learn data set."""

from dataclasses import dataclass

import pandas as pd

from grading.practice.recipe import DataRecipe

ID = "id"
LABEL = "label"

_SHUFFLE_SEED = 0


@dataclass(frozen=True, slots=True)
class Split:
    train: pd.DataFrame
    train_labels: "pd.Series[float]"
    test: pd.DataFrame
    test_labels: "pd.Series[float]"


def cut(recipe: DataRecipe) -> Split:
    # Some data sets are sorted by label, so ids are given only after the shuffle.
    table = (
        recipe.loader(as_frame=True)
        .frame.iloc[slice(*recipe.rows)]
        .sample(frac=1, random_state=_SHUFFLE_SEED, ignore_index=True)
        .rename_axis(ID)
    )
    labels = table[recipe.target].rename(LABEL)
    if recipe.positive:
        labels = labels.isin(recipe.positive).astype(int)
    features = table.drop(columns=["target", recipe.target]).filter(regex=recipe.features)
    train, test = slice(recipe.train_rows), slice(recipe.train_rows, None)
    return Split(features.iloc[train], labels.iloc[train], features.iloc[test], labels.iloc[test])
