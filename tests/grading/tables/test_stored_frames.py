import polars as pl
import pytest
from polars.testing import assert_frame_equal

from grading.tables.stored_frames import read_frame, write_frame

HALF = pl.DataFrame(
    {
        "id": ["a", "", "c"],
        "long": ["thirteen bytes and more", "é" * 5000, "twelve bytes"],
        "holes": ["a", None, "thirteen bytes and more"],
        "count": [-(2**63), 0, 2**63 - 1],
        "tags": [["x"], [], ["y", "x"]],
        "share": [0.1, float("nan"), -1e308],
        "gaps": [1, None, 3],
        "keep": [True, False, True],
    },
    schema_overrides={"tags": pl.List(pl.Enum(["x", "y"]))},
)
FRAME = pl.concat([HALF, HALF.reverse()], rechunk=False)


@pytest.mark.parametrize("rows", [0, 1, 6])
@pytest.mark.parametrize("names", [FRAME.columns, ["share", "count"], ["id", "gaps"], ["long", "id"]])
def test_a_frame_is_read_as_it_was_written(tmp_path, names, rows):
    frame = pl.DataFrame([FRAME[name] for name in names]).head(rows)
    write_frame(frame, tmp_path / "frame", {"note": "kept"})

    stored, metadata = read_frame(tmp_path / "frame")

    assert_frame_equal(stored, frame, check_exact=True)
    assert metadata["note"] == "kept"


def test_a_slice_of_text_is_kept_from_its_first_row(tmp_path):
    frame = FRAME.rechunk().slice(1, 3)
    write_frame(frame, tmp_path / "frame", {})

    assert_frame_equal(read_frame(tmp_path / "frame")[0], frame)


def test_a_frame_outlives_a_new_file_in_its_place(tmp_path):
    write_frame(FRAME, tmp_path / "frame", {})
    stored, _ = read_frame(tmp_path / "frame")

    write_frame(FRAME.with_columns(count=pl.lit(7, pl.Int64)), tmp_path / "frame", {})

    assert_frame_equal(stored, FRAME, check_exact=True)
