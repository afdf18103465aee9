"""Where the code finds its data and leaves its output. A manifest may say, so nothing here is trusted."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePosixPath
from typing import Self

from grading.bundles.text import quote
from grading.manifest import Replay

WORKING_FOLDER = PurePosixPath("/home/code")
_DATA_PATHS = ("input", "/home/data")
_OUTPUTS = ("submission/submission.csv", "/home/submission/submission.csv")
_OURS = tuple(map(PurePosixPath, ("/dev", "/etc", "/proc", "/run", "/sys")))
_LONGEST_NAME = 255


class BadPaths(Exception):
    """The message is for the team."""


@dataclass(frozen=True, slots=True)
class Layout:
    data_paths: tuple[PurePosixPath, ...]
    outputs: tuple[PurePosixPath, ...]

    @classmethod
    def of(cls, replay: Replay, taken: Iterable[PurePosixPath]) -> Self:
        """`taken` is what the runtime occupies. Raises BadPaths."""
        layout = cls(
            _absolute(replay.data_paths or _DATA_PATHS),
            _absolute([replay.output] if replay.output else _OUTPUTS),
        )
        chosen, reserved = (*layout.data_paths, *layout.outputs), (*_OURS, *taken)
        for path in chosen:
            if WORKING_FOLDER.is_relative_to(path) or any(_overlap(path, other) for other in reserved):
                raise BadPaths(f"{quote(str(path))} is taken by the sandbox itself.")
            if any(len(name.encode()) > _LONGEST_NAME for name in path.parts):
                raise BadPaths(f"{quote(str(path))} has too long a name.")
        for one, other in combinations(chosen, 2):
            if _overlap(one, other):
                raise BadPaths(f"{quote(str(one))} and {quote(str(other))} overlap.")
        return layout


def _absolute(paths: Iterable[str]) -> tuple[PurePosixPath, ...]:
    # POSIX lets a path begin with two slashes, and normpath keeps them.
    tidy = (posixpath.normpath(WORKING_FOLDER / path).lstrip("/") for path in paths)
    return tuple(dict.fromkeys(PurePosixPath("/", path) for path in tidy))


def _overlap(one: PurePosixPath, other: PurePosixPath) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)
