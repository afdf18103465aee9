import random

import pytest

from grading.answers import InvalidLabels
from grading.graders import grader_for, groups
from grading.metrics import matching
from tests.support.frames import verdict_of
from tests.support.plain_detection import (
    plain_coco_map,
    plain_cuboid_map,
    plain_point_f1,
    plain_stepwise_map,
    spelled,
)

STREETS = "3d-object-detection-for-autonomous-vehicles"
PAGES = "kuzushiji-recognition"
COVID = "siim-covid19-detection"
FINDINGS = "vinbigdata-chest-xray-abnormalities-detection"
FINDING_COLUMNS = ("image_id", "class_id", "x_min", "y_min", "x_max", "y_max")


def grade(competition, truth, predicted):
    """Takes a cell for each row, except that true findings are a list of boxes for each image."""
    id_column, target = grader_for(competition).columns
    ids = range(len(truth), 0, -1)  # They descend, so that sorting by them would show.
    answers = {id_column: ids, target: truth}
    if competition == FINDINGS:
        boxes = [(image, *box) for image, boxes in zip(ids, truth, strict=True) for box in boxes]
        answers = [dict(zip(FINDING_COLUMNS, box, strict=True)) for box in boxes]
    return verdict_of(competition, {id_column: ids[::-1], target: predicted[::-1]}, answers)


@pytest.fixture(params=range(8), ids="seed {}".format)
def rng(request, monkeypatch):
    if request.param % 2:
        monkeypatch.setattr(groups, "BATCH_BYTES", 700)
        monkeypatch.setattr(matching, "PAIRS_PER_BATCH", 7)
    return random.Random(request.param)


def rows_of(make, rng, most, *, fewest=0):
    return [[make() for _ in range(rng.randint(fewest, most))] for _ in range(10)]


def cells(rows, blank=""):
    return [spelled(row) or blank for row in rows]


def crowded_corners(rng):
    """Few distinct values, so that ties and exact thresholds are common. Some boxes are empty or inverted."""
    return rng.randint(0, 2), rng.randint(0, 2), rng.randint(1, 6), rng.randint(3, 6)


def test_cuboids_agree_with_a_plain_version(rng):
    def cuboid():
        return 1, *(rng.uniform(0, 1) for _ in "xyz"), *(rng.uniform(1, 4) for _ in "wlh"), rng.uniform(-4, 4)

    def near(box):
        noise = rng.choice([0.01, 0.05, 0.15])
        return rng.randint(-1, 2), *(number + rng.gauss(0, noise) for number in box[1:8]), rng.choice("aabc")

    truth = rows_of(lambda: (*cuboid(), rng.choice("aab")), rng, 5, fewest=1)
    predicted = [[near(rng.choice(boxes)) for _ in range(rng.randrange(12))] for boxes in truth]

    verdict = grade(STREETS, cells(truth), cells(predicted))

    assert verdict.score == pytest.approx(plain_cuboid_map(truth, predicted), abs=6e-6)


def test_points_agree_with_a_plain_version(rng):
    truth = rows_of(lambda: (rng.choice("ab"), *crowded_corners(rng)), rng, 12)
    predicted = rows_of(lambda: (rng.choice("abA"), rng.randint(0, 6), rng.randint(0, 12) / 2), rng, 20)

    verdict = grade(PAGES, cells(truth), cells(predicted))

    assert verdict.score == round(plain_point_f1(truth, predicted), 5)


def test_opacities_agree_with_scikit_learn(rng):
    confidences = [0, -0.0, 0.5, 0.5, 1, 3]
    truth = rows_of(lambda: (rng.choice("aab"), 1, *crowded_corners(rng)), rng, 5, fewest=1)
    predicted = rows_of(lambda: (rng.choice("aabc"), rng.choice(confidences), *crowded_corners(rng)), rng, 12)

    verdict = grade(COVID, cells(truth), cells(predicted, blank=" "))

    assert verdict.score == pytest.approx(plain_stepwise_map(truth, predicted), abs=6e-6)


