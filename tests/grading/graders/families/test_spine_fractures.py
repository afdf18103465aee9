import math

from tests.support.frames import scored, verdict_of

PARTS = ["patient_overall", *(f"C{number}" for number in range(1, 8))]


def test_weights_are_normalised_within_each_study():
    ids = {"row_id": [f"{study}_{part}" for part in PARTS for study in ("1.1", "1.2")]}
    labels = [1, 0, 1, 0] + [0] * 12
    losing_one_on_each_overall_row = [1 / math.e, 1 - 1 / math.e, *map(float, labels[2:])]

    verdict = verdict_of(
        "rsna-2022-cervical-spine-fracture-detection",
        ids | {"fractured": losing_one_on_each_overall_row},
        ids | {"fractured": labels},
    )

    assert verdict == scored(round((14 / 22 + 7 / 14) / 2, 5))
