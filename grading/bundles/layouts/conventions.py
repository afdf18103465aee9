"""What the names of files and folders mean, in every layout."""

import re
from collections.abc import Collection
from posixpath import commonpath, splitext

from grading.bundles.contents import FoundAttempt
from grading.bundles.paths import ROOT, join, name_of, parent_of
from grading.bundles.tree import BundleFile, Tree

RUN_LOG = "run.log"
RECORD_FOLDERS = frozenset({"code", "logs"})

_SUBMISSION_PATHS = ("submission/submission.csv", "submission.csv")
_CODE_SUFFIXES = {".ipynb", ".jl", ".py", ".r", ".sh"}
_LOG_SUFFIXES = {".err", ".html", ".json", ".jsonl", ".log", ".md", ".out", ".txt", ".yaml", ".yml"}
_HARNESS_NAME = re.compile(r"(.+)_[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_SEED_NAME = re.compile(r"seed[-_ =]?([0-9]{1,20})", re.IGNORECASE)


def harness_competition(folder: str) -> str | None:
    """The id in a folder named `<competition-id>_<uuid>`."""
    match = _HARNESS_NAME.fullmatch(name_of(folder))
    return match[1] if match else None


def loose_competition(folder: str, known: Collection[str]) -> str | None:
    """The id in a folder named `<competition-id>` or `<competition-id>_<anything>`."""
    name = name_of(folder)
    readings = (name, name.rpartition("_")[0], name.partition("_")[0])
    return next((reading for reading in readings if reading in known), None)


def seed_number(folder: str) -> int | None:
    """The number in a folder named `seed-0`, `seed_0` or the like."""
    match = _SEED_NAME.fullmatch(name_of(folder))
    return int(match[1]) if match else None


def submission_in(tree: Tree, folder: str) -> str | None:
    return next((path for name in _SUBMISSION_PATHS if (path := join(folder, name)) in tree.files), None)


def looks_like_attempt(tree: Tree, folder: str) -> bool:
    """Judged by shape alone, whatever competition the folder may name."""
    in_seed = seed_number(parent_of(folder)) is not None and name_of(folder) not in RECORD_FOLDERS
    return bool(in_seed or harness_competition(folder) or submission_in(tree, folder))


def read_attempt(tree: Tree, folder: str, competition: str, seed: int = 0) -> FoundAttempt:
    """Tell code from logs by their folders, or else by suffix. Data and checkpoints are neither."""
    logs, code = [], []
    for path in tree.files_under(folder):
        top = path.removeprefix(f"{folder}/").partition("/")[0]
        suffix = splitext(path)[1].lower()
        if top == "code" or (top != "logs" and suffix in _CODE_SUFFIXES):
            code.append(path)
        elif top == "logs" or suffix in _LOG_SUFFIXES:
            logs.append(path)
    return FoundAttempt(competition, seed, folder, submission_in(tree, folder), tuple(logs), tuple(code))


def outside_records(tree: Tree, paths: Collection[str]) -> list[BundleFile]:
    """The files that are not in a `code/` or `logs/` folder, where an agent can write anything."""
    wrapping = len(wrapper_of(tree))
    return [tree.files[path] for path in paths if RECORD_FOLDERS.isdisjoint(path[wrapping:].split("/"))]


def wrapper_of(tree: Tree) -> str:
    """The innermost folder that holds every file. Its path says only where the bundle was packed from."""
    return commonpath([parent_of(path) for path in tree.files] or [ROOT])
