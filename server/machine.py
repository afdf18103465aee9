"""What this machine, or the container that we run in, has to offer."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil


def usable_memory_bytes(root: Path = Path("/")) -> int:
    return min([psutil.virtual_memory().total, *_cgroup_limits(root)])


def _cgroup_limits(root: Path) -> Iterator[int]:
    """Those of our own group and of each above it. A group without one says "max"."""
    try:
        group = Path((root / "proc/self/cgroup").read_text().rpartition("0::/")[2].strip())
    except OSError:
        return
    for each in (group, *group.parents):
        with suppress(OSError, ValueError):
            yield int((root / "sys/fs/cgroup" / each / "memory.max").read_text())
