"""What one call may consume."""

import resource
import sys
from dataclasses import dataclass

from grading.threads import size_thread_pools

GIB = 2**30
MAX_OPEN_FILES = 256
_DRIVER_FILE_BYTES = 2**24
"""A GPU's driver makes files in memory, which count against the limit on a file's size."""


@dataclass(frozen=True, slots=True)
class Limits:
    seconds: float = 600
    """Wall-clock time."""
    memory_bytes: int = 4 * GIB
    threads: int = 2
    """The size of Polars' and OpenMP's pools."""

    def __post_init__(self) -> None:
        if min(self.seconds, self.memory_bytes, self.threads) <= 0:
            raise ValueError(f"Every limit must be positive: {self}")

    def impose(self, *, for_device: bool = False) -> None:
        """Apply the limits to this process, irreversibly. The fork server enforces the time limit."""
        size_thread_pools(self.threads)
        _lower(resource.RLIMIT_CORE, 0)
        _lower(resource.RLIMIT_FSIZE, _DRIVER_FILE_BYTES if for_device else 0)
        _lower(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
        # macOS counts reserved address space against this limit, and so refuses any useful value.
        if sys.platform != "darwin":
            _lower(resource.RLIMIT_DATA, self.memory_bytes)


def _lower(kind: int, value: int) -> None:
    _, ceiling = resource.getrlimit(kind)
    if ceiling != resource.RLIM_INFINITY:
        value = min(value, ceiling)
    resource.setrlimit(kind, (value, value))
