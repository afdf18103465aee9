import csv
import json

import pytest

from grading.catalog import mle_bench_catalog
from grading.medals import Award, Medal, Thresholds, medal_positions, scores_at_percentiles


@pytest.mark.parametrize(
    ("teams", "positions"),
    [
        (1, (1, 1, 1)),
        (9, (1, 1, 3)),
        (99, (9, 19, 39)),
        (100, (10, 20, 40)),
        (249, (10, 49, 99)),
        (250, (10, 50, 100)),
        (499, (10, 50, 100)),
        (500, (11, 50, 100)),
        (999, (11, 50, 100)),
        (1000, (12, 50, 100)),
        (3333, (16, 166, 333)),
    ],
)
def test_medal_positions(teams, positions):
    assert medal_positions(teams) == positions


def test_thresholds_are_the_scores_at_the_medal_positions():
    assert Thresholds.from_leaderboard(range(1, 121)) == Thresholds(
        gold=10, silver=24, bronze=48, median=60.5
    )


@pytest.mark.parametrize("lower_is_better", [False, True])
@pytest.mark.parametrize(
    ("score", "award"),
    [
        (0.9, Award(Medal.GOLD, above_median=True)),
        (0.899996, Award(Medal.GOLD, above_median=True)),
        (0.89999, Award(Medal.SILVER, above_median=True)),
        (0.8, Award(Medal.SILVER, above_median=True)),
        (0.7, Award(Medal.BRONZE, above_median=True)),
        (0.50001, Award(None, above_median=True)),
        (0.500004, Award(None, above_median=False)),
        (0.5, Award(None, above_median=False)),
    ],
)
def test_award(score, award, lower_is_better):
    sign = -1 if lower_is_better else 1
    thresholds = Thresholds(*(sign * each for each in (0.9, 0.8, 0.7, 0.5)))

    assert thresholds.award(sign * score, lower_is_better=lower_is_better) == award


def test_a_medal_need_not_be_above_the_median():
    assert Thresholds(1, 1, 1, 1).award(1, lower_is_better=False) == Award(Medal.GOLD, above_median=False)


def test_scores_at_percentiles():
    assert scores_at_percentiles(range(201)) == list(range(0, 201, 2))
    assert scores_at_percentiles([0.5]) == [0.5] * 101


@pytest.mark.parametrize(
    "competition",
    [
        "aerial-cactus-identification",
        "leaf-classification",
        "nomad2018-predict-transparent-conductors",
        "spooky-author-identification",
    ],
)
def test_a_human_leaderboard_gives_the_catalogs_figures(real, competition):
    with (real / "leaderboards" / f"{competition}.csv").open() as file:
        scores = [float(row["score"]) for row in csv.DictReader(file)]
    entry = mle_bench_catalog()[competition]

    assert len(scores) == entry.teams
    assert Thresholds.from_leaderboard(scores) == entry.thresholds
    assert tuple(scores_at_percentiles(scores)) == entry.score_at_percentile


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_awards_agree_with_official_reports(real, seed):
    report = json.loads((real / f"reports/famou-agent/grading_report_group_{seed}.json").read_text())
    ours, official = {}, {}
    for result in report["competition_reports"]:
        if result["score"] is not None:
            entry = mle_bench_catalog()[result["competition_id"]]
            medal = next((medal for medal in Medal if result[f"{medal}_medal"]), None)
            ours[entry.id] = entry.thresholds.award(result["score"], lower_is_better=entry.lower_is_better)
            official[entry.id] = Award(medal, result["above_median"])

    assert len(ours) == report["total_valid_submissions"]
    assert ours == official
