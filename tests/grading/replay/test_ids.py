import csv

import pytest

from grading.graders import grader_for
from grading.replay.ids import Shuffle, UnknownRows

TABULAR = "tabular-playground-series-may-2022"
TEXTS = ['say "hi",\nthen go', "", " 007 ", *(f"text {n}" for n in range(47))]
TEST = [["id", "text"], *([str(key), text] for key, text in enumerate(TEXTS, 100))]
SAMPLE = [["id", "target"], *([key, "0.5"] for key, _text in TEST[1:])]


def write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def read(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def draw(tmp_path):
    def shuffle(competition=TABULAR, **files):
        (tmp_path / "public").mkdir()
        for name, rows in ({"test": TEST, "sample_submission": SAMPLE} | files).items():
            write(tmp_path / "public" / f"{name}.csv", rows)
        return Shuffle.draw(competition, grader_for(TABULAR), tmp_path / "public", tmp_path)

    return shuffle


@pytest.fixture
def restore(tmp_path):
    def through(shuffle, text):
        (tmp_path / "output").write_text(text)
        shuffle.restore(tmp_path / "output", tmp_path / "restored")
        return read(tmp_path / "restored")

    return through


def test_no_row_keeps_its_id_or_its_place_and_all_map_back(draw, restore):
    shuffle = draw()
    test, sample = map(read, shuffle.files)

    assert [row for row in test[1:] if row in TEST] == []
    assert [new for new, old in zip(test[1:], TEST[1:], strict=True) if new[1] == old[1]] == []
    assert [row[0] for row in sample] == [row[0] for row in test]
    assert sorted(restore(shuffle, shuffle.files[0].read_text())) == sorted(TEST)


def test_no_spelling_of_an_id_or_of_its_column_escapes_the_mapping(draw, restore):
    shuffle = draw()
    original = shuffle.original_ids["100"]

    rows = restore(shuffle, "\ufeff\ufeffid,id\n100.0,1e2\n\n 0100 ,99\nsNaN\n")

    assert rows[1:] == [[original, original], [original, "unknown: 99"], ["unknown: sNaN"]]


@pytest.mark.parametrize("text", ["", "id;target\n100;1\n", 'id\n"100'])
def test_a_file_whose_ids_cannot_be_found_is_not_passed_on(draw, restore, text):
    with pytest.raises(UnknownRows):
        restore(draw(), text)


@pytest.mark.parametrize(
    ("competition", "files", "is_shuffled"),
    [
        ("in-house", {"train": TEST}, True),
        ("in-house", {"test_features": TEST}, False),
        ("leaf-classification", {}, False),
        ("nomad2018-predict-transparent-conductors", {}, False),
        (TABULAR, {"test": [*TEST, TEST[1]], "sample_submission": [*SAMPLE, SAMPLE[1]]}, False),
        (TABULAR, {"test": [["text"], ["a"], ["b"]]}, False),
        (TABULAR, {"sample_submission": SAMPLE[:-1]}, False),
    ],
)
def test_only_a_test_set_that_is_one_table_keyed_by_id_is_shuffled(draw, competition, files, is_shuffled):
    assert (draw(competition, **files) is not None) == is_shuffled
