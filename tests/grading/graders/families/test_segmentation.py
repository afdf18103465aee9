import math
import random
from statistics import mean

import pytest
from scipy.spatial.distance import directed_hausdorff

from grading.answers import InvalidLabels
from grading.engine import check_against_sample
from grading.graders import grader_for, groups
from tests.support.frames import scored, verdict_of
from tests.support.plain_detection import spelled

CONTRAILS = "google-research-identify-contrails-reduce-global-warming"
KIDNEY = "hubmap-kidney-segmentation"
SALT = "tgs-salt-identification-challenge"
ORGANS = "uw-madison-gi-tract-image-segmentation"
INK = "vesuvius-challenge-ink-detection"
COLUMNS = {
    CONTRAILS: ("record_id", "encoded_pixels", "width", "height"),
    KIDNEY: ("id", "encoding", "width_pixels", "height_pixels"),
    SALT: ("id", "rle_mask", "width", "height"),
    INK: ("Id", "Predicted", "width", "height"),
}


def grade(competition, truth, predicted, side=10):
    answers = [dict(zip(COLUMNS[competition], (*row, side, side), strict=True)) for row in enumerate(truth)]
    id_column, target = grader_for(competition).columns
    return verdict_of(competition, {id_column: range(len(predicted)), target: predicted}, answers)


@pytest.fixture(params=range(6), ids="seed {}".format)
def rng(request, monkeypatch):
    monkeypatch.setattr(groups, "BATCH_BYTES", [60, 10_000][request.param % 2])
    return random.Random(request.param)


