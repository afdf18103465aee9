"""The worker's handle on its fork server."""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path

from grading.allocators import ALLOCATOR_ENVIRONMENT
from grading.sandbox import landlock, seccomp
from grading.sandbox.errors import SandboxUnavailable
from grading.sandbox.limits import Limits
from grading.sandbox.protocol import ACCEPTED, LIMITS, Settings

_START_SECONDS = 60
_STOP_SECONDS = 5
_BOOTSTRAP = (
    "import sys; sys.path[:] = sys.argv[2:]; from grading.sandbox.fork_server import main; main(sys.argv[1])"
)


class Launcher:
    """Starts the fork server when it is first needed, and again whenever it has died. Thread-safe."""

    def __init__(self, preload: Sequence[str], environment: Mapping[str, str]) -> None:
        self._preload = list(preload)
        self._environment = {**ALLOCATOR_ENVIRONMENT, **environment}
        self._lock = threading.Lock()
        self._server: _ServerProcess | None = None

    def start(self) -> None:
        with self._lock:
            self._server = self._server or _ServerProcess(self._preload, self._environment)

    def fork(self, limits: Limits, sockets: Sequence[socket.socket]) -> None:
        with self._lock:
            if self._server and self._server.fork(limits, sockets):
                return
            self._server = _ServerProcess(self._preload, self._environment)
            if not self._server.fork(limits, sockets):
                raise SandboxUnavailable(
                    "The sandbox could not be started.",
                    detail="The fork server did not answer. It reports on the worker's standard error.",
                )

    def close(self) -> None:
        with self._lock:
            if self._server:
                self._server.stop()
                self._server = None


class _ServerProcess:
    def __init__(self, preload: list[str], environment: dict[str, str]) -> None:
        self._control, theirs = socket.socketpair()
        self._control.settimeout(_START_SECONDS)
        settings = Settings(
            worker_pid=os.getpid(),
            control_descriptor=theirs.fileno(),
            preload=preload,
            landlock_abi=landlock.abi_version(),
            seccomp=seccomp.is_available(),
        )
        import_path = [Path(entry).absolute() for entry in sys.path]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-u", "-c", _BOOTSTRAP, settings.encode(), *import_path],
                env=environment,  # and nothing of the worker's
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                # Ctrl-C is for the worker, which may want its calls to finish.
                start_new_session=True,
            )

    def fork(self, limits: Limits, sockets: Sequence[socket.socket]) -> bool:
        """Ask the server for a child, and return whether it accepted. A server that did not is stopped."""
        accepted = False
        try:
            socket.send_fds(self._control, [LIMITS.pack(*astuple(limits))], [s.fileno() for s in sockets])
            accepted = self._control.recv(len(ACCEPTED)) == ACCEPTED
        except OSError:
            pass
        finally:
            if not accepted:
                self.stop()
        return accepted

    def stop(self) -> None:
        self._control.close()
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
