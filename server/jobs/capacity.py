"""What a worker can take. It claims no job that this does not admit."""

from dataclasses import dataclass

from django.db.models import Q

from server.jobs.models import Job


@dataclass(frozen=True)
class Capacity:
    replayable: frozenset[str] = frozenset()
    """The competitions whose public data it holds. Empty without a working replay sandbox."""

    def admits(self) -> Q:
        return ~Q(kind=Job.Kind.REPLAY) | Q(attempt__competition__in=self.replayable)
