import json
import subprocess
import sys
from itertools import combinations
from math import sqrt

import numpy as np
import pytest
from scipy import stats

from grading.catalog import mle_bench_catalog
from grading.statistics import (
    Rate,
    compare,
    competition_ranks,
    human_percentile,
    is_ranked,
    medal_rate,
    pass_at_k,
    rank_range_finder,
)


def rank_ranges(rates):
    return list(map(rank_range_finder(rates), range(len(rates))))


def matrix(text):
    """One word for each competition, one digit for each seed."""
    return [[digit == "1" for digit in word] for word in text.split()]


def rate(mean, variance):
    return Rate(mean, sem=None, variance=variance, ci95=None)


def test_medal_rate():
    result = medal_rate(matrix("111 110 100 000"))

    variance = 100**2 * ((2 / 9 + 2 / 9) / (2 * 16) + 1 / 144)
    assert result.mean == 50
    assert result.sem == pytest.approx(25 / sqrt(3))
    assert result.variance == pytest.approx(variance)
    assert result.ci95 == pytest.approx((50 - 1.96 * sqrt(variance), 50 + 1.96 * sqrt(variance)))


def test_one_seed_gives_no_error():
    assert medal_rate(matrix("1 0 0 0")) == Rate(25, sem=None, variance=None, ci95=None)


@pytest.mark.parametrize(("medals", "interval"), [("00 00", (0, 49)), ("11 11", (51, 100))])
def test_seeds_that_agree_still_give_an_interval_within_bounds(medals, interval):
    result = medal_rate(matrix(medals))

    assert (result.sem, result.ci95) == (0, pytest.approx(interval))


@pytest.mark.parametrize("malformed", [[], [[]], matrix("11 1")])
def test_a_matrix_is_rectangular_and_not_empty(malformed):
    with pytest.raises(ValueError, match="medal matrix"):
        medal_rate(malformed)


@pytest.mark.parametrize(
    ("split", "skip_known_issues", "figures"),
    [
        ("all", False, (43.56, 0.89, 1.66, 50.67)),
        ("low", False, (62.12, 1.52, 3.03, 68.18)),
        ("medium", False, (36.84, 1.52, 2.91, 47.37)),
        ("high", False, (33.33, 0.00, 2.22, 33.33)),
        ("all", True, (47.62, 0.92, 1.91, 55.56)),
    ],
)
def test_figures_of_a_published_run(real, split, skip_known_issues, figures):
    reports = [json.loads(path.read_text()) for path in sorted(real.glob("reports/famou-agent/*.json"))]
    winners = [
        {r["competition_id"] for r in each["competition_reports"] if r["any_medal"]} for each in reports
    ]
    medals = [
        [entry.id in seed for seed in winners]
        for entry in mle_bench_catalog().values()
        if split in entry.splits and not (skip_known_issues and entry.known_issue)
    ]

    result = medal_rate(medals)

    measured = (result.mean, result.sem, sqrt(result.variance), pass_at_k(medals, 3))
    assert tuple(round(each, 2) for each in measured) == figures


@pytest.mark.parametrize("competitions", [22, 75])
def test_the_interval_covers_the_true_rate_where_the_sem_does_not(competitions):
    random = np.random.default_rng(0)
    by_interval, by_sem = [], []
    for _ in range(2000):
        chances = random.beta(0.5, 0.7, size=(competitions, 1))
        truth = 100 * chances.mean()
        result = medal_rate((random.random((competitions, 3)) < chances).tolist())
        by_interval.append(result.ci95[0] <= truth <= result.ci95[1])
        by_sem.append(abs(result.mean - truth) <= 1.96 * result.sem)

    assert 0.94 <= np.mean(by_interval) <= 0.97
    assert 0.78 <= np.mean(by_sem) <= 0.84


@pytest.mark.parametrize("k", [1, 2, 3, 4])
def test_pass_at_k_is_the_average_over_every_choice_of_seeds(k):
    medals = matrix("1000 0110 0000 1111 1011")

    expected = 100 * np.mean([any(chosen) for row in medals for chosen in combinations(row, k)])

    assert pass_at_k(medals, k) == pytest.approx(expected)


def test_pass_at_k_needs_k_seeds():
    assert pass_at_k(matrix("11 10"), 3) is None


@pytest.mark.parametrize(
    ("seeds", "attempted", "competitions", "ranked"),
    [
        (3, 68, 75, True),
        (3, 67, 75, False),
        (3, 27, 30, True),
        (3, 26, 30, False),
        (2, 75, 75, False),
        (3, 0, 0, False),
    ],
)
def test_is_ranked(seeds, attempted, competitions, ranked):
    assert is_ranked(seeds, attempted, competitions) is ranked


