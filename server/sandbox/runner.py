"""This process's sandboxes, under the operator's limits."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings

from grading.gpu.kernels import sandbox_for
from grading.sandbox import Limits, Sandbox
from server.text import storable

_GRADING = ("grading.engine",)
# Declared competitions need Pydantic, which would make every other fork dearer.
_DECLARED = (*_GRADING, "grading.graders.custom")
# These have fork servers of their own, because a process without Polars and NumPy is cheaper to fork.
_READERS = {
    package: (f"{package}.sandboxed",) for package in ("grading.audit", "grading.opinion", "grading.steps")
}
_BYTES_WORTH_THREADS = 2**18


@cache
def shared_sandbox(preload: tuple[str, ...]) -> Sandbox:
    return Sandbox(preload=preload, required=settings.PRODUCTION)


@cache
def gpu_sandbox(library: str) -> Sandbox:
    """The GPUs' own fork server, so that no job on the CPU pays for forking PyTorch."""
    return sandbox_for(library, required=settings.PRODUCTION)


def start_grading_sandbox() -> None:
    shared_sandbox(_GRADING).start()


def close_sandboxes() -> None:
    for preload in (_GRADING, _DECLARED, *_READERS.values()):
        shared_sandbox(preload).close()


def configured_limits(*, is_small: bool = False, seconds: float | None = None) -> Limits:
    return Limits(
        seconds=seconds or settings.SANDBOX_SECONDS,
        memory_bytes=settings.SANDBOX_MEMORY_BYTES,
        threads=1 if is_small else settings.SANDBOX_THREADS,
    )


def run_sandboxed(
    function: str, arguments: dict[str, Any], *, readable: Sequence[Path], seconds: float | None = None
) -> Any:
    is_small = sum(path.stat().st_size for path in readable) < _BYTES_WORTH_THREADS
    limits = configured_limits(is_small=is_small, seconds=seconds)
    graders = _DECLARED if arguments.get("declaration") else _GRADING
    sandbox = shared_sandbox(_READERS.get(function.partition(":")[0].rpartition(".")[0], graders))
    return storable(sandbox.run(function, arguments, readable=readable, limits=limits))
