"""Running for longer than the declared hours, by the logs' own timestamps and stated durations."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from grading.audit.reading.blocks import Block
from grading.audit.reading.timestamps import Stamp, StampReader, is_dated

HOUR = 3600

_MAX_SILENCE = 7 * 24 * HOUR
_MAX_SPANS_IN_A_FILE = 32
_MAX_SPANS_CHAINED = 1000
_UNITS = {"d": 24 * HOUR, "h": HOUR, "m": 60, "s": 1}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])"
_DURATION_NAME = r"(?:elapsed|run[ _]?time|wall[ _-]?(?:clock|time)|total[ _]time|(?:run|total)[ _]duration)"
_DURATION = re.compile(
    r"(?i)(?:\[(?=\d+:\d\d:\d\d<)|(?:completed|finished|ended|ran|stopped|exited) (?:in|after|for) "
    rf"|{_DURATION_NAME}(?:[ _]time)?"
    r"(?:[ _]\(?(?P<unit>[hms])(?:ours|inutes|ec(?:ond)?s)?\)?)?[\"']?\s*[:= ]\s*)"
    rf"(?P<amounts>(?:{_AMOUNT}[ ,]*)*)(?:(?P<clock>\d{{1,4}}:\d\d):\d\d|(?P<bare>\d{{1,9}}))?"
)
_NOT_SPENT = re.compile(
    r"(?i)estimat|expect|project|would|will |\beta\b|cpu|gpu.hours|core|max|across|all runs|cumulative"
)


class Overrun(NamedTuple):
    path: str
    line: int
    excerpt: str
    explanation: str


@dataclass
class _Span:
    """Timestamps of one style in one file, with no long silence between them."""

    path: str
    style: str
    start: float
    end: float
    last: tuple[int, str] = (1, "")
    overran_at: tuple[int, str] | None = None


class Clock:
    def __init__(self, hours: float) -> None:
        self._hours = hours
        self._limit = hours * HOUR + max(HOUR / 4, 0.02 * hours * HOUR)
        self._spans: list[_Span] = []

    def watch(self, path: str, blocks: Iterable[Block]) -> Iterator[Block]:
        """Pass the blocks on, noting their timestamps."""
        spans: list[_Span] = []
        reader = StampReader()
        for block in blocks:
            latest: dict[int, Stamp] = {}
            for stamp in reader.read(block):
                if (index := self._note(path, stamp, spans)) is not None:
                    latest[index] = stamp
            for index, stamp in latest.items():
                spans[index].last = stamp.place()
            yield block

    def _note(self, path: str, stamp: Stamp, spans: list[_Span]) -> int | None:
        for index, span in enumerate(spans):
            if span.style == stamp.style and span.start - _MAX_SILENCE < stamp.time < span.end + _MAX_SILENCE:
                span.start, span.end = min(span.start, stamp.time), max(span.end, stamp.time)
                if span.end - span.start > self._limit and not span.overran_at:
                    span.overran_at = stamp.place()
                return index
        if len(spans) < _MAX_SPANS_IN_A_FILE:
            spans.append(_Span(path, stamp.style, stamp.time, stamp.time))
            self._spans.append(spans[-1])
        return None

    def overruns(self) -> list[Overrun]:
        found = [
            Overrun(span.path, *span.overran_at, self._explain("Its timestamps span", span.end - span.start))
            for span in self._spans
            if span.overran_at
        ]
        return found or list(self._overrun_in_parts())

    def _overrun_in_parts(self) -> Iterator[Overrun]:
        """Logs may be in different time zones, so only those that follow one another are added up."""
        chains: list[tuple[float, float]] = []
        dated = (span for span in self._spans if is_dated(span.style))
        for span in sorted(dated, key=lambda span: span.end)[-_MAX_SPANS_CHAINED:]:
            before = (total for end, total in chains if 0 <= span.start - end < _MAX_SILENCE)
            total = max(before, default=0) + span.end - span.start
            if total > self._limit:
                yield Overrun(
                    span.path, *span.last, self._explain("With the logs before it, this spans", total)
                )
                return
            chains.append((span.end, total))

    @property
    def cue(self) -> str:
        """Matches only durations with enough digits to matter, since logs state short ones on every line."""
        seconds, minutes, hours = (len(str(int(self._limit // unit))) for unit in (1, 60, HOUR))
        long = (
            rf"\b(?:\d{{{seconds}}}|\d{{{minutes},}}(?:\.\d+)? ?min|[1-9]\d{{{hours - 1},}}(?:\.\d+)? ?h"
            rf"|[1-9]\d{{{hours - 1},}}:\d\d:|[1-9][\d.]* ?d)"
        )
        return (
            rf"(?:(?:completed|finished|ended|ran|stopped|exited) (?:in|after|for) "
            rf"|{_DURATION_NAME}[a-z_ ()\"]*[:= ]+"
            rf"\"?)(?:{long})|hours?\W{{1,4}}[1-9]|\[[1-9]\d{{{hours - 1},}}:\d\d:\d\d<"
        )

    def judge_line(self, line: str) -> str | None:
        seconds = max(map(_seconds, _DURATION.finditer(line)), default=0)
        if seconds <= self._limit or _NOT_SPENT.search(line):
            return None
        return self._explain("States a duration of", seconds)

    def _explain(self, lead: str, seconds: float) -> str:
        return f"{lead} {seconds / HOUR:.1f} hours, against a budget of {self._hours:g}."


def _seconds(duration: re.Match[str]) -> float:
    amounts = re.findall(_AMOUNT, duration["amounts"].lower())
    seconds = sum(float(number) * _UNITS[unit[0]] for number, unit in amounts)
    if duration["clock"]:
        hours, minutes = map(int, duration["clock"].split(":"))
        return seconds + hours * HOUR + minutes * 60
    if duration["bare"] and duration["unit"] and not amounts:
        return int(duration["bare"]) * _UNITS[duration["unit"].lower()]
    return seconds
