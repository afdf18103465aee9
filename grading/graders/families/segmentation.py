"""Competitions that ask for masks, written as run lengths."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from grading.graders.grader import Grader, Metric, Rows
from grading.graders.groups import BATCH_BYTES
from grading.graders.masks import RUN_LENGTHS, count_pixels, place_ranges, refuse_overlaps
from grading.metrics.hausdorff import Volume, hausdorff_distance
from grading.metrics.pixel_ranges import PixelCounts, PixelRanges, f_measures, mean_iou_precision, pooled_dice
from grading.metrics.spans import spans
from grading.tables.cells import TEXT, WHOLE_NUMBER, WholeNumber
from grading.tables.header import ExtraColumns
from grading.tables.table import Table

_SIDE = WholeNumber(minimum=1)
_SALT_AREA = 101 * 101
_CONTRAIL_RUNS = replace(RUN_LENGTHS, blanks=["-"])
# A weak model's speckled masks take hundreds of times the room of the true ones.
_ROOM_FOR_SPECKLES = 128 * 2**20
_NOTE = "Pixels count from 1. Runs ascend and do not overlap."


@dataclass(frozen=True, slots=True)
class _WithAreas:
    """Prepares answers, which then have their masks in `mask` and their numbers of pixels in `area`."""

    mask: str
    area: pl.Expr

    def __call__(self, answers: Table) -> pl.DataFrame:
        frame = answers.frame.with_columns(area=self.area.cast(pl.Int64)).rename({self.mask: "mask"})
        refuse_overlaps(answers.select((self.mask,)), frame["area"].to_numpy())
        return frame


def _on_counts(kernel: Callable[[PixelCounts], float]) -> Callable[[Rows], float]:
    return lambda rows: kernel(_counts(rows))


def _counts(rows: Rows) -> PixelCounts:
    return count_pixels(rows.truth["mask"], rows.predicted, rows.truth["area"].to_numpy())


def _no_overlaps_in_salt(masks: Table) -> None:
    """Refuse overlapping ranges. These images have one size, so the check needs no answers."""
    refuse_overlaps(masks, np.full(len(masks), _SALT_AREA))


def _dice_and_hausdorff(rows: Rows) -> float:
    """Combine Dice and Hausdorff scores. Rows and scans that are empty on both sides are left out."""
    dice = f_measures(_counts(rows), when_empty=math.nan)
    if np.isnan(dice).all():
        return math.nan
    return float(0.4 * np.nanmean(dice) + 0.6 * (1 - np.mean(list(_scan_distances(rows)))))


def _scan_distances(rows: Rows) -> Iterator[float]:
    """Measure each scan's Hausdorff distance, with organs merged and slices ordered by id."""
    slices = rows.truth.with_columns(
        rows.predicted["predicted"], scan=pl.col("id").str.split("_slice_").list.first()
    ).with_columns(z=pl.col("id").rank("dense").over("scan").cast(pl.Int64) - 1)
    scans = slices.partition_by("scan")
    sizes = np.array([scan["predicted"].str.len_bytes().sum() for scan in scans], np.int64)
    for some in (scans[chosen] for chosen in spans(sizes, BATCH_BYTES)):
        for scan, truth, predicted in zip(
            some, _voxels(some, "mask"), _voxels(some, "predicted"), strict=True
        ):
            # The tenfold rule is the reference grader's shortcut, and so is reading the masks down columns.
            if 0 < predicted.size <= 10 * truth.size:
                volume = Volume(scan["z"].n_unique(), scan["image_width"][0], scan["image_height"][0])
                yield hausdorff_distance(truth, predicted, volume) / math.sqrt(3)
            elif truth or predicted:
                yield 1


