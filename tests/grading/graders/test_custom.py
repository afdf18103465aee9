import pytest
from pydantic import ValidationError

from grading.answers import Answers
from grading.engine import grade_against
from grading.graders import grader_for
from grading.graders.custom import Declaration


@pytest.fixture
def verdict(tmp_path):
    def grade(answers, submission, **declared):
        (tmp_path / "answers").write_text(answers)
        (tmp_path / "submission").write_text(submission)
        grader = grader_for("private", {"ids": ["id"], "targets": ["y"]} | declared)
        return grade_against(grader, tmp_path / "submission", Answers.read(grader, tmp_path / "answers"))

    return grade


def table(values):
    return "id,y\n" + "".join(f"{row},{value}\n" for row, value in enumerate(values.split()))


@pytest.mark.parametrize(
    ("metric", "truth", "predicted", "score", "lower_is_better"),
    [
        ("roc_auc", "0 0 1 1", "-2 3 1 4", 0.75, False),
        ("log_loss", "0 1", "0.5 0.25", 1.03972, True),
        ("rmse", "1 2", "4 6", 3.53553, True),
        ("mae", "1 2", "4 6", 3.5, True),
        ("rmsle", "0 0", "1 1", 0.69315, True),
        ("accuracy", "1 2 cat cat", "1.0 3 cat Cat", 0.5, False),
        ("macro_f1", "a a b", "a b b", 0.66667, False),
    ],
)
def test_each_metric_can_be_declared(verdict, metric, truth, predicted, score, lower_is_better):
    assert verdict(table(truth), table(predicted), metric=metric).score == score
    assert Declaration(ids=["id"], targets=["y"], metric=metric).lower_is_better is lower_is_better


def test_log_loss_takes_several_targets_as_classes(verdict):
    answers, declared = "id,a,b\n1,1,0\n2,0,1\n", {"metric": "log_loss", "targets": ["a", "b"]}

    assert verdict(answers, "id,a,b\n1,0.5,0.5\n2,0.75,0.25\n", **declared).score == 1.03972
    assert verdict(answers, "id,a,b\n2,0.5,0.4\n1,1,0\n", **declared).errors == (
        "Rows are not rescaled, so each must add up to 1 within 0.000011. Not so in 1 row: line 2 (0.9).",
    )


def test_ids_are_text_unless_declared_numeric(verdict):
    files = "id,y\n7,1\n", "id,y\n007,1\n"

    assert verdict(*files, metric="mae").outcome == "invalid"
    assert verdict(*files, metric="mae", numeric_ids=True).outcome == "scored"


def test_extra_columns_are_allowed_unless_declared_otherwise(verdict):
    files = "id,y\n7,1\n", "id,y,note\n7,1,x\n"

    assert verdict(*files, metric="mae").outcome == "scored"
    assert verdict(*files, metric="mae", allow_extra_columns=False).outcome == "invalid"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"metric": "auc"}, "Input should be 'accuracy'"),
        ({"targets": []}, "at least 1 item"),
        ({"targets": ["id"]}, "more than once: id"),
        ({"target": "y"}, "Extra inputs are not permitted"),
    ],
)
def test_a_mistaken_declaration_is_refused(mistake, message):
    with pytest.raises(ValidationError, match=message):
        grader_for("private", {"ids": ["id"], "targets": ["y"], "metric": "mae"} | mistake)
