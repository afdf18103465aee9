import json

import pytest

from grading.bundles import BundleRefused, Layout, ReportedResult
from grading.medals import Medal, Thresholds
from tests.grading.bundles.builders import CACTUS, LEAF, report


def result(competition=LEAF, score=0.5, **fields):
    return {"competition_id": competition, "score": score, **fields}


@pytest.fixture
def claims(discovered):
    return lambda **fields: discovered({"grading_report.json": report(result(**fields))}).attempts[0].reported


def test_claims_are_kept_as_reported(claims):
    levels = {"gold_threshold": 1, "silver_threshold": 0.4, "bronze_threshold": 0.3, "median_threshold": 0}

    assert claims(gold_medal=False, silver_medal=True, above_median=True, **levels) == ReportedResult(
        score=0.5,
        submission_exists=True,
        valid_submission=True,
        medal=Medal.SILVER,
        above_median=True,
        thresholds=Thresholds(gold=1, silver=0.4, bronze=0.3, median=0),
    )


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"score": 0}, (0.0, True, True)),
        ({"score": "0.25", "valid_submission": "True"}, (0.25, True, True)),
        ({"score": None}, (None, False, False)),
        ({"score": None, "submission_exists": True}, (None, True, False)),
        ({"valid_submission": False}, (None, True, False)),
        ({"submission_exists": False}, (None, False, False)),
        *(
            ({"score": score, "submission_exists": True, "valid_submission": True}, (None, True, False))
            for score in (float("nan"), float("-inf"), "inf", 10**400)
        ),
    ],
)
def test_only_a_finite_score_of_a_valid_file_is_a_score(claims, fields, expected):
    reported = claims(**fields)

    assert (reported.score, reported.submission_exists, reported.valid_submission) == expected


def test_each_competitions_nth_result_is_seed_n(discovered):
    contents = discovered(
        {
            "logs/grading_report_2.json": report(result(LEAF, 3), result(CACTUS, 4)),
            "logs/grading_report_10.json": report(result(LEAF, 1), result(LEAF, 2)),
            "single_grading_report.json": json.dumps(result(CACTUS, 5)),
        }
    )

    assert contents.layout is Layout.REPORTS
    assert [(found.competition, found.seed, found.reported.score) for found in contents.attempts] == [
        (CACTUS, 0, 4),
        (CACTUS, 1, 5),
        (LEAF, 0, 1),
        (LEAF, 1, 2),
        (LEAF, 2, 3),
    ]


def test_copies_summaries_and_unknown_competitions_are_warned_of(discovered):
    files = dict.fromkeys(["a_grading_report.json", "b_grading_report.json"], report(result(), result("zzz")))

    assert discovered(files | {"grading_report_summary.json": "{}"}).warnings == [
        "Skipped 'zzz': it is not a competition of this benchmark.",
        "'b_grading_report.json' is a copy of 'a_grading_report.json', and each counts as a seed.",
        "Skipped 'grading_report_summary.json': it has no competition_reports.",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (report(result())[:-5], "is not valid JSON"),
        (report(result(), {"score": 1}), "Result 2 in 'grading_report.json' has no competition_id"),
        (report(result(score="0,5")), "its score, '0,5', is not a number"),
        (report(result(score=True)), "its score, 'True', is not a number"),
        (report(result(gold_medal="maybe")), "its gold_medal, 'maybe', is neither true nor false"),
        (report(*[result()] * 65), "limit of 64 seeds"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_bad_report_refuses_the_bundle(discovered, text, cause):
    with pytest.raises(BundleRefused, match=cause):
        discovered({"grading_report.json": text})
