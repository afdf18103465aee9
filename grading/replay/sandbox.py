"""Runs untrusted code. This is the worker's side; `keeper` is the other."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pydantic import TypeAdapter

from grading.devices import Reservation
from grading.replay.layout import WORKING_FOLDER, Layout
from grading.replay.plan import Execution, Limits, Mount, Plan, ReplayUnavailable
from grading.replay.runtime import Runtime

_INSTALLATION = Path(__file__).resolve().parents[2]
_OUR_PACKAGES = ("cli", "frontend", "grading", "medalboard_fixtures", "server")
_OPERATORS_OWN = (Path("/usr/local/etc"), Path("/usr/local/src"), Path("/usr/local/var"), Path("/usr/src"))
_CPU_FACTS = Path("/sys/devices/system/cpu")
_SECONDS_BETWEEN_ASKING = 1
_TRIAL = Limits(
    seconds=60, memory_bytes=2**28, processes=32, disk_bytes=2**24, log_bytes=2000, output_bytes=1
)
_ENVIRONMENT = {
    "HF_HUB_OFFLINE": "1",
    "HOME": "/home",
    "LANG": "C.UTF-8",
    "PYTHONUNBUFFERED": "1",  # Or the log of code that is killed would lack its end.
    "USER": "replay",
}


class Abandoned(Exception):
    """The caller no longer wanted the replay, and it was killed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    command: str
    source: Path
    data: Path
    replacements: Sequence[Path] = ()
    """Files that stand in for those of the same name in `data`."""
    layout: Layout
    limits: Limits
    threads: int = 1
    destination: Path


@dataclass(frozen=True, slots=True)
class ReplaySandbox:
    runtime: Runtime
    hidden: Sequence[Path] = ()
    """Folders of labels and secrets. Medalboard's own code is always hidden."""
    user: str = "nobody"
    use_cgroups: bool = True

    def run(
        self, task: Task, *, gpu: Reservation | None = None, wanted: Callable[[], bool] = lambda: True
    ) -> Execution:
        """Raises ReplayUnavailable, or Abandoned soon after `wanted` turns false."""
        if sys.platform != "linux":
            raise ReplayUnavailable("Replays need Linux.")
        request = TypeAdapter(Plan).dump_json(self._plan(task, gpu)) + b"\n"
        with tempfile.TemporaryFile() as reply, tempfile.TemporaryFile() as complaint:
            with subprocess.Popen(
                [sys.executable, "-P", "-m", "grading.replay.keeper"],
                env={"PATH": os.environ.get("PATH", os.defpath), "PYTHONPATH": str(_INSTALLATION)},
                stdin=subprocess.PIPE,
                stdout=reply,
                stderr=complaint,
                pass_fds=[gpu.lock] if gpu else [],  # The device stays reserved even if the worker dies.
                start_new_session=True,
            ) as keeper:
                _attend(keeper, request, wanted)
            reply.seek(0)
            complaint.seek(0)
            if keeper.returncode:
                reason = complaint.read().decode(errors="replace").strip()
                raise ReplayUnavailable(reason or "The sandbox's keeper was killed.")
            return TypeAdapter(Execution).validate_json(reply.read())

    def check(self) -> str:
        """Start Python in it, and return what caps it. Raises ReplayUnavailable."""
        with tempfile.TemporaryDirectory() as scratch:
            (empty := Path(scratch, "empty")).mkdir()
            empty.chmod(0o755)
            trial = self.run(
                Task(
                    command=f"{shlex.quote(self.runtime.python)} -c pass > done",
                    source=empty,
                    data=empty,
                    layout=Layout((), (WORKING_FOLDER / "done",)),
                    limits=_TRIAL,
                    destination=Path(scratch, "done"),
                )
            )
        if trial.cause:
            raise ReplayUnavailable(
                f"Python does not run in the sandbox ({trial.cause}). {trial.log}".strip()
            )
        return trial.capped_by

    def _plan(self, task: Task, gpu: Reservation | None) -> Plan:
        runtime = self.runtime.with_device(gpu.device) if gpu else self.runtime
        mounts = list(runtime.mounts)
        if _CPU_FACTS.is_dir():
            mounts.append(Mount(_CPU_FACTS, PurePosixPath(_CPU_FACTS)))
        for path in task.layout.data_paths:
            mounts += [Mount(task.data, path), *(Mount(file, path / file.name) for file in task.replacements)]
        return Plan(
            command=task.command,
            source=task.source,
            mounts=tuple(mounts),
            links=runtime.links,
            hidden=(*self.hidden, *_our_code(), *_OPERATORS_OWN),
            environment={**_ENVIRONMENT, "OMP_NUM_THREADS": str(task.threads), **runtime.environment},
            outputs=task.layout.outputs,
            destination=task.destination,
            limits=task.limits,
            user=self.user,
            use_cgroups=self.use_cgroups,
        )


def _attend(keeper: subprocess.Popen[bytes], request: bytes, wanted: Callable[[], bool]) -> None:
    """Leaving closes the keeper's input, which is its sign to kill the sandbox."""
    assert keeper.stdin
    keeper.stdin.write(request)
    keeper.stdin.flush()
    while True:
        try:
            keeper.wait(_SECONDS_BETWEEN_ASKING)
        except subprocess.TimeoutExpired:
            if not wanted():
                raise Abandoned from None
        else:
            return


def _our_code() -> list[Path]:
    """A whole checkout or, where a wheel is installed among other packages, only ours."""
    is_checkout = (_INSTALLATION / "manage.py").exists() and _INSTALLATION.name != "site-packages"
    return [_INSTALLATION] if is_checkout else [_INSTALLATION / name for name in _OUR_PACKAGES]
