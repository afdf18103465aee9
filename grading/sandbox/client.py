"""Make a call in the sandbox, and interpret how it ended."""

import json
import selectors
import signal
import socket
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grading.sandbox.errors import (
    MemoryLimitExceeded,
    SandboxCrashed,
    SandboxKilled,
    SandboxUnavailable,
    TimeLimitExceeded,
)
from grading.sandbox.launcher import Launcher
from grading.sandbox.limits import Limits
from grading.sandbox.protocol import DeviceAccess, ExitCode, Request, Status
from grading.sandbox.support import protections

MIB = 2**20
MAX_REPLY_BYTES = 16 * MIB
MAX_OUTPUT_BYTES = 64 * 1024

_GRACE_SECONDS = 30
_RUST_ALLOCATION_FAILURE = "memory allocation of "
_CRASHED = "The sandboxed process ended unexpectedly."


@dataclass(frozen=True, slots=True)
class Measurement:
    result: Any
    cpu_seconds: float
    peak_memory_bytes: int
    """Resident memory, the preloaded libraries included."""


class Sandbox:
    """Calls functions of the `preload` modules' packages, each in a fresh process. Thread-safe."""

    def __init__(
        self, preload: Sequence[str], *, required: bool = False, environment: Mapping[str, str] | None = None
    ) -> None:
        if required and not protections().complete:
            raise SandboxUnavailable(protections().describe())
        self._launcher = Launcher(preload, environment or {})

    def start(self) -> None:
        """Start importing the libraries in the background, so that the first call need not wait for them."""
        self._launcher.start()

    def run(
        self,
        function: str,
        arguments: Mapping[str, Any],
        *,
        readable: Sequence[Path],
        limits: Limits,
        device: DeviceAccess | None = None,
    ) -> Any:
        """Return `function(**arguments)`, where `function` is written "package.module:name"."""
        return self.measure(function, arguments, readable=readable, limits=limits, device=device).result

    def measure(
        self,
        function: str,
        arguments: Mapping[str, Any],
        *,
        readable: Sequence[Path],
        limits: Limits,
        device: DeviceAccess | None = None,
    ) -> Measurement:
        """As `run`, with what the call consumed."""
        request = Request(
            function, dict(arguments), [str(path.absolute()) for path in readable], device
        ).encode()
        with self._child(limits) as (channel, output, status):
            # The fork server keeps the time limit. This deadline is only for a fork server that hangs.
            patience = limits.seconds + _GRACE_SECONDS
            channel.settimeout(patience)
            with suppress(OSError):  # a child that is already dead is explained by its status
                channel.sendall(request)
                channel.shutdown(socket.SHUT_WR)
            return _listen(channel, output, status, patience).conclude(limits)

    def close(self) -> None:
        """Stop the fork server and any calls in progress. A later call starts a new one."""
        self._launcher.close()

    @contextmanager
    def _child(self, limits: Limits) -> Iterator[Sequence[socket.socket]]:
        """Fork a child and yield the sockets to it. It is killed if it outlasts the block."""
        ours, theirs = zip(*(socket.socketpair() for _ in range(3)), strict=True)
        with ExitStack() as stack:
            for end in (*ours, *theirs):
                stack.enter_context(end)
            self._launcher.fork(limits, theirs)
            for end in theirs:
                end.close()
            yield ours


@dataclass(slots=True)
class _Transcript:
    reply: bytearray = field(default_factory=bytearray)
    output: bytearray = field(default_factory=bytearray)
    status: bytearray = field(default_factory=bytearray)

    def conclude(self, limits: Limits) -> Measurement:
        if not self.status:
            raise SandboxKilled(_CRASHED, detail="The fork server stopped during the call.")
        status = Status.decode(bytes(self.status))
        output = self.output.decode(errors="replace")
        if status.exit_code == ExitCode.RETURNED:
            return Measurement(self._result(), status.cpu_seconds, status.peak_memory_bytes)
        if status.exit_code == ExitCode.OUT_OF_TIME:
            raise TimeLimitExceeded(f"The time limit of {limits.seconds:g} s was exceeded.", output)
        killed = status.exit_code < 0
        if status.exit_code == ExitCode.OUT_OF_MEMORY or (killed and _RUST_ALLOCATION_FAILURE in output):
            raise MemoryLimitExceeded(
                f"The memory limit of {limits.memory_bytes // MIB:,} MiB was exceeded.", output
            )
        ending = f"Killed by signal {-status.exit_code}" if killed else f"Exit code {status.exit_code}"
        crash = SandboxKilled if -status.exit_code in (signal.SIGKILL, signal.SIGTERM) else SandboxCrashed
        raise crash(_CRASHED, detail=f"{ending}.\n{output}")

    def _result(self) -> Any:
        try:
            return json.loads(self.reply)
        except (ValueError, RecursionError):
            raise SandboxCrashed(_CRASHED, detail="The reply is not JSON.") from None


def _listen(
    channel: socket.socket, output: socket.socket, status: socket.socket, seconds: float
) -> _Transcript:
    """Read the child's reply, output and status to their ends, in bounded time and memory."""
    transcript = _Transcript()
    deadline = time.monotonic() + seconds
    with selectors.DefaultSelector() as selector:
        buffers = {channel: transcript.reply, output: transcript.output, status: transcript.status}
        for source, buffer in buffers.items():
            selector.register(source, selectors.EVENT_READ, (source, buffer))
        while selector.get_map():
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                raise SandboxCrashed(_CRASHED, detail="The fork server stopped answering.")
            for key, _ in selector.select(remaining):
                source, buffer = key.data
                if chunk := _receive(source):
                    buffer.extend(chunk)
                else:
                    selector.unregister(source)
            del transcript.output[:-MAX_OUTPUT_BYTES]
            if len(transcript.reply) > MAX_REPLY_BYTES:
                raise SandboxCrashed(_CRASHED, detail=f"The reply is over {MAX_REPLY_BYTES // MIB} MiB.")
    return transcript


def _receive(source: socket.socket) -> bytes:
    try:
        return source.recv(64 * 1024)
    except ConnectionResetError:  # the child died before reading all of its request
        return b""
