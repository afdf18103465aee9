"""What a worker can take. It claims no job that this does not admit."""

from dataclasses import dataclass, field

from django.conf import settings
from django.db.models import Q

from server.jobs.models import Job


@dataclass(frozen=True)
class Capacity:
    replayable: frozenset[str] = frozenset()
    """The competitions whose public data it holds. Empty without a working replay sandbox."""
    memory_bytes: int = field(default_factory=lambda: settings.WORKER_MEMORY_BYTES)
    memory_in_use: int = 0

    def admits(self) -> Q:
        has_data = ~Q(kind=Job.Kind.REPLAY) | Q(attempt__competition__in=self.replayable)
        return has_data & Q(memory_bytes__lte=self.memory_bytes)

    def has_room_for(self, job: Job) -> bool:
        return self.memory_in_use + job.memory_bytes <= self.memory_bytes
