"""Reading the JSON files that describe a bundle: metadata.json, submission.jsonl and grading reports."""

import json
from typing import Any

from grading.bundles.errors import BundleRefused
from grading.bundles.limits import MAX_INDEX_BYTES
from grading.bundles.text import decode, format_bytes, quote
from grading.bundles.tree import BundleFile


def read_index(file: BundleFile) -> str:
    if file.size > MAX_INDEX_BYTES:
        raise BundleRefused(
            f"{quote(file.path)} is larger than the limit of {format_bytes(MAX_INDEX_BYTES)}."
        )
    return decode(file.head(MAX_INDEX_BYTES))


def parse_json(text: str, file: BundleFile, first_line: int = 1) -> Any:
    """Every number comes back as a float, since an integer of thousands of digits would not convert."""
    if not text.strip():
        raise BundleRefused(f"{quote(file.path)} is empty.")
    try:
        return json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise BundleRefused(f"Line {line} of {quote(file.path)} is not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise BundleRefused(f"The JSON in {quote(file.path)} is nested too deeply.") from None


def fields_of(value: object) -> dict[str, Any]:
    """A JSON object with its keys in lower case. Empty for any other value."""
    return {key.strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def competition_of(fields: dict[str, Any]) -> str:
    name = fields.get("competition_id")
    return name.strip() if isinstance(name, str) else ""
