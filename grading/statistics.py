"""Medal rates, their uncertainty, and ranks. Rates are in percent, and what is undefined is None.

NumPy and SciPy are imported where they are needed, because every page and command imports this module.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from math import ceil, comb, erfc, sqrt
from statistics import NormalDist, fmean, mean, stdev
from typing import Literal

MedalMatrix = Sequence[Sequence[bool]]
"""Who medalled: a row for each competition of the split, attempted or not, and a column for each seed."""

Interval = tuple[float, float]

MIN_RANKED_SEEDS = 3
MIN_RANKED_COVERAGE = Fraction(9, 10)
_RUNS_PER_BATCH = 16  # Their comparisons with every other run then fit the processor's cache.
SIGNIFICANCE = 0.05

_Z_95 = 1.96
_TIE_TOLERANCE = 1e-9
_NORMAL = NormalDist()
_FAR_TAIL = 6


@dataclass(frozen=True, slots=True)
class Rate:
    """A rate and its uncertainty. All but the mean are None for a single seed."""

    mean: float
    sem: float | None
    """MLE-bench's official error: the standard error of the per-seed rates."""
    variance: float | None
    """Of the mean over reruns, in percent squared, taking attempts as independent."""
    ci95: Interval | None


@dataclass(frozen=True, slots=True)
class Evidence:
    """A 95% interval for a difference, and the two-sided p-value of there being none."""

    ci95: Interval
    p_value: float
    test: Literal["z", "t", "sign", "t_one_medal_closer"]

    @property
    def significant(self) -> bool:
        return self.p_value <= SIGNIFICANCE


@dataclass(frozen=True, slots=True)
class Comparison:
    difference: float
    """The first run's medal rate less the second's, in percentage points."""
    these_competitions: Evidence | None
    """A z-test on the sum of the runs' variances. None when either has a single seed."""
    similar_competitions: Evidence | None
    """A test paired by competition. None when there is one competition, or the runs tie on every one."""
    wins: int
    ties: int
    losses: int


def medal_rate(matrix: MedalMatrix) -> Rate:
    competitions, seeds = _shape(matrix)
    rate = 100 * sum(map(sum, matrix)) / (competitions * seeds)
    if seeds == 1:
        return Rate(rate, sem=None, variance=None, ci95=None)

    seed_rates = [100 * sum(column) / competitions for column in zip(*matrix, strict=True)]
    shares = [sum(row) / seeds for row in matrix]
    spread = sum(share * (1 - share) for share in shares) / ((seeds - 1) * competitions**2)
    floor = (
        1 / (seeds * competitions) ** 2
    )  # seeds that happen to agree must not give an interval of no width
    variance = 100**2 * (spread + floor)
    return Rate(
        rate,
        sem=stdev(seed_rates) / sqrt(seeds),
        variance=variance,
        ci95=_interval(rate, _Z_95 * sqrt(variance), lowest=0.0),
    )


def pass_at_k(matrix: MedalMatrix, k: int) -> float | None:
    """The unbiased estimate of the share of competitions with a medal in at least one of k seeds."""
    _, seeds = _shape(matrix)
    if seeds < k:
        return None
    return 100 * fmean(1 - comb(seeds - sum(row), k) / comb(seeds, k) for row in matrix)


def is_ranked(seeds: int, attempted: int, competitions: int) -> bool:
    """Whether a run with attempts on `attempted` of a split's `competitions` gets a rank there."""
    return seeds >= MIN_RANKED_SEEDS and attempted >= competitions_for_a_rank(competitions)


@cache  # A board asks several times for each of its rows.
def competitions_for_a_rank(competitions: int) -> int:
    """Count how many of a split's competitions a run must attempt to get a rank there."""
    return max(ceil(MIN_RANKED_COVERAGE * competitions), 1)


def competition_ranks(means: Sequence[float]) -> list[int]:
    """Standard competition ("1224") ranks, the highest mean first, in the order given."""
    ascending = sorted(means)
    return [1 + len(means) - bisect_right(ascending, each + _TIE_TOLERANCE) for each in means]


def rank_range_finder(rates: Sequence[Rate]) -> Callable[[int], tuple[int, int]]:
    """Make a function that gives a run's best and worst plausible rank, from z-tests with Holm's correction.

    It takes one index at a time, since the cost of them all grows with the square of the runs. A run with no
    variance cannot be told apart from any other.
    """
    testable = [index for index, rate in enumerate(rates) if rate.variance is not None]
    if len(testable) < 2:
        return lambda _index: (1, len(rates))
    count_batch = _significance_counter([rates[index] for index in testable])

    def rank_range(index: int) -> tuple[int, int]:
        if rates[index].variance is None:
            return 1, len(rates)
        batch, place = divmod(bisect_left(testable, index), _RUNS_PER_BATCH)
        better, worse = count_batch(batch)[place]
        return 1 + better, len(rates) - worse

    return rank_range


