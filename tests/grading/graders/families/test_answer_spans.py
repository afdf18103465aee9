import json

import pytest

from grading.answers import Answers, InvalidLabels
from grading.engine import grade_against
from grading.graders import grader_for
from tests.support.one_column import invalid, scored, write_rows

GRADER = grader_for("tensorflow2-question-answering")


def annotation(long=(-1, -1), short=(), yes_no="NONE"):
    long_answer, *short_answers = ({"start_token": start, "end_token": end} for start, end in [long, *short])
    return {"long_answer": long_answer, "short_answers": short_answers, "yes_no_answer": yes_no}


@pytest.fixture
def verdict(tmp_path):
    def grade_question(annotations, long, short):
        answers, submission = tmp_path / "answers", tmp_path / "submission"
        answers.write_text(json.dumps({"example_id": "-5", "annotations": annotations}) + "\n\n")
        write_rows(submission, GRADER.columns, [("-5_short", short), ("-5_long", long)])
        return grade_against(GRADER, submission, Answers.read(GRADER, answers))

    return grade_question


@pytest.mark.parametrize(
    ("long", "short", "score"),
    [
        (" -0 : +020\t", "3:4", 1.0),
        ("0:20", "6:8", 1.0),
        ("0:20", " YES ", 1.0),
        ("YES", "NO", 0.0),
        ("20:0", f"-3:{9**99}", 0.0),
        ("", "NA", 0.0),
    ],
)
def test_any_accepted_answer_is_right_however_it_is_spelled(verdict, long, short, score):
    assert verdict([annotation((0, 20), [(3, 4), (6, 8)], "YES")], long, short) == scored(score)


@pytest.mark.parametrize(("long", "short", "score"), [(" ", "None", 1.0), ("-1:-1", "", 0.5)])
def test_only_a_blank_is_right_where_the_first_annotation_has_no_answer(verdict, long, short, score):
    assert verdict([annotation(), annotation((1, 2), yes_no="NO")], long, short) == scored(score)


@pytest.mark.parametrize("cell", ["yes", "Y ES", "12", "1:2:3", "1.0:2.0", "a:b", "1 2:3", ":", " NA"])
def test_other_forms_are_refused(verdict, cell):
    assert verdict([annotation()], cell, "") == invalid(
        "Column 'PredictionString' must hold a span of two integers such as 12:40, YES or NO in capitals, "
        f"or nothing. Not so in 1 row: line 3 ({cell!r})."
    )


@pytest.mark.parametrize("annotations", [[], None, [{}], [annotation(("1", 2))]])
def test_faulty_answers_are_refused_by_line(verdict, annotations):
    with pytest.raises(InvalidLabels, match="Line 1 is not a JSON object with an 'example_id'"):
        verdict(annotations, "", "")
