"""Metrics of detections in images. Each takes all true boxes, and predictions in batches of whole rows."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from grading.metrics.matching import KEYS, Claims, by_falling_confidence, candidate_pairs
from grading.metrics.spans import Flags, Floats

CORNERS = ("x_min", "y_min", "x_max", "y_max")

_COCO_DETECTIONS = 100
_COCO_LARGEST_AREA = 1e10
# Products, of which ten are slightly more than the hundredths that they stand for.
_COCO_RECALL_LEVELS = np.arange(101) * 0.01


def point_f1(truth: pl.DataFrame, batches: Iterable[pl.DataFrame]) -> float:
    """Each true box in turn uses up the first free point of its class that lies strictly inside it.

    Letting each point in turn take the first free box gives the same matching.
    """
    left, top, width, height = truth.select("x", "y", "width", "height").to_numpy().T
    right, bottom = left + width, top + height
    hits = points = 0
    for predicted in batches:
        xs, ys = predicted["x"].to_numpy(), predicted["y"].to_numpy()
        claims = Claims(truth.height, predicted.height)
        for point, box in candidate_pairs(truth, predicted):
            x, y = xs[point], ys[point]
            fits = (left[box] < x) & (x < right[box]) & (top[box] < y) & (y < bottom[box])
            claims.settle(point[fits], box[fits])
        hits += int(claims.is_hit.sum())
        points += predicted.height
    return 2 * hits / (truth.height + points) if hits else 0


def stepwise_map(truth: pl.DataFrame, batches: Iterable[pl.DataFrame], rows: int) -> float:
    """Mean average precision at an IoU above 0.5, as scikit-learn sums it: by steps of equal confidence.

    As in the reference grader, a last step at confidence 0 holds each missed box as a positive, and as a
    negative each row that has neither a box nor a prediction of the class.
    """
    classes = truth["label"].unique()
    items, occupied = [], [truth.select(KEYS)]
    for batch in batches:
        predicted = by_falling_confidence(batch.filter(pl.col("label").is_in(classes.implode())))
        items.append(predicted.select("label", "confidence", is_hit=_best_free_boxes(truth, predicted)))
        occupied.append(predicted.select(KEYS).unique())
    all_items, all_occupied = pl.concat(items), pl.concat(occupied).unique()
    precisions = [
        _stepwise_precision(
            all_items.filter(label=label),
            boxes=truth.filter(label=label).height,
            vacant_rows=rows - all_occupied.filter(label=label).height,
        )
        for label in classes.sort()
    ]
    return float(np.mean(precisions))


def _best_free_boxes(truth: pl.DataFrame, predicted: pl.DataFrame) -> Flags:
    true_corners, corners = truth.select(CORNERS).to_numpy(), predicted.select(CORNERS).to_numpy()
    claims = Claims(truth.height, predicted.height)
    for prediction, box in candidate_pairs(truth, predicted):
        ours, theirs = corners[prediction], true_corners[box]
        overlaps = _iou(ours, theirs, _areas(ours) + _areas(theirs))
        fits = np.flatnonzero(overlaps > 0.5)
        best_first = fits[np.lexsort((-overlaps[fits], prediction[fits]))]
        claims.settle(prediction[best_first], box[best_first])
    return claims.is_hit


def _stepwise_precision(items: pl.DataFrame, *, boxes: int, vacant_rows: int) -> float:
    confidence = pl.col("confidence")
    steps = (
        items.filter(confidence > 0)
        .sort(confidence, descending=True)
        .select(confidence, hits=pl.col("is_hit").cum_sum(), seen=pl.int_range(1, pl.len() + 1))
        .filter(confidence.ne_missing(confidence.shift(-1)))
    )
    missed = boxes - int(items["is_hit"].sum())
    hits = np.append(steps["hits"].to_numpy(), boxes)
    seen = np.append(steps["seen"].to_numpy(), items.height + missed + vacant_rows)
    return float((np.diff(hits, prepend=0) * hits / seen).sum() / boxes)


def coco_map(truth: pl.DataFrame, batches: Iterable[pl.DataFrame]) -> float:
    """COCO's mean average precision at an overlap of at least 0.4, with one true box for a row and class.

    The reference grader reads the second corner as a size. It also numbers boxes and detections from 0 while
    0 means "unmatched", so the first true box never earns a hit, and the first detection never takes a box.
    """
    ranked = by_falling_confidence(pl.concat(_coco_outcomes(truth, batch) for batch in batches))
    precisions = [
        _interpolated_precision(ranked.filter(label=label)["is_hit"].to_numpy(), boxes)
        for label, boxes in truth["label"].value_counts().sort("label").iter_rows()
    ]
    return float(np.mean(precisions))


def _coco_outcomes(truth: pl.DataFrame, batch: pl.DataFrame) -> pl.DataFrame:
    """The detections that count, with equal confidences in the order of rows and then as written."""
    predicted = by_falling_confidence(
        batch.with_columns(takes=(pl.col("row") > 0) | (pl.int_range(pl.len()) > 0)).filter(
            pl.col("label").is_in(truth["label"].unique().implode())
        )
    ).filter(pl.int_range(pl.len()).over(KEYS) < _COCO_DETECTIONS)
    true_boxes, boxes = truth.select(CORNERS).to_numpy(), predicted.select(CORNERS).to_numpy()
    fits = np.zeros(predicted.height, np.bool_)
    for prediction, box in candidate_pairs(truth, predicted):
        fits[prediction] = (_iou_of_sizes(boxes[prediction], true_boxes[box]) >= 0.4) & (box > 0)
    areas = _areas(boxes)
    takes = pl.col("fits") & pl.col("takes")
    return (
        predicted.with_columns(fits=fits, is_odd=(areas < 0) | (areas > _COCO_LARGEST_AREA))
        .with_columns(is_hit=pl.col("fits") & (takes.cum_sum().over(KEYS) == takes))
        .filter(pl.col("is_hit") | ~pl.col("is_odd"))
        .select("label", "confidence", "is_hit")
    )


def _interpolated_precision(is_hit: Flags, boxes: int) -> float:
    # Precision peaks at hits, so the misses matter only through the hits' ranks.
    ranks = np.flatnonzero(is_hit) + 1
    hits = np.arange(1, len(ranks) + 1)
    envelope = np.maximum.accumulate(np.append(hits / ranks, 0)[::-1])[::-1]
    return float(envelope[np.searchsorted(hits / boxes, _COCO_RECALL_LEVELS)].mean())


def _areas(corners: Floats) -> Floats:
    areas: Floats = (corners[:, 2:] - corners[:, :2]).prod(axis=1)
    return areas


def _iou_of_sizes(first: Floats, second: Floats) -> Floats:
    ours, theirs = (np.hstack((boxes[:, :2], boxes[:, :2] + boxes[:, 2:])) for boxes in (first, second))
    return _iou(ours, theirs, first[:, 2:].prod(axis=1) + second[:, 2:].prod(axis=1))


def _iou(first: Floats, second: Floats, both_areas: Floats) -> Floats:
    sides = np.minimum(first[:, 2:], second[:, 2:]) - np.maximum(first[:, :2], second[:, :2])
    shared = np.maximum(sides, 0).prod(axis=1)
    union = both_areas - shared
    overlaps: Floats = np.divide(shared, union, out=np.zeros_like(shared), where=union > 0)
    return overlaps
