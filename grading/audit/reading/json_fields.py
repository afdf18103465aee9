"""The values in a stream of JSON, each with its raw line and the objects around it.

No JSON library reports lines, and logs are often cut short or mixed with plain text, so this one never fails.
"""

import json
import re
from bisect import bisect_left
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field

from grading.audit.cues import Cue
from grading.audit.reading.blocks import BLOCK_BYTES, Block, plain

_MAX_DEPTH = 100
_MAX_SKIPPING_DEPTH = 8
_MAX_LABELS = 32
_MAX_LABEL_LENGTH = 60
_FIELD_OVERHEAD = 100
_CHARACTERS = r'[^"\\\n]*+(?:\\.[^"\\\n]*+)*+'
_TOKEN = re.compile(
    rf"""[\s,]*+(?:
        "(?P<key>{_CHARACTERS})"\s*+:
      | "(?P<string>{_CHARACTERS})"
      | (?P<open>[{{\[]) | (?P<close>[}}\]])
      | (?P<literal>-?\d[\d.eE+-]*+|true|false|null|NaN|-?Infinity)(?=\s*[,\]}}])
      | "(?P<unfinished>{_CHARACTERS})\\?
      | (?P<prose>[^\n]++)
    )""",
    re.VERBOSE,
)

_DECODER = json.JSONDecoder(strict=False)


@dataclass(slots=True, eq=False)
class Node:
    """An object or an array."""

    parent: "Node | None"
    key: str
    is_array: bool
    depth: int
    labels: dict[str, str] = field(default_factory=dict)
    """An object's short strings, such as its role, by key."""

    def lineage(self) -> Iterator["Node"]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent


@dataclass(slots=True)
class Field:
    """A value, or a run of them in an array. Text that is not JSON has no key."""

    owner: Node
    key: str
    pieces: list[str]
    lines: list[int]
    is_literal: bool = False
    size: int = 0


def read_fields(blocks: Iterable[Block], cue: Cue | None) -> Iterator[Field]:
    """With a cue, records that lack it are passed over, once the first block has been read in full."""
    # A field is held back until the reader is well past it, since its role may be stated after it.
    held: deque[Field] = deque()
    size = 0
    for found in _Scanner(cue).scan(blocks):
        held.append(found)
        size += found.size
        while size > 2 * BLOCK_BYTES and len(held) > 1:
            size -= held[0].size
            yield held.popleft()
    yield from held


class _Scanner:
    def __init__(self, cue: Cue | None) -> None:
        self._cue = cue
        self._root = self._node = Node(None, "", is_array=True, depth=0)
        self._too_deep = 0
        self._key = ""
        self._line = 0
        self._field: Field | None = None

    def scan(self, blocks: Iterable[Block]) -> Iterator[Field]:
        text, cue = "", None
        for block in blocks:
            self._line = self._line or block.line
            text += block.text
            if len(text) > BLOCK_BYTES:
                # The tail waits for the next block, so that few records are cut in two.
                end = yield from self._scan(text, len(text) - BLOCK_BYTES // 4, cue)
                text, cue = end, self._cue
        yield from self._scan(text, len(text), cue)
        if self._field:
            yield self._field

    def _scan(self, text: str, stop: int, cue: Cue | None) -> Generator[Field, None, str]:
        """Read the tokens that start before `stop`, and return the text that is left."""
        cued = [start for start, _ in cue.spans(text)] if cue else None
        position = counted = 0
        while position < stop and (token := _TOKEN.match(text, position)):
            kind = token.lastgroup or ""
            start, position = token.start(kind), token.end()
            if kind == "key":
                self._key = token[kind][:_MAX_LABEL_LENGTH].lower()
            elif kind == "open":
                position = self._pass_over(text, start, cued) or self._open(text, start)
            elif kind == "close":
                self._close()
            else:
                self._line += text.count("\n", counted, start)
                counted = start
                if kind == "unfinished" and position == len(text) > stop:
                    return (yield from self._split_string(text[start:], is_long=start < BLOCK_BYTES // 4))
                if finished := self._add(kind, token[kind]):
                    yield finished
        position = position if position >= stop else len(text)
        self._line += text.count("\n", counted, position)
        return text[position:]

    def _split_string(self, raw: str, *, is_long: bool) -> Generator[Field, None, str]:
        """A string that runs past the text waits for more. One that fills the text is taken in parts."""
        cut = len(raw[:-8].rstrip("\\")) if is_long else 0
        if cut and (finished := self._add("string", raw[:cut])):
            yield finished
        return f'"{raw[cut:]}'

    def _pass_over(self, text: str, start: int, cued: list[int] | None) -> int | None:
        if cued is None or not self._node.is_array or self._node.depth > _MAX_SKIPPING_DEPTH:
            return None
        try:
            end = _DECODER.raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            return None
        return end if bisect_left(cued, start) == bisect_left(cued, end) else None

    def _open(self, text: str, start: int) -> int:
        node = self._node
        if node.depth == _MAX_DEPTH:
            self._too_deep += 1
        else:
            self._node = Node(
                node, node.key if node.is_array else self._key, text[start] == "[", node.depth + 1
            )
        return start + 1

    def _close(self) -> None:
        if self._too_deep:
            self._too_deep -= 1
        else:
            self._node = self._node.parent or self._root

    def _add(self, kind: str, raw: str) -> Field | None:
        """Returns the previous field, once nothing more can join it."""
        if kind == "prose":
            self._node, self._too_deep = self._root, 0
        node, last = self._node, self._field
        value = raw + "\n" if kind == "prose" else _unescape(raw)
        key = node.key if node.is_array else self._key
        if not node.is_array and len(value) <= _MAX_LABEL_LENGTH and len(node.labels) < _MAX_LABELS:
            node.labels[key] = value
        if kind == "unfinished":
            self._node, self._too_deep = self._root, 0
        size = len(value) + _FIELD_OVERHEAD
        if node.is_array and last and last.owner is node and last.size < BLOCK_BYTES:
            last.pieces.append(value)
            last.lines.append(self._line)
            last.size += size
            return None
        self._field = Field(node, key, [value], [self._line], kind == "literal", size)
        return last


def _unescape(raw: str) -> str:
    if "\\" not in raw:
        return raw
    try:
        return plain(_DECODER.decode(f'"{raw}"'))
    except ValueError:
        return raw.replace("\\n", "\n").replace('\\"', '"')
