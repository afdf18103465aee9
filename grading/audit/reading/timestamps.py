"""The times at which a log's records were written, as opposed to dates that its lines merely mention."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple

from grading.audit.cues import Cue
from grading.audit.reading.blocks import Block

# MLE-bench dates from 2024, so an earlier time belongs to a competition's data.
_EARLIEST = datetime(2024, 1, 1, tzinfo=UTC).timestamp()
# For stamps without a year. It is not a leap year, so that the end of February never gains a day.
_ANY_YEAR = "2025"
_DAY = 24 * 3600
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]

_LEAD = (
    r"\n(?:\[?|(?:\[[A-Za-z][\w .:-]{0,30}\] ?)?[\[(]?(?:[A-Z]{1,8}[\]:| \[-]{1,4}"
    r"|(?:level=\w+ )?(?:time|ts|timestamp)=\"?"
    r"|(?:[A-Za-z]+ )?(?i:start|finish|end|complet|stopp)[A-Za-z]*(?:[ _](?:at|time))?[:=]? [\"']?)?)"
)
_KEY = (
    r'"(?:timestamp|c?time|ts|t|datetime|asctime|created|(?:created|started|finished|ended|completed)_at'
    r'|(?:start|end|finish)_time)": ?'
)
_ISO = r"(\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d)(?::\d\d(?:([.,])\d+)?)?( ?[+-]\d\d:?\d\d\b)?"
_EPOCH = r"([12]\d{7})\d\d(?:\d{3})?\b()()"
# Most lines of a busy log repeat the minute of the line before, and can be dropped in one step.
_SAME_MINUTE = re.compile(r"((\n\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d)[^\n]*+)(?:\2[^\n]*+)++")
_MONTH_DAY = r"([A-Z][a-z]{2} +\d\d? \d\d:\d\d):\d\d()"


class Stamp(NamedTuple):
    time: float
    """To a minute or two."""
    style: str
    """Stamps of one style are taken to come from one clock."""
    block: Block
    position: int

    def place(self) -> tuple[int, str]:
        """Its line and an excerpt. Seldom needed, so not worked out beforehand."""
        text, position = self.block.text, self.position
        start = max(text.rfind("\n", 0, position) + 1, position - 60)
        return self.block.line + text.count("\n", 0, position), text[start : position + 200].partition("\n")[
            0
        ]


def _from_iso(minute: str, zone: str = "") -> float:
    return datetime.fromisoformat(minute.replace("/", "-") + (zone.strip() or "Z")).timestamp()


def _from_epoch(hundreds: str, _: str) -> float:
    return int(hundreds) * 100


def _from_words(moment: str, year: str) -> float:
    month, day, time = moment.split()
    return _from_iso(f"{year or _ANY_YEAR}-{_MONTHS.index(month) + 1:02}-{day:0>2} {time}")


def _from_glog(moment: str, _: str) -> float:
    return _from_iso(f"{_ANY_YEAR}-{moment[:2]}-{moment[2:]}")


def _from_time_of_day(time: str, _: str) -> float:
    return _from_iso(f"{_ANY_YEAR}-01-01 {time}")


class _Style:
    """The pattern's groups are the time, the mark before any fraction of a second, and the zone or year."""

    def __init__(self, name: str, pattern: str, read: Callable[[str, str], float]) -> None:
        self.name, self.read = name, read
        self.cue, self.pattern = Cue(f"(?-i:{pattern})"), re.compile(pattern)


_TIME_OF_DAY = _Style(
    "time", r"\n\[?(\d\d:\d\d):\d\d(?:([.,])\d+)?(?:\]| [-|] | [A-Z]{4})()", _from_time_of_day
)
_STYLES = (
    _Style("line", _LEAD + _ISO, _from_iso),
    _Style("date", rf"{_LEAD}[A-Z][a-z]{{2}} {_MONTH_DAY} (?:[A-Z]+ )?(\d{{4}})", _from_words),
    _Style("syslog", rf"\n{_MONTH_DAY}() ", _from_words),
    _Style("glog", r"\n[IWEF](\d{4} \d\d:\d\d)()()", _from_glog),
    _Style("epoch", r"\n\[" + _EPOCH, _from_epoch),
    _Style("field", f'{_KEY}"{_ISO}', _from_iso),
    _Style("epoch", _KEY + _EPOCH, _from_epoch),
    _TIME_OF_DAY,
)
_UNDATED = ("syslog", "glog", "time")


class StampReader:
    """For one file, whose blocks it must see in order."""

    def __init__(self) -> None:
        self._midnights = 0
        self._time_of_day = 0.0

    def read(self, block: Block) -> Iterator[Stamp]:
        text = _SAME_MINUTE.sub(r"\1", f"\n{block.text}")
        for style in (style for style in _STYLES if style.cue.occurs_in(text)):
            position = 0
            for (moment, mark, zone), _ in groupby(style.pattern.findall(text)):
                position = max(block.text.find(moment, position), position)
                try:
                    time = style.read(moment, zone)
                except ValueError:
                    continue
                if time >= _EARLIEST:
                    time = self._past_midnights(time) if style is _TIME_OF_DAY else time
                    yield Stamp(time, style.name + mark, block, position)

    def _past_midnights(self, time: float) -> float:
        self._midnights += time < self._time_of_day - _DAY / 4
        self._time_of_day = time
        return time + self._midnights * _DAY


def is_dated(style: str) -> bool:
    return not style.startswith(_UNDATED)
