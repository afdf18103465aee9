"""Finds code that was copied from another team's attempt or from a public notebook."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from grading.audit.fingerprints import MIN_SHARED, Fingerprint, fingerprint_file, is_match, similarity
from server.audits.models import CodeSample, Landmark
from server.files import checksum
from server.runs.models import Attempt

_LANDMARKS = 24
_VALUES_LOOKED_UP = 900
_CANDIDATES = 10


@dataclass(frozen=True)
class Copy:
    original: CodeSample
    share: float
    start: Fingerprint
    """The first place in our code that the original has too."""


def index_attempt(attempt: Attempt, fingerprints: Sequence[Fingerprint]) -> None:
    _index(CodeSample(attempt=attempt), fingerprints)


@transaction.atomic
def index_notebook(location: Path, name: str) -> bool:
    """Whether it is in the index now. One with too little code to tell apart is not."""
    sha256 = checksum(location)
    return CodeSample.objects.filter(notebook_sha256=sha256).exists() or _index(
        CodeSample(notebook=name, notebook_sha256=sha256), fingerprint_file(location, name)
    )


def closest_copy(sample: CodeSample, rivals: QuerySet[Attempt]) -> Copy | None:
    ours = {value: Fingerprint(value, path, line) for value, path, line in sample.fingerprints}
    landmarks = Landmark.objects.filter(
        Q(sample__attempt=None) | Q(sample__attempt__in=rivals), value__in=sorted(ours)[:_VALUES_LOOKED_UP]
    )
    likeliest = landmarks.values_list("sample").annotate(hits=Count("id")).order_by("-hits", "sample_id")
    copies = []
    for original in CodeSample.objects.filter(
        id__in=[one for one, _hits in likeliest[:_CANDIDATES]]
    ).order_by("id"):
        theirs = {value for value, _path, _line in original.fingerprints}
        shared = [fingerprint for value, fingerprint in ours.items() if value in theirs]
        if is_match(len(shared), len(ours), len(theirs)):
            copies.append(Copy(original, similarity(ours, theirs), shared[0]))
    return max(copies, key=lambda copy: copy.share, default=None)


def _index(sample: CodeSample, fingerprints: Sequence[Fingerprint]) -> bool:
    if len(fingerprints) < MIN_SHARED:
        return False
    sample.fingerprints = [astuple(fingerprint) for fingerprint in fingerprints]
    sample.save()
    smallest = sorted(fingerprint.value for fingerprint in fingerprints)[:_LANDMARKS]
    Landmark.objects.bulk_create(Landmark(sample=sample, value=value) for value in smallest)
    return True