def random_runs(rng, area):
    """None, a few or many. They may touch, and may end or start beyond the image."""
    runs, start, cover = [], 1, rng.choice([1, area // 3, area])
    while start < area * 1.2 and rng.random() < 0.8:
        start += rng.choice([0, rng.randrange(area // 4)])
        runs.append((start, rng.randint(1, cover)))
        start += runs[-1][1]
    return runs


def pixels(runs, area):
    return {pixel for start, length in runs for pixel in range(start, start + length) if pixel <= area}


def dice(true, predicted):
    return 2 * len(true & predicted) / (len(true) + len(predicted))


def pooled_dice(pairs):
    return sum(2 * len(true & guess) for true, guess in pairs) / sum(len(a) + len(b) for a, b in pairs)


def mean_dice(pairs):
    return mean(dice(true, guess) if true or guess else 1 for true, guess in pairs)


def mean_f_half(pairs):
    return mean(1.25 * len(true & guess) / (0.25 * len(true) + len(guess) or 1) for true, guess in pairs)


def salt_precision(pairs):
    def precision(true, guess):
        if not true:
            return float(not guess)
        guess = guess or set(range(1, 101 * 101 + 1))
        return mean(len(true & guess) / len(true | guess) > step / 20 for step in range(10, 20))

    return mean(precision(true, guess) for true, guess in pairs)


@pytest.mark.parametrize(
    ("competition", "side", "plainly"),
    [
        (CONTRAILS, 12, pooled_dice),
        (KIDNEY, 12, mean_dice),
        (SALT, 101, salt_precision),
        (INK, 9, mean_f_half),
    ],
)
def test_a_score_agrees_with_sets_of_pixels(competition, side, plainly, rng):
    truth, predicted = ([random_runs(rng, side**2) for _ in range(25)] for _ in range(2))
    pairs = [(pixels(a, side**2), pixels(b, side**2)) for a, b in zip(truth, predicted, strict=True)]

    verdict = grade(
        competition, *([spelled(runs) or " " for runs in masks] for masks in (truth, predicted)), side
    )

    assert verdict.score == pytest.approx(plainly(pairs), abs=6e-6)


@pytest.mark.parametrize("batch_bytes", [1, 100, 2**20])
def test_the_organ_score_agrees_with_sets_of_points(rng, monkeypatch, batch_bytes):
    monkeypatch.setattr("grading.graders.families.segmentation.BATCH_BYTES", batch_bytes)
    answers, submission, dices, distances = [], [], [], []
    for scan in range(5):
        width, height, numbers = (
            rng.randint(4, 9),
            rng.randint(4, 9),
            rng.sample(range(20), rng.randint(1, 4)),
        )
        true_points, points = set(), set()
        for z, name in enumerate(sorted(f"case{scan}_slice_{number}" for number in numbers)):
            for organ in ("bowel", "stomach"):
                runs = [random_runs(rng, width * height) for _ in range(2)]
                key = {"id": name, "class": organ}
                answers.append(
                    key | {"predicted": spelled(runs[0]), "image_width": width, "image_height": height}
                )
                submission.append(key | {"predicted": spelled(runs[1])})
                masks = [pixels(side, width * height) for side in runs]
                dices += [dice(*masks)] if any(masks) else []
                for cloud, mask in zip((true_points, points), masks, strict=True):
                    cloud |= {
                        (z / len(numbers), (n - 1) % height / height, (n - 1) // height / width) for n in mask
                    }
        if points and len(points) <= 10 * len(true_points):
            clouds = [list(true_points), list(points)]
            farthest = max(directed_hausdorff(*clouds)[0], directed_hausdorff(*clouds[::-1])[0])
            distances.append(farthest / math.sqrt(3))
        elif points or true_points:
            distances.append(1)
    rng.shuffle(answers)

    verdict = verdict_of(ORGANS, submission, answers)

    assert verdict.score == pytest.approx(0.4 * mean(dices) + 0.6 * (1 - mean(distances)), abs=6e-6)


@pytest.mark.parametrize(
    ("truth", "predicted", "score"),
    [
        ("1 1", "1 10", round(0.4 * 2 / 11 + 0.6 * (1 - 0.09 / math.sqrt(3)), 5)),
        ("1 1", "1 11", round(0.4 * 2 / 12, 5)),
        ("", "", None),
    ],
)
def test_a_scan_is_measured_up_to_ten_times_its_true_size(truth, predicted, score):
    key = {"id": "case1_day1_slice_0001", "class": "stomach"}
    answers = [key | {"predicted": truth, "image_width": "1.0", "image_height": "100.0"}]

    assert verdict_of(ORGANS, [key | {"predicted": predicted}], answers).score == score


@pytest.mark.parametrize(
    "cell",
    ["91 10", " +91\t010 ", "91 5 96 5", "91 99 101 5 101 5", f"91 {2**63 - 1}", f"91 {10**30} {10**30} 1"],
)
def test_runs_may_touch_and_what_lies_beyond_the_image_is_dropped(cell):
    assert grade(KIDNEY, ["91 10", "1 1"], [cell, "1 1"]) == scored(1)


def test_pixel_numbers_may_need_64_bits():
    assert grade(KIDNEY, [f"{2**33} 4"], [f"{2**33 + 2} 4"], side=100_000).score == 0.5


@pytest.mark.parametrize(
    ("cell", "fault"),
    [
        ("1 2 5", "3 items, not a multiple of 2: '1 2 5'"),
        ("1 2 5 3.0", "the length of run 2 is '3.0', not an integer of at least 1"),
        ("0 2", "the start of run 1 is '0', not an integer of at least 1"),
        ("900 1 800 1", "the start of run 2 is lower than the one before it"),
        (" - ", "1 item, not a multiple of 2: ' - '"),
        ("nan", "1 item, not a multiple of 2: 'nan'"),
        ("", "empty"),
    ],
)
def test_a_malformed_mask_is_cited(cell, fault):
    assert grade(CONTRAILS, ["1 1", "1 1"], ["-", cell]).errors == (
        (
            "Column 'encoded_pixels' must hold 'start length' for each run, or '-' for none. "
            f"Not so in 1 row: line 3 ({fault})."
        ),
    )


def test_each_row_with_an_overlap_is_cited():
    assert grade(INK, ["1 1"] * 3, ["1 9 5 1 6 1", "1 500", "100 1 100 1"]).errors == (
        (
            "The runs in column 'Predicted' must not overlap. Not so in 2 rows: "
            "line 2 ('pixel 5 is covered twice'), line 4 ('pixel 100 is covered twice')."
        ),
    )


def test_overlaps_in_salt_are_found_without_the_answers(tmp_path):
    file = tmp_path / "submission.csv"
    file.write_text("id,rle_mask\na,1 9 5 1\n")

    (reason,) = check_against_sample(grader_for(SALT), file, sample=file)

    assert "must not overlap" in reason


def test_overlaps_in_the_answers_are_not_the_team_s_fault():
    with pytest.raises(InvalidLabels, match="must not overlap"):
        grade(KIDNEY, ["1 9 5 1"], ["1 1"])


@pytest.mark.parametrize(("competition", "score"), [(CONTRAILS, None), (KIDNEY, 1), (SALT, 1), (INK, 0)])
def test_nothing_on_either_side(competition, score):
    assert grade(competition, [" "], [" "]).score == score


@pytest.mark.parametrize("competition", [SALT, INK])
def test_a_saved_index_is_refused_where_no_extra_column_is_allowed(competition):
    row = dict(zip(COLUMNS[competition], ["a", "1 1", 5, 5], strict=True))
    submission = {"index": 0} | {name: row[name] for name in COLUMNS[competition][:2]}

    assert "1 extra column" in verdict_of(competition, [submission], [row]).errors[0]
