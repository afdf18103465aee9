"""Reading text that people saved, and quoting it back to them."""

import codecs
from collections.abc import Collection

from rapidfuzz import fuzz, process

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}


def decode(data: bytes) -> str:
    """Decode UTF-8, or what Windows saves instead: UTF-16 and code page 1252. Never fails."""
    for encoding, marks in _BYTE_ORDER_MARKS.items():
        if data.startswith(marks):
            return data.decode(encoding, "replace")
    if data[:4].count(0) == 2:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", "replace")
    try:
        # The incremental decoder tolerates the head of a file that ends within a character.
        return codecs.getincrementaldecoder("utf-8-sig")().decode(data)
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")


def printable(text: str, limit: int) -> str:
    """Untrusted text, made safe for a database and a terminal, and cut in the middle to fit the limit."""
    if len(text) > limit:
        kept = (limit - 1) // 2
        text = f"{text[:kept]}…{text[-kept:]}"
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def quote(text: str) -> str:
    return f"'{printable(text, 200)}'"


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
