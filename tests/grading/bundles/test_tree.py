import hashlib
import os
import shutil
from pathlib import Path

from grading.bundles import read_folder


def test_a_folder_looks_the_same_as_its_archive(tmp_path, unpacked):
    root = tmp_path / "runs"
    (root / "a/empty").mkdir(parents=True)
    (root / "a/log").write_text("hello")
    (root / "a/.DS_Store").write_text("junk")
    (root / "twin").hardlink_to(root / "a/log")
    (root / "loop").symlink_to(root)
    (root / "link").symlink_to(root / "a/log")
    os.mkfifo(root / "pipe")
    archive = Path(shutil.make_archive(tmp_path / "bundle", "gztar", root))

    for tree in read_folder(root), unpacked(archive.read_bytes()):
        assert [(file.path, file.size) for file in tree.files.values()] == [("a/log", 5), ("twin", 5)]
        assert tree.files["twin"].sha256 == hashlib.sha256(b"hello").hexdigest()
        assert (tree.folders, tree.skipped) == (("a", "a/empty"), ("link", "loop", "pipe"))


def test_a_folder_is_read_in_place_and_hashed_on_demand(tmp_path):
    (tmp_path / "log").write_text("before")
    file = read_folder(tmp_path).files["log"]
    (tmp_path / "log").write_text("after")

    assert (file.location, file.sha256) == (tmp_path / "log", hashlib.sha256(b"after").hexdigest())


def test_files_under_a_folder_exclude_its_namesakes(tree_of):
    tree = tree_of(dict.fromkeys(["a-b/x", "a.txt", "a/x", "a/y/z", "a0/x"], ""))

    assert tree.files_under("a") == ["a/x", "a/y/z"]
