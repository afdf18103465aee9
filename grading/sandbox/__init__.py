"""Run our code on untrusted data, in a fresh process that can read only what the call names."""

from grading.sandbox.client import Measurement, Sandbox
from grading.sandbox.errors import (
    MemoryLimitExceeded,
    SandboxCrashed,
    SandboxError,
    SandboxKilled,
    SandboxUnavailable,
    TimeLimitExceeded,
)
from grading.sandbox.limits import Limits
from grading.sandbox.protocol import DeviceAccess
from grading.sandbox.support import Protections, protections

__all__ = [
    "DeviceAccess",
    "Limits",
    "Measurement",
    "MemoryLimitExceeded",
    "Protections",
    "Sandbox",
    "SandboxCrashed",
    "SandboxError",
    "SandboxKilled",
    "SandboxUnavailable",
    "TimeLimitExceeded",
    "protections",
]
