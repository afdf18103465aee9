import pytest

from grading.medals import Thresholds
from grading.replay.verdict import Tally, find_mismatch


@pytest.mark.parametrize("sign", [1, -1], ids=["lower is better", "higher is better"])
@pytest.mark.parametrize(
    ("claimed", "replayed", "mismatch"),
    [
        (3, None, "invalid"),
        (3, 8, None),
        (3, 8.01, "worse"),
        (38, 40, None),
        (40, 40.01, "no_medal"),
        (60, 65, None),
        (60, 1, None),
        (500, 900, None),
    ],
)
def test_a_replay_matches_within_five_percentiles_and_with_a_medal_for_a_medal(
    sign, claimed, replayed, mismatch
):
    found = find_mismatch(
        sign * claimed,
        replayed and sign * replayed,
        thresholds=Thresholds(*(sign * line for line in (5, 20, 40, 50))),
        score_at_percentile=[sign * step for step in range(101)],
        lower_is_better=sign == 1,
    )

    assert found == mismatch


@pytest.mark.parametrize(
    ("matched", "size", "is_enough"),
    [(8, 10, True), (7, 10, False), (3, 4, False), (1, 1, True), (0, 0, False)],
)
def test_four_fifths_of_a_sample_are_enough(matched, size, is_enough):
    assert Tally(size=size, matched=matched, finished=size).is_enough is is_enough
