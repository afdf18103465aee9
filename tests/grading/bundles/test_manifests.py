import pytest

from grading.bundles import BundleRefused, find_manifest
from grading.manifest import ManifestError, parse_manifest
from tests.grading.bundles.builders import CSV, LEAF, harness_attempt, harness_folder

ATTEMPT = harness_folder("runs/g", LEAF, 0)


@pytest.mark.parametrize("path", ["run.yaml", "runs/run.yaml", "runs/g/Run.yml"])
def test_the_manifest_is_found_at_any_depth(tree_of, path):
    assert find_manifest(tree_of(harness_attempt("runs/g", LEAF, 0) | {path: "ours"})) == b"ours"


def test_the_outermost_wins(tree_of):
    assert find_manifest(tree_of({"a/run.yaml": "inner", "run.yaml": "outer"})) == b"outer"


def test_the_folders_from_which_a_bundle_was_packed_do_not_hide_it(tree_of):
    files = {"code/logs/run.yaml": "ours", f"code/logs/seed-0/{LEAF}/submission.csv": CSV}

    assert find_manifest(tree_of(files)) == b"ours"


@pytest.mark.parametrize(
    "folder", [ATTEMPT, f"{ATTEMPT}/code", f"seed-0/{LEAF}/conf", f"{LEAF}/seed_0/logs", "code", "out/conf"]
)
def test_an_agents_own_run_yaml_is_not_the_manifest(tree_of, folder):
    assert (
        find_manifest(tree_of({f"{folder}/run.yaml": "theirs", "out/submission.csv": CSV, "a": ""})) is None
    )


def test_equally_placed_manifests_must_agree(tree_of):
    assert find_manifest(tree_of({"a/run.yaml": "same", "b/run.yaml": "same"})) == b"same"
    with pytest.raises(BundleRefused, match=r"two different manifests, 'a/run\.yaml' and 'b/run\.yaml'"):
        find_manifest(tree_of({"a/run.yaml": "one", "b/run.yaml": "two"}))


def test_a_huge_manifest_is_read_only_far_enough_to_be_refused(tree_of):
    text = find_manifest(tree_of({"run.yaml": "#" * 2**20}))

    assert len(text) == 2**16 + 1
    with pytest.raises(ManifestError, match="larger than the limit of 64 KiB"):
        parse_manifest(text)
