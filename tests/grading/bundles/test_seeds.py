import pytest

from grading.bundles import BundleRefused
from tests.grading.bundles.builders import CACTUS, LEAF, NOMAD, harness_attempt

COMPETITIONS = {"a": CACTUS, "b": LEAF, "c": NOMAD}
LETTERS = {competition: letter for letter, competition in COMPETITIONS.items()}


def groups(*specs):
    """Each spec is a group: a word for each seed, a letter for each attempt, in capitals if it submitted."""
    files = {}
    for number, spec in enumerate(specs, start=1):
        for seed, word in enumerate(spec.split()):
            for letter in word:
                files |= harness_attempt(
                    f"{number}", COMPETITIONS[letter.lower()], seed, crashed=letter.islower()
                )
    return files


def picture(contents, *, superseded=False):
    """For each seed, its attempts as a letter and the number of the group from which it came."""
    seeds = [[] for _ in range(contents.seeds)]
    for found in contents.attempts:
        if found.superseded == superseded:
            letter = LETTERS[found.competition]
            seeds[found.seed].append((letter.upper() if found.submission else letter) + found.folder[0])
    return [" ".join(seed) for seed in seeds]


CASES = {
    "the first group's seeds stand": (["Ab aB"], ["A1 b1", "a1 B1"], ["", ""]),
    "one seed split over groups": (["A", "B", "C"], ["A1 B2 C3"], [""]),
    "several seeds split over groups": (["A A", "B B"], ["A1 B2", "A1 B2"], ["", ""]),
    "a group for each seed": (["AB", "AB"], ["A1 B1", "A2 B2"], ["", ""]),
    "a new seed does not fill a gap": (["Ab", "AB"], ["A1 b1", "A2 B2"], ["", ""]),
    "a re-run joins the earliest seed that lacks it": (
        ["AB Ab Ab", "B"],
        ["A1 B1", "A1 B2", "A1 b1"],
        ["", "b1", ""],
    ),
    "re-runs stay together if they can": (
        ["aBC abC", "AB"],
        ["a1 B1 C1", "A2 B2 C1"],
        ["", "a1 b1"],
    ),
    "re-runs otherwise fill their own gaps": (["aB Ab", "AB"], ["A2 B1", "A1 B2"], ["a1", "b1"]),
    "a re-run may crash again": (["Ab", "b", "B"], ["A1 B3"], ["b1 b2"]),
    "a submitted file is never replaced": (["AB", "B"], ["A1 B1", "B2"], ["", ""]),
    "a later group's seeds do not fill each other": (["A", "a A"], ["A1", "a2", "A2"], ["", "", ""]),
    "nor do they share a gap": (["A A", "b B"], ["A1 b2", "A1 B2"], ["", ""]),
}


@pytest.mark.parametrize("case", CASES)
def test_groups_are_merged(discovered, case):
    specs, counted, superseded = CASES[case]

    contents = discovered(groups(*specs))

    assert picture(contents) == counted
    assert picture(contents, superseded=True) == superseded
    assert contents.reruns == len(" ".join(superseded).split())


def test_seeds_are_limited(discovered):
    assert discovered(groups("A", "A"), seeds=2).seeds == 2
    with pytest.raises(BundleRefused, match="limit of 2 seeds"):
        discovered(groups("A", "A", "A"), seeds=2)


def test_reruns_are_limited(discovered):
    assert discovered(groups(*"aaaA"), seeds=1).reruns == 3
    with pytest.raises(BundleRefused, match="limit of 3 re-runs"):
        discovered(groups(*"aaaaA"), seeds=1)