@pytest.mark.parametrize(
    ("means", "ranks"),
    [([], []), ([10, 30, 20, 20], [4, 1, 2, 2]), ([0.1 + 0.2, 0.3, 0.2999], [1, 1, 3])],
)
def test_competition_ranks(means, ranks):
    assert competition_ranks(means) == ranks


@pytest.mark.parametrize(
    ("rates", "ranges"),
    [
        ([], []),
        ([rate(50, 1)], [(1, 1)]),
        ([rate(60, 2), rate(41, 2), rate(40, 2), rate(10, 2)], [(1, 1), (2, 3), (2, 3), (4, 4)]),
        ([rate(99, None), rate(60, 2), rate(10, 2)], [(1, 3), (1, 2), (2, 3)]),
        # z = 2.1 passes as a run's last comparison, but not as the first of two.
        ([rate(12.1, 0.5), rate(10, 0.5), rate(10, 0.5)], [(1, 3), (1, 3), (1, 3)]),
        ([rate(12.1, 0.5), rate(10, 0.5), rate(0, 0.5)], [(1, 1), (2, 2), (3, 3)]),
    ],
)
def test_rank_ranges(rates, ranges):
    assert rank_ranges(rates) == ranges


def test_rank_ranges_match_holms_procedure_done_by_hand():
    random = np.random.default_rng(0)
    rates = [rate(float(random.integers(60)), float(random.integers(1, 9))) for _ in range(50)]

    def by_hand(run):
        tests = sorted(
            (2 * stats.norm.sf(abs(other.mean - run.mean) / sqrt(other.variance + run.variance)), other.mean)
            for other in rates
            if other is not run
        )
        best, worst = 1, len(rates)
        for step, (p_value, other_mean) in enumerate(tests):
            if p_value > 0.05 / (len(tests) - step):
                break
            best += other_mean > run.mean
            worst -= other_mean < run.mean
        return best, worst

    assert rank_ranges(rates) == [by_hand(run) for run in rates]


def test_compare():
    a, b = matrix("111 110 100 000 111 011"), matrix("000000 110000 100001 000100 111111 100000")

    result = compare(a, b)

    error = sqrt(medal_rate(a).variance + medal_rate(b).variance)
    paired = stats.ttest_rel(100 * np.mean(a, axis=1), 100 * np.mean(b, axis=1))
    assert (result.wins, result.ties, result.losses) == (3, 2, 1)
    assert result.difference == pytest.approx(250 / 9)
    assert result.these_competitions.ci95 == pytest.approx((250 / 9 - 1.96 * error, 250 / 9 + 1.96 * error))
    assert result.these_competitions.p_value == pytest.approx(2 * stats.norm.sf(250 / 9 / error))
    assert result.similar_competitions.ci95 == pytest.approx(tuple(paired.confidence_interval()))
    assert result.similar_competitions.p_value == pytest.approx(paired.pvalue)
    assert (result.these_competitions.significant, result.similar_competitions.significant) == (True, False)


def test_a_tiny_p_value_is_not_rounded_to_zero():
    a, b = matrix("111 " * 15 + "110"), matrix("000 " * 15 + "100")

    result = compare(a, b)

    z = result.difference / sqrt(medal_rate(a).variance + medal_rate(b).variance)
    assert result.these_competitions.p_value == pytest.approx(2 * stats.norm.sf(z), rel=1e-9, abs=0)
    assert 0 < result.these_competitions.p_value < 1e-20


@pytest.mark.parametrize(
    ("a", "b", "defined"),
    [
        ("1 0 1", "000 010 111", (False, True)),
        ("110", "000", (True, False)),
        ("111 110 100", "111 011 001", (True, False)),
    ],
    ids=["one seed", "one competition", "ties everywhere"],
)
def test_an_undefined_comparison_is_none(a, b, defined):
    result = compare(matrix(a), matrix(b))

    assert (result.these_competitions is not None, result.similar_competitions is not None) == defined


def test_compared_runs_share_their_competitions():
    with pytest.raises(ValueError, match="shorter"):
        compare(matrix("11 10"), matrix("11"))


@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize(
    ("score", "percentile"), [(11, 100), (10, 100), (9, 87.5), (8, 75), (7, 43.75), (4, 25), (0, 0), (-1, 0)]
)
def test_human_percentile(score, percentile, lower_is_better):
    sign = -1 if lower_is_better else 1
    humans = [sign * each for each in (10, 8, 8, 4, 0)]

    assert human_percentile(sign * score, humans, lower_is_better) == percentile


def test_importing_loads_no_heavy_library(pytestconfig):
    code = "import sys, grading.statistics; print({'numpy', 'scipy'} & sys.modules.keys())"

    assert subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath) == b"set()\n"
