import math

import numpy as np
import pytest
from scipy.stats import kendalltau

from grading.metrics.permutations import pooled_kendall_tau


def test_pooled_kendall_tau_is_scipys_weighted_by_pairs(rng, monkeypatch):
    monkeypatch.setattr("grading.metrics.permutations._LISTS_PER_BATCH", rng.integers(1, 12))
    sizes = rng.permutation([0, 1, 2, 64, 65, *rng.integers(2, 300, 5)])
    lists = [rng.permutation(size) for size in sizes]
    taus = [kendalltau(order, sorted(order)).statistic if len(order) > 1 else 0 for order in lists]

    tau = pooled_kendall_tau(np.concatenate(lists), sizes)

    assert tau == pytest.approx(np.average(taus, weights=sizes * (sizes - 1)), abs=1e-12)


def test_kendall_tau_without_pairs_is_undefined():
    assert math.isnan(pooled_kendall_tau(np.array([0, 0]), np.array([1, 1])))