def _voxels(scans: list[pl.DataFrame], column: str) -> Iterator[PixelRanges]:
    """Yield each scan's merged voxels. They are parsed together, as each call to the parser has its cost."""
    slices = pl.concat(scans)
    z, areas = slices["z"].to_numpy(), slices["area"].to_numpy()
    stride = int(((z + 1) * areas).max()) + 1  # With a gap, so that no range joins two scans.
    origins = np.arange(len(scans) + 1) * stride
    offsets = np.repeat(origins[:-1], [scan.height for scan in scans]) + z * areas
    voxels = PixelRanges.joined(
        map(PixelRanges.merged, place_ranges(slices[column], offsets, areas))
    ).merged()
    for origin, (first, stop) in zip(
        origins, pairwise(np.searchsorted(voxels.starts, origins)), strict=False
    ):
        yield PixelRanges(voxels.starts[first:stop] - origin, voxels.ends[first:stop] - origin)


GRADERS = {
    "google-research-identify-contrails-reduce-global-warming": Grader(
        task="Mark the pixels of aircraft contrails in infrared satellite images.",
        metric=Metric("Global Dice", _on_counts(pooled_dice)),
        ids={"record_id": WHOLE_NUMBER},
        targets={"encoded_pixels": _CONTRAIL_RUNS},
        format_note=_NOTE,
        spare_bytes=_ROOM_FOR_SPECKLES,
        answer_columns={"encoded_pixels": _CONTRAIL_RUNS, "width": _SIDE, "height": _SIDE},
        prepare_answers=_WithAreas("encoded_pixels", pl.col("width") * pl.col("height")),
    ),
    "hubmap-kidney-segmentation": Grader(
        task="Mark the glomeruli in very large scans of kidney tissue.",
        metric=Metric("Mean Dice", _on_counts(lambda counts: f_measures(counts, when_empty=1).mean())),
        ids={"id": TEXT},
        targets={"predicted": RUN_LENGTHS},
        format_note=_NOTE,
        spare_bytes=_ROOM_FOR_SPECKLES,
        answer_columns={"encoding": RUN_LENGTHS, "width_pixels": _SIDE, "height_pixels": _SIDE},
        prepare_answers=_WithAreas("encoding", pl.col("width_pixels") * pl.col("height_pixels")),
    ),
    "tgs-salt-identification-challenge": Grader(
        task="Mark the salt in seismic images.",
        metric=Metric(
            "Mean precision over IoU thresholds",
            _on_counts(lambda counts: mean_iou_precision(counts, _SALT_AREA)),
        ),
        ids={"id": TEXT},
        targets={"rle_mask": RUN_LENGTHS},
        format_note=_NOTE,
        extra_columns=ExtraColumns.REFUSED,
        checks=[_no_overlaps_in_salt],
        prepare_answers=_WithAreas("rle_mask", pl.lit(_SALT_AREA)),
    ),
    "uw-madison-gi-tract-image-segmentation": Grader(
        task="Outline the stomach and the bowels on each slice of an MRI scan.",
        metric=Metric("Dice and 3D Hausdorff distance", _dice_and_hausdorff),
        ids={"id": TEXT, "class": TEXT},
        targets={"predicted": RUN_LENGTHS},
        format_note=_NOTE,
        spare_bytes=_ROOM_FOR_SPECKLES,
        answer_columns={"predicted": RUN_LENGTHS, "image_width": _SIDE, "image_height": _SIDE},
        prepare_answers=_WithAreas("predicted", pl.col("image_width") * pl.col("image_height")),
    ),
    "vesuvius-challenge-ink-detection": Grader(
        task="Find the ink on a charred papyrus from its X-ray scan.",
        metric=Metric("F0.5", _on_counts(lambda counts: f_measures(counts, beta=0.5, when_empty=0).mean())),
        ids={"Id": TEXT},
        targets={"Predicted": RUN_LENGTHS},
        format_note=_NOTE,
        extra_columns=ExtraColumns.REFUSED,
        spare_bytes=_ROOM_FOR_SPECKLES,
        answer_columns={"Predicted": RUN_LENGTHS, "width": _SIDE, "height": _SIDE},
        prepare_answers=_WithAreas("Predicted", pl.col("width") * pl.col("height")),
    ),
}
