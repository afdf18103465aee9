"""What the worker, the fork server and a child say to each other: JSON throughout, never pickle.

For each call the worker makes three socket pairs and passes one end of each over the control socket:

    channel   the request to the child, then its result back; the fork server reads neither
    output    the child's standard output and error
    status    the fork server's account of how the child ended; closing it kills the child
"""

import json
import struct
from dataclasses import asdict, dataclass
from enum import IntEnum
from typing import Any, Self

LIMITS = struct.Struct("=dQI")
"""The fields of `Limits`, which travel with the three sockets."""
ACCEPTED = b"+"


class ExitCode(IntEnum):
    """How a child ended. A negative code is the signal that killed it."""

    RETURNED = 0
    RAISED = 70
    OUT_OF_MEMORY = 71
    OUT_OF_TIME = 72


@dataclass(frozen=True)
class Message:
    def encode(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decode(cls, data: bytes | str) -> Self:
        return cls(**json.loads(data))


@dataclass(frozen=True)
class Settings(Message):
    worker_pid: int
    control_descriptor: int
    preload: list[str]
    landlock_abi: int
    seccomp: bool


@dataclass(frozen=True)
class DeviceAccess:
    nodes: list[str]
    start: str
    """A function that starts the driver. It runs under Landlock, but before seccomp and any user's data."""
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Request(Message):
    function: str
    arguments: dict[str, Any]
    readable: list[str]
    device: DeviceAccess | None = None

    @classmethod
    def decode(cls, data: bytes | str) -> Self:
        fields = json.loads(data)
        return cls(**fields | {"device": fields["device"] and DeviceAccess(**fields["device"])})


@dataclass(frozen=True)
class Status(Message):
    exit_code: int
    cpu_seconds: float
    peak_memory_bytes: int