def test_findings_agree_with_a_plain_version(rng):
    def guess():
        corners = crowded_corners(rng) if rng.random() < 0.9 else (0, 0, 1e6, 1e6)
        return rng.choice([0, -0.5, 1, 1.7, 2, 5, 1e30]), rng.choice([-1, -0.0, 0, 0.5, 2]), *corners

    truth = [[(label, *crowded_corners(rng)) for label in rng.sample(range(3), 2)] for _ in range(10)]
    predicted = rows_of(guess, rng, rng.choice([6, 600]), fewest=1)

    verdict = grade(FINDINGS, truth, cells(predicted))

    assert verdict.score == pytest.approx(plain_coco_map(truth, predicted), abs=6e-6)


@pytest.mark.parametrize(
    ("competition", "truth", "nothing", "score"),
    [
        (STREETS, "1 0 0 0 1 1 1 0 car", "NA", 0),
        (PAGES, "a 0 0 2 2", "None", 0),
        (PAGES, "", "", 0),
        (PAGES, "a 0 0 2 2", " ", None),
        (COVID, "none 1 0 0 1 1", " ", 1),
        (COVID, "none 1 0 0 1 1", "NA", None),
        (FINDINGS, [(14, 0, 0, 1, 1)], " ", None),
        (FINDINGS, [(14, 0, 0, 1, 1)], "3 1 0 0 1 1", 0),
    ],
)
def test_a_file_without_predictions(competition, truth, nothing, score):
    assert grade(competition, [truth], [nothing]).score == score


@pytest.mark.parametrize(
    ("competition", "truth", "cell", "fault"),
    [
        (STREETS, "1 0 0 0 1 1 1 0 car", "1 0 0 0 inf 1 1 0 tram", "the width of box 1 is 'inf'"),
        (PAGES, "a 0 0 2 2", "a 1  1", "a leading, trailing or doubled space"),
        (COVID, "none 1 0 0 1 1", "other -1 0 0 1 1", "the confidence of box 1 is '-1'"),
        (FINDINGS, [(14, 0, 0, 1, 1)], "99 1 0 0 1 x", "the y_max of box 1 is 'x'"),
    ],
)
def test_even_a_box_of_an_ignored_class_must_be_well_formed(competition, truth, cell, fault):
    (reason,) = grade(competition, [truth], [cell]).errors

    assert f"line 2 ({fault}" in reason


def test_the_reason_for_a_flat_cuboid_does_not_tell_which_sample_holds_its_class():
    car, bus, flat_car = "1 0 0 0 1 1 1 0 car", "1 0 0 0 1 1 1 0 bus", "1 0 0 0 1 -1 1 0 car"

    reasons = {grade(STREETS, truth, [flat_car, flat_car]).errors for truth in ([car, bus], [bus, car])}

    assert reasons == {
        (
            (
                "Each box in column 'PredictionString' must have a positive width, length and height. "
                "Not so in 2 rows: line 2, line 3."
            ),
        )
    }
    assert grade(STREETS, [bus, bus], [flat_car, bus]).score == 0.5


def test_an_absurdly_large_cuboid_is_a_miss():
    predicted = "2 0 0 0 1e308 1e308 1e308 1 car 2 0 0 0 1e-200 1e200 1 1 car 1 0 0 0 1 1 1 0 car"

    assert grade(STREETS, ["1 0 0 0 1 1 1 0 car"], [predicted]).score == 0.33333


def test_the_first_detection_leaves_its_box_free_for_a_second_hit():
    truth = [[(0, 0, 0, 1, 1), (1, 0, 0, 1, 1)], [(1, 0, 0, 1, 1)]]
    hit, ignored = "1 1 0 0 1 1", "9 1 0 0 1 1"

    assert grade(FINDINGS, truth, [f"{hit} {hit}", ignored]).score == 0.5
    assert grade(FINDINGS, truth, [f"{ignored} {hit} {hit}", ignored]).score == round(51 / 202, 5)


def test_a_recall_of_seven_in_twenty_falls_short_of_level_35():
    predicted = ["9 1 0 0 1 1"] * 13 + ["0 1 0 0 1 1"] * 7

    assert grade(FINDINGS, [[(0, 0, 0, 1, 1)]] * 20, predicted).score == round(35 / 101, 5)


def test_answers_with_two_findings_of_a_class_in_an_image_are_refused():
    with pytest.raises(InvalidLabels, match="at most one box of each class"):
        grade(FINDINGS, [[(0, 0, 0, 1, 1), (0, 5, 5, 9, 9)]], ["0 1 0 0 1 1"])
