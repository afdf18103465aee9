"""Every folder in tests/vectors is a competition: synthetic answers, submissions and their scores."""

import json
from pathlib import Path

import pytest

from grading.engine import check_against_sample, grade, prepare_labels
from grading.graders import grader_for
from grading.verdicts import Outcome, Verdict

VECTORS = Path(__file__).parents[1] / "vectors"
EXPECTED = {
    path.parent.name: json.loads(path.read_text()) for path in sorted(VECTORS.glob("*/expected.json"))
}
CASES = [
    (competition, case, result["expect"])
    for competition, expected in EXPECTED.items()
    for case, result in expected["cases"].items()
]


@pytest.mark.parametrize(("competition", "case", "score"), CASES)
def test_a_case_gets_its_expected_verdict(competition, case, score, tmp_path):
    grader, folder, labels = grader_for(competition), VECTORS / competition, tmp_path / "labels"
    prepare_labels(grader, folder / EXPECTED[competition]["answers"], labels)

    verdict = grade(grader, folder / "cases" / f"{case}.csv", labels)

    if score is None:
        assert (verdict.outcome, verdict.score) == (Outcome.INVALID, None)
        assert verdict.errors
    else:
        assert verdict == Verdict(Outcome.SCORED, score)


@pytest.mark.parametrize(("competition", "case"), [case[:2] for case in CASES if case[2] is not None])
def test_a_valid_case_passes_the_check_without_labels(competition, case):
    folder = VECTORS / competition

    reasons = check_against_sample(
        grader_for(competition), folder / "cases" / f"{case}.csv", folder / "sample_submission.csv"
    )

    assert reasons == ()
