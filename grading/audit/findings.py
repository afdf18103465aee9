"""What an audit returns, and how it is kept to a size that a reviewer can read."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from itertools import chain, islice, zip_longest
from typing import Any, Self

from grading.audit.fingerprints import Fingerprint
from grading.audit.rules import Rule
from grading.bundles.text import printable
from grading.secrets import mask_secrets

MAX_PER_RULE = 20
MAX_PER_RULE_IN_A_FILE = 5
MAX_UNREAD = 200
MAX_TEXT_LENGTH = 240


@dataclass(frozen=True, slots=True)
class Finding:
    rule: Rule
    path: str
    line: int
    """Counted from 1 in the raw file, by its line feeds."""
    excerpt: str
    explanation: str


@dataclass(frozen=True, slots=True)
class Unread:
    """A file that was skipped, or examined only in part."""

    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class AttemptAudit:
    findings: list[Finding]
    unread: list[Unread]
    fingerprints: list[Fingerprint]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            [Finding(**{**item, "rule": Rule(item["rule"])}) for item in data["findings"]],
            [Unread(**item) for item in data["unread"]],
            [Fingerprint(**item) for item in data["fingerprints"]],
        )


class Ledger:
    """Collects one attempt's findings. A line, or a repeat of its text, counts once for a rule in a file."""

    def __init__(self) -> None:
        self._found: defaultdict[Rule, dict[str, list[Finding]]] = defaultdict(dict)
        self._unread: dict[Unread, None] = {}

    def add(self, rule: Rule, path: str, line: int, excerpt: str, explanation: str) -> None:
        earlier = self._found[rule].setdefault(path, [])
        if len(earlier) >= MAX_PER_RULE_IN_A_FILE:
            return
        finding = Finding(rule, path, line, _tidy(excerpt), _tidy(explanation))
        if not any(other.line == line or other.excerpt == finding.excerpt for other in earlier):
            earlier.append(finding)

    def skip(self, path: str, reason: str) -> None:
        self._unread[Unread(path, reason)] = None

    def findings(self) -> list[Finding]:
        kept: list[Finding] = []
        for by_file in self._found.values():
            # Every file's first finding comes before any file's second.
            in_turn = filter(None, chain.from_iterable(zip_longest(*by_file.values())))
            kept += islice(in_turn, MAX_PER_RULE)
        return sorted(kept, key=lambda finding: (finding.path, finding.line, finding.rule))

    def unread(self) -> list[Unread]:
        listed = sorted(self._unread, key=lambda unread: unread.path)
        if len(listed) <= MAX_UNREAD:
            return listed
        last, rest = listed[MAX_UNREAD - 1], len(listed) - MAX_UNREAD
        return [*listed[: MAX_UNREAD - 1], Unread(last.path, f"{last.reason} {rest:,} more are not listed.")]


def _tidy(text: str) -> str:
    """Masked before it is cut in the middle, since half a key would not be recognised."""
    return printable(" ".join(mask_secrets(text[: 8 * MAX_TEXT_LENGTH]).split()), MAX_TEXT_LENGTH)
