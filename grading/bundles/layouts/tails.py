"""Matching paths that were written on another machine to paths in the bundle, by their tails."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

Parts = tuple[str, ...]

MAX_CANDIDATES = 256

# Every attempt has these, so a tail made of nothing else does not say whose it is.
_GENERIC_NAMES = frozenset({"code", "logs", "run.log", "solution.py", "submission", "submission.csv"})


@dataclass(frozen=True, slots=True)
class Reference:
    """A path as a listing wrote it, and the folder in which that listing lies."""

    parts: Parts
    origin: Parts

    @classmethod
    def parse(cls, written: str, origin: str) -> "Reference":
        return cls(_split(written.strip().replace("\\", "/")), _split(origin))


@dataclass(frozen=True, slots=True)
class _Match:
    path: str
    length: int
    anchored: bool
    """The tail starts in the listing's folder, or in a folder above it."""
    nearness: int = 0

    @property
    def strength(self) -> tuple[int, bool, int]:
        return self.length, self.anchored, self.nearness


def resolve(references: Iterable[Reference], paths: Iterable[str]) -> dict[Reference, str]:
    """Give each reference the path with which it shares the longest tail, where that is beyond doubt.

    When a file is absent, a neighbouring seed's file shares most of its tail. So a path goes only to the
    reference that fits it best, and to those that name it exactly.
    """
    index = _TailIndex(paths)
    claims: defaultdict[str, dict[Reference, _Match]] = defaultdict(dict)
    for reference in set(references):
        if match := index.best_match(reference):
            claims[match.path][reference] = match
    return {reference: path for path, rivals in claims.items() for reference in _rightful(rivals)}


def _rightful(rivals: dict[Reference, _Match]) -> list[Reference]:
    exact = [ref for ref, match in rivals.items() if match.anchored and match.length == len(ref.parts)]
    strongest = max(match.strength for match in rivals.values())
    best = [ref for ref, match in rivals.items() if match.strength == strongest]
    return exact + best if len({ref.parts for ref in best}) == 1 else exact


class _TailIndex:
    """Paths spelled backwards and sorted, so that those with one tail are neighbours."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = set(paths)
        self._backwards = sorted(f"/{path}"[::-1] for path in self._paths)

    def best_match(self, reference: Reference) -> _Match | None:
        tail: Parts = ()
        for name in reversed(reference.parts):
            if not self._ending_with((name, *tail), limit=1):
                break
            tail = (name, *tail)
        if not tail:
            return None
        for depth in range(len(reference.origin), -1, -1):
            if (path := "/".join(reference.origin[:depth] + tail)) in self._paths:
                return _Match(path, len(tail), anchored=True)
        return None if _GENERIC_NAMES.issuperset(tail) else self._nearest(tail, reference.origin)

    def _nearest(self, tail: Parts, origin: Parts) -> _Match | None:
        nearness = {
            path: _shared_depth(_split(path), origin) for path in self._ending_with(tail, MAX_CANDIDATES)
        }
        greatest = max(nearness.values())
        nearest = [path for path, depth in nearness.items() if depth == greatest]
        if len(nearest) > 1 or len(nearness) == MAX_CANDIDATES:
            return None
        return _Match(nearest[0], len(tail), anchored=False, nearness=greatest)

    def _ending_with(self, tail: Parts, limit: int) -> list[str]:
        key = "/".join(("", *tail))[::-1]
        start = bisect_left(self._backwards, key)
        return [entry[-2::-1] for entry in self._backwards[start : start + limit] if entry.startswith(key)]


def _split(path: str) -> Parts:
    parts: list[str] = []
    for name in path.split("/"):
        if name == "..":
            del parts[-1:]
        elif name not in {"", "."}:
            parts.append(name)
    return tuple(parts)


def _shared_depth(first: Parts, second: Parts) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
