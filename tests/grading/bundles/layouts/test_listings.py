import pytest

from grading.bundles import BundleRefused, FoundAttempt, Layout
from tests.grading.bundles.builders import CACTUS, CSV, LEAF, listing, submissions


def test_a_line_points_at_an_attempts_files(discovered):
    lines = listing(
        (LEAF, "/mnt/a/submission/submission.csv", "C:\\runs\\a\\logs\\", "a/main.py"), (CACTUS, None)
    )
    files = dict.fromkeys(["a/submission/submission.csv", "a/logs/1", "a/logs/deep/2", "a/main.py"], "")

    contents = discovered(files | {"submission.jsonl": f"\ufeff# ours\r\n\r\n  // too\r\n{lines}"})

    assert contents.attempts == [
        FoundAttempt(CACTUS, 0, ""),
        FoundAttempt(
            LEAF, 0, "a", "a/submission/submission.csv", ("a/logs/1", "a/logs/deep/2"), ("a/main.py",)
        ),
    ]
    assert (contents.layout, contents.warnings) == (Layout.LISTINGS, [])


def test_repeats_and_further_files_are_further_seeds(discovered):
    files = dict.fromkeys("abcde", CSV) | {
        "submission.jsonl": listing((LEAF, "a"), (CACTUS, "b"), (LEAF, "c")),
        "submission_2.jsonl": listing((CACTUS, "d"), (LEAF, "e")),
    }

    assert submissions(discovered(files)) == {
        (LEAF, 0): "a",
        (CACTUS, 0): "b",
        (LEAF, 1): "c",
        (CACTUS, 2): "d",
        (LEAF, 2): "e",
    }


@pytest.mark.parametrize(
    ("written", "present", "expected"),
    [
        ("/scratch/one/a.csv", ["one/a.csv", "two/a.csv"], "one/a.csv"),
        ("a.csv", ["lists/a.csv", "a.csv", "lists/old/a.csv"], "lists/a.csv"),
        ("../out/a.csv", ["out/a.csv"], "out/a.csv"),
        ("/scratch/old-name/a.csv", ["new-name/a.csv"], "new-name/a.csv"),
        ("a.csv", ["lists/x/a.csv", "other/x/a.csv"], "lists/x/a.csv"),
        ("/home/submission/submission.csv", ["lists/submission.csv"], "lists/submission.csv"),
        ("/scratch/one", ["one/submission.csv"], "one/submission.csv"),
        ("/scratch/three/a.csv", ["one/a.csv", "two/a.csv"], None),
        ("/scratch/one/submission.csv", ["two/submission.csv"], None),
        ("a.csv", ["data.csv"], None),
    ],
)
def test_paths_are_matched_by_their_tails(discovered, written, present, expected):
    files = dict.fromkeys(present, CSV) | {"lists/submission.jsonl": listing((LEAF, written))}

    assert submissions(discovered(files)) == {(LEAF, 0): expected}


def test_a_path_never_reaches_the_servers_own_files(discovered, tmp_path):
    (tmp_path / "answers.csv").write_text(CSV)

    contents = discovered({"submission.jsonl": listing((LEAF, str(tmp_path / "answers.csv")))})

    assert submissions(contents) == {(LEAF, 0): None}


def test_an_absent_file_is_not_borrowed_from_another_line(discovered):
    lines = listing((LEAF, "/runs/one/leaf.csv"), (LEAF, "/runs/two/leaf.csv"))

    contents = discovered({"submission.jsonl": lines, "one/leaf.csv": CSV})

    assert submissions(contents) == {(LEAF, 0): "one/leaf.csv", (LEAF, 1): None}
    assert contents.warnings == [
        (
            "Line 2 of 'submission.jsonl': nothing in the bundle clearly matches its submission_path, "
            "'runs/two/leaf.csv'."
        )
    ]


def test_an_absent_file_is_not_borrowed_from_another_listing(discovered):
    files = dict.fromkeys(["one/submission.jsonl", "two/submission.jsonl"], listing((LEAF, "out/leaf.csv")))

    contents = discovered(files | {"two/out/leaf.csv": CSV})

    assert submissions(contents) == {(LEAF, 0): None, (LEAF, 1): "two/out/leaf.csv"}


def test_a_file_that_two_paths_fit_equally_goes_to_neither(discovered):
    lines = listing((LEAF, "/one/leaf.csv"), (LEAF, "/two/leaf.csv"))

    contents = discovered({"submission.jsonl": lines, "leaf.csv": CSV})

    assert submissions(contents) == {(LEAF, 0): None, (LEAF, 1): None}


def test_one_file_listed_for_two_seeds_is_warned_of(discovered):
    contents = discovered({"submission.jsonl": listing((LEAF, "a.csv")) * 2, "a.csv": CSV})

    assert submissions(contents) == {(LEAF, 0): "a.csv", (LEAF, 1): "a.csv"}
    assert contents.warnings == ["'a.csv' is listed as the submission of 2 attempts."]


def test_a_listing_in_an_agents_logs_is_not_read(discovered):
    files = dict.fromkeys(["submission.jsonl", "logs/submission.jsonl"], listing((LEAF, None)))

    assert discovered(files).seeds == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "Line 2 of 'submission.jsonl' is not valid JSON"),
        ("[1]", "Line 2 of 'submission.jsonl' has no competition_id"),
        (listing((LEAF, 5)), "Line 2 of 'submission.jsonl' has a submission_path that is neither"),
        ("[" * 200_000, "nested too deeply"),
        (" " * 2**24, "larger than the limit of 16 MiB"),
        (listing((LEAF, None)) * 64, "limit of 64 seeds"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_listing_refuses_the_bundle(discovered, line, cause):
    with pytest.raises(BundleRefused, match=cause):
        discovered({"submission.jsonl": listing((LEAF, None)) + line})


def test_shared_folders_cannot_multiply_without_end(discovered):
    files = {f"logs/{number}": "" for number in range(9)} | {
        "submission.jsonl": listing((LEAF, None, "logs")) * 6
    }

    with pytest.raises(BundleRefused, match=r"Line 6 .* over 50 files"):
        discovered(files, entries=10)
