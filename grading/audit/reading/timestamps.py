"""The times at which a log's records were written, as opposed to dates that its lines merely mention."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from grading.audit.cues import Cue
from grading.audit.reading.blocks import Block

# MLE-bench dates from 2024, so an earlier time belongs to a competition's data.
_EARLIEST = datetime(2024, 1, 1, tzinfo=UTC).timestamp()

_LEAD = (
    r"\n[\[(]?(?:[A-Z]{1,8}[\]:| \[-]{1,4}"
    r"|(?i:(?:\w+ )?(?:start|finish|end|complet|stopp)[a-z]*(?:[ _](?:at|time))?[:=]? [\"']?))?"
)
_KEY = (
    r'"(?:timestamp|c?time|ts|datetime|asctime|created'
    r'|(?:created|started|finished|ended|completed)_at|(?:start|end|finish)_time)": ?'
)
_ISO = r"(\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d)(?::\d\d(?:[.,]\d+)?)?( ?[+-]\d\d:?\d\d\b)?"
_EPOCH = r"([12]\d{7})\d\d(?:\d{3})?\b()"
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


class Stamp(NamedTuple):
    time: float
    """To a minute or two."""
    style: str
    text: str
    block: Block

    def place(self) -> tuple[int, str]:
        """Its line and an excerpt. Seldom needed, so not worked out beforehand."""
        text = self.block.text
        position = max(text.find(self.text), 0)
        start = max(text.rfind("\n", 0, position) + 1, position - 60)
        return self.block.line + text.count("\n", 0, position), text[start : position + 200].partition("\n")[
            0
        ]


def _from_iso(minute: str, zone: str) -> float:
    return datetime.fromisoformat(minute.replace("/", "-") + (zone.strip() or "Z")).timestamp()


def _from_epoch(hundreds: str, _: str) -> float:
    return int(hundreds) * 100


def _from_words(moment: str, year: str) -> float:
    month, day, time = moment.split()
    return _from_iso(f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2} {time}", "")


def _from_american(moment: str, _: str) -> float:
    return _from_iso(f"{moment[6:10]}-{moment[:5]}{moment[10:]}", "")


class _Style:
    def __init__(self, name: str, pattern: str, read: Callable[[str, str], float]) -> None:
        self.name, self.read = name, read
        self.cue, self.pattern = Cue(pattern), re.compile(pattern)


_STYLES = (
    _Style("line", _LEAD + _ISO, _from_iso),
    _Style("line", _LEAD + r"(\d\d/\d\d/\d{4} \d\d:\d\d)()", _from_american),
    _Style(
        "date",
        _LEAD + r"[A-Z][a-z]{2} ([A-Z][a-z]{2} +\d\d? \d\d:\d\d):\d\d (?:[A-Z]+ )?(\d{4})",
        _from_words,
    ),
    _Style("epoch", r"\n\[" + _EPOCH, _from_epoch),
    _Style("field", f'{_KEY}"{_ISO}', _from_iso),
    _Style("epoch", _KEY + _EPOCH, _from_epoch),
)


def stamps_in(block: Block) -> Iterator[Stamp]:
    text = f"\n{block.text}"
    for style in _STYLES:
        if not style.cue.occurs_in(text):
            continue
        for parts in dict.fromkeys(style.pattern.findall(text)):
            try:
                time = style.read(*parts)
            except ValueError:
                continue
            if time >= _EARLIEST:
                yield Stamp(time, style.name, parts[0], block)
