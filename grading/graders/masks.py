"""Reads run-length masks, and holds them to the rules that depend on an image's size."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from grading.graders.groups import Groups
from grading.metrics.runs import PixelCounts, Runs
from grading.metrics.spans import Integers
from grading.tables.cells import Cells
from grading.tables.table import Table


@dataclass(frozen=True)
class _PositiveInteger(Cells):
    """In digits, so 3.0 is not one. One too large for 64 bits lies beyond any image, so it saturates."""

    @property
    def expected(self) -> str:
        return "an integer of at least 1"

    def read(self, cells: pl.Series) -> pl.Series:
        integers = cells.cast(pl.Int64, strict=False)
        if integers.has_nulls():
            is_huge = integers.is_null() & cells.str.contains(r"^\+?[0-9]+$")
            integers = integers.set(is_huge, np.iinfo(np.int64).max)
        return integers.set((integers < 1).fill_null(False), None)


RUN_LENGTHS = Groups(
    noun="run", fields=dict.fromkeys(["start", "length"], _PositiveInteger()), ascending="start"
)


def place_runs(texts: pl.Series, offsets: Integers, areas: Integers) -> Iterator[Runs]:
    """Batches of whole rows' runs, each cut at the end of its image and moved to that row's offset."""
    for groups in RUN_LENGTHS.batches(texts):
        rows = groups["row"].to_numpy()
        area, offset, start = pl.lit(areas[rows]), pl.lit(offsets[rows]), pl.col("start") - 1
        placed = groups.select(
            start=offset + start,
            end=offset + start + pl.min_horizontal("length", area - start),
            is_inside=start < area,
        ).filter("is_inside")
        yield Runs(placed["start"].to_numpy(), placed["end"].to_numpy())


def disjoint_runs(masks: Table, areas: Integers) -> Iterator[Runs]:
    """The runs of a table's only column, with its images end to end. Ends by refusing any overlaps."""
    texts, borders = masks.frame.to_series(), _borders(areas)
    first_overlap = np.zeros(len(masks), np.int64)
    for runs in place_runs(texts, borders, areas):
        twice = runs.starts[1:][runs.overlaps()]
        rows, firsts = np.unique(np.searchsorted(borders, twice, side="right") - 1, return_index=True)
        first_overlap[rows] = twice[firsts] - borders[rows] + 1
        yield runs
    masks.refuse(
        first_overlap > 0,
        f"The runs in column {texts.name!r} must not overlap",
        show=pl.select(pl.format("pixel {} is covered twice", pl.Series(first_overlap))).to_series(),
    )


def refuse_overlaps(masks: Table, areas: Integers) -> None:
    for _ in disjoint_runs(masks, areas):
        pass


def count_pixels(true_masks: pl.Series, predicted_masks: Table, areas: Integers) -> PixelCounts:
    borders = _borders(areas)
    truth = Runs.joined(place_runs(true_masks, borders, areas))
    predicted, shared = np.zeros_like(areas), np.zeros_like(areas)
    for runs in filter(None, disjoint_runs(predicted_masks, areas)):
        first, last = np.searchsorted(borders, runs.starts[[0, -1]], side="right")
        predicted[first - 1 : last] = np.diff(runs.pixels_below(borders[first - 1 : last + 1]))
        shared[first - 1 : last] = truth.shared_pixels(runs, borders[first - 1 : last + 1])
    return PixelCounts(np.diff(truth.pixels_below(borders)), predicted, shared)


def _borders(areas: Integers) -> Integers:
    return np.concatenate(([0], np.cumsum(areas)))
