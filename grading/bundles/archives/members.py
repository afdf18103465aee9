"""What the zip and tar readers have in common."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from grading.bundles.errors import BundleRefused
from grading.bundles.limits import MIB

CHUNK_BYTES = MIB


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    HARD_LINK = auto()
    SPECIAL = auto()
    """A symbolic link, a device, a pipe."""


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    kind: Kind
    size: int = 0
    chunks: Iterable[bytes] = ()
    """Exactly `size` bytes, or a refusal. Readable once, and only until the next member is asked for."""
    link_target: str = ""


def truncated(detail: str) -> BundleRefused:
    return BundleRefused(f"The archive is truncated: {detail}. Pack it and upload it again.")


def corrupt(detail: str) -> BundleRefused:
    return BundleRefused(f"The archive is corrupt: {detail}. Pack it and upload it again.")
