"""An attempt's logs and code, as text that is fit to show."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache

from django.db.models import Q, QuerySet

from grading.secrets import mask_secrets
from server import files
from server.runs.models import Attempt, BundleFile
from server.runs.permissions import Viewer, is_member, sees_artifacts

PAGE_BYTES = 64 * 1024

_ANSI_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|[()][0-9A-Z])")
# Control characters but tab, newline and carriage return, and overrides of the writing direction.
_INVISIBLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MAY_HOLD_PREDICTIONS = r"\.(csv|tsv)(\.[^/]*)?$|(submission|pred)[^/]*(/[^/]*)?\.(jsonl?|txt)$"


def readable_files(viewer: Viewer, attempt: Attempt) -> QuerySet[BundleFile]:
    """Agents leave predictions among their code and logs, and those are never public."""
    run = attempt.run
    if not sees_artifacts(viewer, run):
        return BundleFile.objects.none()
    own = BundleFile.objects.filter(Q(id__in=attempt.logs.all()) | Q(id__in=attempt.code.all()))
    if not (viewer.is_staff or is_member(viewer, run)):
        submitted = run.attempts.exclude(submission=None).values("submission__sha256")
        own = own.exclude(sha256__in=submitted).exclude(path__iregex=_MAY_HOLD_PREDICTIONS)
    return own.order_by("path")


def displayable(content: bytes) -> str:
    """Every piece of a bundle's text passes through here on its way to a reader. Lines keep their numbers."""
    text = _ANSI_SEQUENCE.sub("", content.decode(errors="replace").removeprefix("\ufeff"))
    return mask_secrets(_INVISIBLE.sub("\ufffd", text.replace("\r\n", "\n")))


@dataclass(frozen=True)
class Line:
    number: int
    text: str


@dataclass(frozen=True)
class _Page:
    offset: int
    size: int
    first_line: int
    last_line: int


class PagedText:
    """A file in pages of bounded size, numbered from 1. A binary or empty file has none."""

    def __init__(self, file: BundleFile) -> None:
        self._sha256 = file.sha256
        self._pages = _find_pages(file.sha256)

    def __len__(self) -> int:
        return len(self._pages)

    def page_of(self, line: int) -> int:
        """The page on which a line starts, or the last page if the file is shorter."""
        return min(bisect_left(self._pages, line, key=lambda page: page.last_line) + 1, len(self))

    def lines(self, page_number: int) -> list[Line]:
        page = self._pages[page_number - 1]
        with files.bundle_files.open(self._sha256) as stream:
            stream.seek(page.offset)
            text = displayable(stream.read(page.size))
        return [Line(*line) for line in enumerate(text.removesuffix("\n").split("\n"), page.first_line)]


@lru_cache(maxsize=32)
def _find_pages(sha256: str) -> tuple[_Page, ...]:
    """One pass over the file. What is stored under a checksum never changes, so this cannot go stale."""
    pages: list[_Page] = []
    offset, line, rest = 0, 1, b""
    with files.bundle_files.open(sha256) as stream:
        while block := rest + stream.read(PAGE_BYTES - len(rest)):
            if not pages and b"\0" in block[:1024]:
                break
            size = _page_size(block)
            pages.append(_Page(offset, size, line, line + block.count(b"\n", 0, size - 1)))
            offset, line, rest = offset + size, line + block.count(b"\n", 0, size), block[size:]
    return tuple(pages)


def _page_size(block: bytes) -> int:
    """A page ends with a line. A line that is longer than a page is cut between words, if it has any."""
    if len(block) < PAGE_BYTES:
        return len(block)
    return block.rfind(b"\n") + 1 or block.rfind(b" ") + 1 or len(block)
