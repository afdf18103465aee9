"""Finds this host's NVIDIA GPUs, and lends each to one job at a time."""

import fcntl
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

_DRIVER_FACTS = Path("/proc/driver/nvidia/gpus")
_SHARED_NODES = ("nvidiactl", "nvidia-uvm", "nvidia-uvm-tools")


@dataclass(frozen=True, slots=True)
class Device:
    node: Path
    model: str = ""
    uuid: str = ""

    def __str__(self) -> str:
        return f"{self.model} ({self.node.name})" if self.model else self.node.name

    @property
    def nodes(self) -> tuple[Path, ...]:
        """Its own node, and the driver's, without which CUDA does not start. Never another GPU's."""
        shared = (self.node.with_name(name) for name in _SHARED_NODES)
        return (self.node, *(node for node in shared if node.exists()))


@dataclass(frozen=True, slots=True)
class Reservation:
    device: Device
    lock: int
    """A descriptor. The device is reserved for as long as any process has it open."""


def find_devices(
    folder: Path = Path("/dev"), *, visible: str | None = None, facts: Path = _DRIVER_FACTS
) -> list[Device]:
    """`visible` is as CUDA_VISIBLE_DEVICES: positions in the order of the nodes, or the starts of UUIDs."""
    known = {about.get("Device Minor"): about for about in map(_read_facts, facts.glob("*/information"))}
    numbers = (
        match[1] for path in folder.glob("nvidia*") if (match := re.fullmatch(r"nvidia(\d+)", path.name))
    )
    devices = []
    for number in sorted(numbers, key=int):
        node, about = folder / f"nvidia{number}", known.get(number, {})
        if os.access(node, os.R_OK | os.W_OK):
            devices.append(Device(node, about.get("Model", ""), about.get("GPU UUID", "")))
    if visible is None:
        return devices
    names = [name.strip() for name in visible.split(",") if name.strip()]
    return [
        device
        for position, device in enumerate(devices)
        if str(position) in names or device.uuid.startswith(tuple(names))
    ]


@contextmanager
def reserve(devices: Iterable[Device]) -> Iterator[Reservation | None]:
    """The first device that is free, or None.

    The lock is on the node itself, so it holds between threads, processes, users and installations, and the
    kernel frees it when its holder dies.
    """
    for device in devices:
        lock = os.open(device.node, os.O_RDONLY)
        try:
            if _try_lock(lock):
                yield Reservation(device, lock)
                return
        finally:
            os.close(lock)
    yield None


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _read_facts(file: Path) -> dict[str, str]:
    pairs = (line.partition(":") for line in file.read_text().splitlines())
    return {name.strip(): value.strip() for name, _colon, value in pairs}
