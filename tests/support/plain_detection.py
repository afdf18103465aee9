"""The detection metrics as plain loops. Each takes every row's true boxes and guesses as tuples."""

import math
from statistics import mean

import shapely
from shapely import affinity
from sklearn.metrics import average_precision_score


def spelled(groups):
    """The cell that lists these tuples."""
    return " ".join(str(item) for group in groups for item in group)


def plain_cuboid_iou(first, second):
    def footprint(x, y, _z, width, length, _height, yaw):
        upright = shapely.box(x - length / 2, y - width / 2, x + length / 2, y + width / 2)
        return affinity.rotate(upright, yaw, origin=(x, y), use_radians=True)

    top = min(box[2] + box[5] / 2 for box in (first, second))
    bottom = max(box[2] - box[5] / 2 for box in (first, second))
    shared = footprint(*first).intersection(footprint(*second)).area * max(top - bottom, 0)
    return shared / (math.prod(first[3:6]) + math.prod(second[3:6]) - shared)


def plain_cuboid_map(truth, predicted):
    values = []
    for true_boxes, guesses in zip(truth, predicted, strict=True):
        precisions = []
        for label in {box[8] for box in true_boxes}:
            boxes = [box[1:8] for box in true_boxes if box[8] == label]
            ranked = sorted((guess for guess in guesses if guess[8] == label), key=lambda guess: -guess[0])
            overlaps = [[plain_cuboid_iou(guess[1:8], box) for box in boxes] for guess in ranked]
            precisions += [
                _envelope_sum(overlaps, percent / 100) / len(boxes) for percent in range(50, 100, 5)
            ]
        values.append(mean(precisions))
    return mean(values)


def _envelope_sum(overlaps, threshold):
    claimed, hits, precisions = set(), [], []
    for position, row in enumerate(overlaps):
        if max(row) > threshold and row.index(max(row)) not in claimed:
            claimed.add(row.index(max(row)))
            hits.append(position)
        precisions.append(len(hits) / (position + 1))
    return sum(max(precisions[position:]) for position in hits)


def plain_point_f1(truth, predicted):
    hits = 0
    for boxes, points in zip(truth, predicted, strict=True):
        unused = list(points)
        for label, x, y, width, height in boxes:
            for point in unused:
                if point[0] == label and x < point[1] < x + width and y < point[2] < y + height:
                    unused.remove(point)
                    hits += 1
                    break
    return 2 * hits / sum(map(len, [*truth, *predicted]))


def plain_stepwise_map(truth, predicted):
    precisions = []
    for label in {box[0] for boxes in truth for box in boxes}:
        items = []
        for boxes, guesses in zip(truth, predicted, strict=True):
            free = [box[2:] for box in boxes if box[0] == label]
            ranked = sorted((guess for guess in guesses if guess[0] == label), key=lambda guess: -guess[1])
            if not free and not ranked:
                items.append((0, 0))
            for _, confidence, *corners in ranked:
                overlaps = [_corner_iou(corners, box) for box in free]
                is_hit = max(overlaps, default=0) > 0.5
                if is_hit:
                    del free[overlaps.index(max(overlaps))]
                items.append((int(is_hit), confidence))
            items += [(1, 0)] * len(free)
        precisions.append(average_precision_score(*zip(*items, strict=True)))
    return mean(precisions)


def _corner_iou(first, second):
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    return width * height / (_area(first) + _area(second) - width * height) if min(width, height) > 0 else 0


def _area(corners):
    return (corners[2] - corners[0]) * (corners[3] - corners[1])


def plain_coco_map(truth, predicted):
    precisions = []
    for label in {box[0] for boxes in truth for box in boxes}:
        outcomes = [
            outcome
            for image, (boxes, guesses) in enumerate(zip(truth, predicted, strict=True))
            for outcome in _coco_outcomes(label, image, boxes, guesses)
        ]
        total = sum(box[0] == label for boxes in truth for box in boxes)
        hits, curve = 0, []
        for seen, (_, is_hit) in enumerate(sorted(outcomes, key=lambda outcome: -outcome[0]), start=1):
            hits += is_hit
            curve.append((hits / total, hits / seen))
        precisions += [
            max((precision for recall, precision in curve if recall >= level * 0.01), default=0)
            for level in range(101)
        ]
    return mean(precisions)


def _coco_outcomes(label, image, boxes, guesses):
    def enlarged(x, y, width, height):
        return x, y, x + width, y + height

    box = next((box for box in boxes if box[0] == label), None)
    is_first_box, is_free = image == 0 and box is boxes[0], box is not None
    ours = [(written, guess) for written, guess in enumerate(guesses) if int(guess[0]) == label]
    for written, (_, confidence, *corners) in sorted(ours, key=lambda item: -item[1][1])[:100]:
        matches = is_free and _corner_iou(enlarged(*corners), enlarged(*box[1:])) >= 0.4
        if matches and (image, written) != (0, 0):
            is_free = False
        is_hit = matches and not is_first_box
        if is_hit or 0 <= _area(corners) <= 1e10:
            yield confidence, is_hit
