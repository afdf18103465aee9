"""Turns a bundle's bytes into text, and quotes that text safely in messages."""

import re
from collections.abc import Collection, Sequence

from rapidfuzz import fuzz, process

SAMPLE_BYTES = 4096
# Not the bell, backspace, white space or escape, which programs write to a terminal.
_CONTROL_BYTES = bytes([*range(1, 7), *range(14, 27), *range(28, 32), 127])


def decode(data: bytes) -> str:
    """Read a log, a script or an index as UTF-8, with U+FFFD for any other byte.

    NULs are dropped, as a terminal drops them, and so is a byte order mark or other debris at the start.
    """
    text = data.decode("utf-8", "replace")
    # Finding that there is no NUL is many times as fast as replacing none.
    return (text.replace("\0", "") if "\0" in text else text).lstrip("\ufeff\ufffd")


def is_text(head: bytes) -> bool:
    """Whether a file that starts with `head` is text: NULs aside, at most 4% of it is control characters."""
    sample = head[:SAMPLE_BYTES].replace(b"\0", b"")
    return len(sample) - len(sample.translate(None, _CONTROL_BYTES)) <= len(sample) // 25


def printable(text: str, limit: int) -> str:
    """Untrusted text, made safe for a database and a terminal, and cut in the middle to fit the limit."""
    if len(text) > limit:
        kept = (limit - 1) // 2
        text = f"{text[:kept]}…{text[-kept:]}"
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def quote(text: str) -> str:
    return f"'{printable(text, 200)}'"


def quote_some(texts: Sequence[str], most: int = 5) -> str:
    """Quote the first few, and count the rest."""
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quote, texts[:most])) + more


def natural_order(text: str) -> list[str]:
    """A sort key that puts `run_9` before `run_10`."""
    return [
        part.zfill(20) if position % 2 else part for position, part in enumerate(re.split("([0-9]+)", text))
    ]


def did_you_mean(name: str, choices: Collection[str]) -> str:
    """A sentence, with a leading space, that suggests the closest choice. Empty when none is close."""
    ordered = sorted(choices)
    # A misspelling is close as a whole, whereas an abbreviation is close only to a part.
    for scorer, cutoff in ((fuzz.ratio, 70), (fuzz.partial_ratio, 90)):
        match = process.extractOne(
            name[:200], ordered, scorer=scorer, processor=str.lower, score_cutoff=cutoff
        )
        if match and len(name) > 2:
            return f" Did you mean {quote(match[0])}?"
    return ""


def format_bytes(count: int) -> str:
    for power, unit in ((40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")):
        if count >= 2**power:
            return f"{count / 2**power:.4g} {unit}"
    return f"{count} bytes"
