"""The process that starts one sandbox, watches it, and clears up after it.

It reads a plan as one line of standard input, and writes an execution to standard output. It is a process of
its own so that it outlives a worker that is killed: when its input ends, it kills the sandbox and removes its
cgroup. If it is killed itself, bubblewrap dies with it.
"""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from grading.replay import bubblewrap, syscalls
from grading.replay.cgroups import Cgroup, create_cgroup
from grading.replay.disk import Disk
from grading.replay.identity import identity_for
from grading.replay.logs import BoundedLog
from grading.replay.obstacles import explain
from grading.replay.plan import Cause, Execution, Plan, ReplayUnavailable
from grading.replay.watchdog import Watchdog
from grading.sandbox.linux import PR_SET_CHILD_SUBREAPER, prctl

_SECONDS_BETWEEN_LOOKS = 0.1
_CHUNK_BYTES = 2**16


@dataclass(frozen=True)
class _Sandbox:
    process: subprocess.Popen[bytes]
    output: int
    disk: Disk
    meter: Cgroup | Watchdog

    def exceeded(self) -> Cause | None:
        return self.meter.exceeded() or (Cause.DISK if self.disk.is_full() else None)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_arguments: sys.exit("The replay was told to stop."))
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    plan = TypeAdapter(Plan).validate_json(sys.stdin.buffer.readline())
    try:
        execution = _execute(plan)
    except (ReplayUnavailable, OSError) as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(TypeAdapter(Execution).dump_json(execution))


def _execute(plan: Plan) -> Execution:
    log = BoundedLog(plan.limits.log_bytes)
    with ExitStack() as cleanup:
        cgroup = create_cgroup(plan.limits) if plan.use_cgroups else None
        if cgroup:
            cleanup.callback(cgroup.remove)
        with _running(plan, cgroup) as sandbox:
            started = time.monotonic()
            cause, peak = _watch(sandbox, log, deadline=started + plan.limits.seconds)
            seconds = time.monotonic() - started
            status = None if cause else sandbox.process.returncode
        while chunk := os.read(sandbox.output, _CHUNK_BYTES):
            log.add(chunk)
        cause = cause or sandbox.exceeded() or (Cause.EXIT if status else _collect(sandbox.disk, plan))
        peak = max(peak, sandbox.meter.memory_bytes())
    return Execution(cause, status, log.text(), seconds, peak, sandbox.meter.name)


@contextmanager
def _running(plan: Plan, cgroup: Cgroup | None) -> Iterator[_Sandbox]:
    """Run the sandbox for the length of the block, and leave none of its processes afterwards."""
    with ExitStack() as cleanup:
        cleanup.callback(_reap_children)
        process, output, details = _start(plan, cgroup)
        cleanup.callback(process.kill)
        _await_readiness(output)
        init_pid = json.loads(os.read(details, _CHUNK_BYTES))["child-pid"]
        cleanup.callback(_kill, os.pidfd_open(init_pid))  # The kernel then kills its whole namespace.
        disk = Disk(init_pid)
        meter = cgroup or Watchdog(init_pid, plan.limits, disk.used_bytes, counts_memfds=_has_gpu(plan))
        assert process.stdin
        process.stdin.write(b"go\n")
        process.stdin.close()
        yield _Sandbox(process, output, disk, meter)


def _start(plan: Plan, cgroup: Cgroup | None) -> tuple[subprocess.Popen[bytes], int, int]:
    """Start bubblewrap. Returns its process and the pipes for its output and its details."""
    program = shutil.which("bwrap")
    if not program:
        raise ReplayUnavailable("bubblewrap is not installed.")
    identity = identity_for(plan.user, (mount.source for mount in bubblewrap.mounts_of(plan)))

    def confine() -> None:
        try:
            Path("/proc/self/oom_score_adj").write_text("1000")  # If the host runs short, this goes first.
            if cgroup:
                cgroup.join()
            identity.assume()
        except OSError as error:
            os.write(2, f"The sandbox could not be confined: {error}".encode())
            os._exit(1)

    (output, output_end), (details, details_end) = os.pipe(), os.pipe()
    os.fchown(output_end, identity.uid, identity.gid)  # Or the code could not open /dev/stdout.
    with tempfile.TemporaryFile() as rules:
        syscalls.write_filter(rules, watched_by_process=cgroup is None, has_gpu=_has_gpu(plan))
        options = ["--info-fd", str(details_end), "--seccomp", str(rules.fileno())]
        process = subprocess.Popen(
            [program, *options, *bubblewrap.arguments(plan, identity.reach)],
            stdin=subprocess.PIPE,
            stdout=output_end,
            stderr=output_end,
            pass_fds=[details_end, rules.fileno()],
            env={},
            cwd="/",
            preexec_fn=confine,  # noqa: PLW1509 (this process has no threads)
        )
    os.close(output_end)
    os.close(details_end)
    return process, output, details


def _has_gpu(plan: Plan) -> bool:
    return any(mount.is_device for mount in plan.mounts)


def _await_readiness(output: int) -> None:
    said = b""
    while not said.endswith(bubblewrap.READY):
        if not (chunk := os.read(output, _CHUNK_BYTES)):
            raise ReplayUnavailable(explain(said.decode(errors="replace").strip()))
        said += chunk


def _watch(sandbox: _Sandbox, log: BoundedLog, *, deadline: float) -> tuple[Cause | None, int]:
    """Wait until the code ends or passes a limit. Returns that limit, and the peak memory."""
    worker, peak = sys.stdin.fileno(), 0
    while sandbox.process.poll() is None:
        next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        while (pause := next_look - time.monotonic()) > 0:
            readable, _, _ = select.select([worker, sandbox.output], [], [], pause)
            if worker in readable:
                sys.exit("The worker has gone, or no longer wants this replay.")
            if readable:
                if not (chunk := os.read(sandbox.output, _CHUNK_BYTES)):
                    break
                log.add(chunk)
        cause = sandbox.exceeded()
        peak = max(peak, sandbox.meter.memory_bytes())
        if cause or time.monotonic() > deadline:
            return cause or Cause.TIME, peak
    return None, peak


def _collect(disk: Disk, plan: Plan) -> Cause | None:
    most_bytes = plan.limits.output_bytes + 1
    found = any(disk.copy_out(path, plan.destination, most_bytes) for path in plan.outputs)
    return None if found else Cause.NO_OUTPUT


def _kill(pidfd: int) -> None:
    with suppress(ProcessLookupError):
        signal.pidfd_send_signal(pidfd, signal.SIGKILL)


def _reap_children() -> None:
    """Reap every child. A namespace's first process can be reaped only when all the others are gone."""
    with suppress(ChildProcessError):
        while True:
            os.wait()


if __name__ == "__main__":
    main()