def compare(a: MedalMatrix, b: MedalMatrix) -> Comparison:
    """Compare two runs whose rows are the same competitions in the same order. Their seeds may differ."""
    variances = medal_rate(a).variance, medal_rate(b).variance
    # Fractions, so that 1 of 3 ties with 2 of 6, and equal differences have a spread of exactly zero.
    differences = [
        100 * (Fraction(sum(row_a), len(row_a)) - Fraction(sum(row_b), len(row_b)))
        for row_a, row_b in zip(a, b, strict=True)
    ]
    difference = float(mean(differences))
    return Comparison(
        difference,
        these_competitions=_z_test(difference, *variances),
        similar_competitions=_paired_test(differences, seeds=max(len(a[0]), len(b[0]))),
        wins=sum(each > 0 for each in differences),
        ties=sum(each == 0 for each in differences),
        losses=sum(each < 0 for each in differences),
    )


def human_percentile(score: float, score_at_percentile: Sequence[float], lower_is_better: bool) -> float:
    """The percentage of human teams that a score beats or equals, interpolated linearly.

    `score_at_percentile` runs from the best human score to the worst, in equal steps of rank.
    """
    sign = 1 if lower_is_better else -1
    loss = sign * score
    ahead = bisect_left(score_at_percentile, loss, key=lambda each: sign * each)
    if ahead == 0:
        return 100.0
    if ahead == len(score_at_percentile):
        return 0.0
    better, worse = sign * score_at_percentile[ahead - 1], sign * score_at_percentile[ahead]
    steps = len(score_at_percentile) - 1
    return 100 * (steps - ahead + (worse - loss) / (worse - better)) / steps


def _shape(matrix: MedalMatrix) -> tuple[int, int]:
    widths = {len(row) for row in matrix}
    if len(widths) != 1 or 0 in widths:
        raise ValueError("A medal matrix needs at least one competition, each with the same number of seeds.")
    return len(matrix), widths.pop()


def _interval(centre: float, margin: float, *, lowest: float) -> Interval:
    return max(centre - margin, lowest), min(centre + margin, 100.0)


def _z_test(difference: float, variance_a: float | None, variance_b: float | None) -> Evidence | None:
    if variance_a is None or variance_b is None:
        return None
    error = sqrt(variance_a + variance_b)
    return Evidence(
        ci95=_interval(difference, _Z_95 * error, lowest=-100.0),
        p_value=_two_tails(abs(difference) / error),
        test="z",
    )


def _two_tails(z: float) -> float:
    # `cdf` rounds the far tail to zero. Nearer in it stays, so that published p-values keep every digit.
    return erfc(z / sqrt(2)) if z > _FAR_TAIL else 2 * _NORMAL.cdf(-z)


def _paired_test(differences: Sequence[Fraction], seeds: int) -> Evidence | None:
    """Test the differences with a t-test or, where they are all equal and it cannot be run, a sign test.

    No sign test on five competitions or fewer is significant, although a t-test can be. There the result is
    tested as if it were one medal closer, so that a sweep never counts for less than a narrower lead.
    """
    if len(set(differences)) > 1:
        return _paired_t_test(differences)
    lead, *others = differences
    if not (lead and others):
        return None
    exact = _sign_test(float(lead), len(differences))
    if exact.significant:
        return exact
    medal = Fraction(100 if lead > 0 else -100, seeds)
    return replace(_paired_t_test([lead - medal, *others]), test="t_one_medal_closer")


def _sign_test(lead: float, competitions: int) -> Evidence:
    """The exact test of a lead that is the same on every competition.

    Its interval reaches down to where the lead holds on the least share of competitions that Clopper and
    Pearson's bound allows, and is reversed on the rest.
    """
    least_share = (SIGNIFICANCE / 2) ** (1 / competitions)
    low, high = sorted((lead * (2 * least_share - 1), lead))
    return Evidence(ci95=(low, high), p_value=2 * 0.5**competitions, test="sign")


def _paired_t_test(differences: Sequence[Fraction]) -> Evidence:
    from scipy.special import stdtr, stdtrit

    difference = float(mean(differences))
    error = stdev(map(float, differences)) / sqrt(len(differences))
    freedom = len(differences) - 1
    return Evidence(
        ci95=_interval(difference, float(stdtrit(freedom, 1 - SIGNIFICANCE / 2)) * error, lowest=-100.0),
        p_value=2 * float(stdtr(freedom, -abs(difference) / error)),
        test="t",
    )


def _significance_counter(rates: Sequence[Rate]) -> Callable[[int], list[tuple[int, int]]]:
    """Make a function that counts, for each run of a batch, the significantly better and worse others."""
    import numpy as np

    means = np.array([rate.mean for rate in rates])
    variances = np.array([rate.variance for rate in rates])
    critical = np.array([-_NORMAL.inv_cdf(SIGNIFICANCE / (2 * left)) for left in range(1, len(rates))])

    @cache
    def count_batch(batch: int) -> list[tuple[int, int]]:
        runs = slice(batch * _RUNS_PER_BATCH, (batch + 1) * _RUNS_PER_BATCH)
        z = (means - means[runs, None]) / np.sqrt(variances + variances[runs, None])
        # Holm's steps, on z rather than p. The slice drops a zero: the run against itself.
        weakest_first = np.sort(np.abs(z), axis=1)[:, 1:]
        strongest_failure = np.max(weakest_first * (weakest_first < critical), axis=1, keepdims=True)
        better = np.count_nonzero(z > strongest_failure, axis=1).tolist()
        worse = np.count_nonzero(z < -strongest_failure, axis=1).tolist()
        return list(zip(better, worse, strict=True))

    return count_batch
