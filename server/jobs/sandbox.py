"""This process's sandbox, under the operator's limits."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings

from grading.sandbox import DeviceAccess, Limits, Sandbox
from server.text import storable


@cache
def shared_sandbox() -> Sandbox:
    return Sandbox(preload=["grading.engine", "grading.audit.sandboxed"], required=settings.PRODUCTION)


def run_sandboxed(
    function: str, arguments: dict[str, Any], *, readable: Sequence[Path], device: DeviceAccess | None = None
) -> Any:
    limits = Limits(
        seconds=settings.SANDBOX_SECONDS,
        memory_bytes=settings.SANDBOX_MEMORY_BYTES,
        threads=settings.SANDBOX_THREADS,
    )
    return storable(
        shared_sandbox().run(function, arguments, readable=readable, limits=limits, device=device)
    )
