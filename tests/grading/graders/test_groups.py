import random
import sys
from dataclasses import replace

import polars as pl
import pytest

from grading.graders import groups
from grading.graders.groups import Groups
from grading.tables.cells import NUMBER, TEXT
from tests.support.plain_detection import spelled

POINTS = Groups(noun="point", fields={"label": TEXT, "x": NUMBER, "y": NUMBER})
STRICT_POINTS = replace(POINTS, single_spaces=True)


def parsed(kind, cells):
    return kind.parse(kind.read(pl.Series(cells))).rows()


@pytest.mark.parametrize("batch_bytes", [1, 7, 40, 10_000])
@pytest.mark.parametrize("kind", [POINTS, STRICT_POINTS])
def test_groups_do_not_depend_on_the_size_of_batches(kind, batch_bytes, monkeypatch):
    monkeypatch.setattr(groups, "BATCH_BYTES", batch_bytes)
    rng = random.Random(0)
    rows = [
        [(rng.choice(["a", "あい", "7"]), rng.random(), rng.randrange(99)) for _ in range(rng.randrange(6))]
        for _ in range(20)
    ]

    assert parsed(kind, list(map(spelled, rows))) == [
        (row, *point) for row, points in enumerate(rows) for point in points
    ]


def test_any_white_space_separates_items():
    spaces = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]

    assert parsed(POINTS, [f"{space}a{space}1 {space}2e0 " for space in spaces]) == [
        (row, "a", 1, 2) for row in range(len(spaces))
    ]


@pytest.mark.parametrize(
    ("options", "accepted"),
    [
        ({}, ["", " ", "NA"]),
        ({"blanks": ["-"]}, [" ", "-"]),
        ({"blanks": []}, [" "]),
        ({"blanks": [], "required": True}, []),
        ({"single_spaces": True}, ["", "NA"]),
    ],
)
def test_which_cells_stand_for_no_groups(options, accepted):
    cells = pl.Series(["", " ", "NA", " NA", "-", " - "])

    assert cells.filter(replace(POINTS, **options).read(cells).is_not_null()).to_list() == accepted


@pytest.mark.parametrize("batch_bytes", [4, 10_000])
@pytest.mark.parametrize(
    ("kind", "cell", "description"),
    [
        (POINTS, "a 1 2 b", "4 items, not a multiple of 3: 'a 1 2 b'"),
        (POINTS, "a 1 2 b 3 inf c x 1", "the y of point 2 is 'inf', not a finite number"),
        (STRICT_POINTS, "a 1 ", "a leading, trailing or doubled space, which counts as an empty item"),
        (replace(POINTS, ascending="x"), "a 2 0 b 1 0", "the x of point 2 is lower than the one before it"),
        (replace(POINTS, required=True), "\t", "only white space"),
        (POINTS, "a 1 2 " * 4, "over 9 items, far more than this competition needs"),
        (POINTS, "あ" * 10 + " 1 2", "over 30 bytes, far more than this competition needs"),
    ],
)
def test_a_faulty_cell_is_null_and_described(kind, cell, description, batch_bytes, monkeypatch):
    monkeypatch.setattr(groups, "BATCH_BYTES", batch_bytes)
    monkeypatch.setattr(groups, "MAX_ITEMS_PER_CELL", 9)
    monkeypatch.setattr(groups, "MAX_BYTES_PER_CELL", 30)

    assert kind.read(pl.Series(["a 9 9", cell, "a 0 0"])).to_list() == ["a 9 9", None, "a 0 0"]
    assert kind.describe(cell) == description
