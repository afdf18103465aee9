from unittest import mock

from grading.answers import Answers
from grading.labels import answers_file
from grading.local.judging import grade_submissions
from testbed.bundles import CACTUS, VECTORS, prepared_data


def test_the_answers_are_read_once_and_an_unreadable_file_spoils_no_other(tmp_path):
    perfect, gone = VECTORS / CACTUS / "cases" / "perfect.csv", tmp_path / "gone.csv"

    with mock.patch.object(Answers, "read", wraps=Answers.read) as read:
        verdicts = grade_submissions(
            CACTUS, [perfect, gone, perfect], answers_file(CACTUS, prepared_data(tmp_path, CACTUS))
        )

    assert read.call_count == 1
    assert [verdict.outcome for verdict in verdicts] == ["scored", "error", "scored"]
    assert verdicts[1].errors == (f"{gone} cannot be read: No such file or directory.",)
