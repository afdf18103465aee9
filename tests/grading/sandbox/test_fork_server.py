import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from grading.sandbox import SandboxCrashed, SandboxUnavailable
from tests.grading.sandbox import probes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are observed through /proc")

WORKER = f"""
from grading.sandbox import Limits, Sandbox
sandbox = Sandbox(["{probes.__name__}"])
print(sandbox.run("{probes.__name__}:parent", {{}}, readable=[], limits=Limits()), flush=True)
sandbox.run("{probes.__name__}:sleep", {{"seconds": 40}}, readable=[], limits=Limits())
"""


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def state_and_parent(pid):
    try:
        state, parent, *_ = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None, None
    return state, int(parent)


def has_ended(pid):
    return state_and_parent(pid)[0] in {None, "Z"}


def children_of(pid):
    everyone = (int(path.name) for path in Path("/proc").glob("[0-9]*"))
    return [each for each in everyone if state_and_parent(each)[1] == pid]


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as pool:
        yield pool


def test_calls_overlap_without_sharing_descriptors(confined, pool, tmp_path):
    server = confined("parent")
    waiting = pool.submit(confined, "wait_for", path=str(tmp_path / "go"))
    eventually(lambda: children_of(server))

    assert confined("open_descriptors") == [0, 1, 2, 3]

    (tmp_path / "go").touch()
    assert waiting.result() is True


def test_concurrent_callers_get_their_own_results(confined, new_sandbox, pool):
    sandbox = new_sandbox()

    assert list(pool.map(lambda n: confined("echo", value=n, sandbox=sandbox), range(64))) == list(range(64))


def test_outlives_the_thread_that_started_it(confined, new_sandbox):
    sandbox = new_sandbox()
    with ThreadPoolExecutor(1) as short_lived:
        server = short_lived.submit(confined, "parent", sandbox=sandbox).result()

    assert confined("parent", sandbox=sandbox) == server


def test_its_death_ends_its_children_and_the_next_call_restarts_it(confined, pool):
    server = confined("parent")
    call = pool.submit(confined, "sleep", seconds=40)
    [child] = eventually(lambda: children_of(server))

    os.kill(server, signal.SIGKILL)

    eventually(lambda: has_ended(child))
    assert call.exception().detail == "The fork server stopped during the call."
    assert confined("parent") != server


def test_a_killed_child_does_not_harm_it(confined, pool):
    server = confined("parent")
    call = pool.submit(confined, "sleep", seconds=40)
    [child] = eventually(lambda: children_of(server))

    os.kill(child, signal.SIGKILL)

    assert call.exception().detail == "Killed by signal 9.\n"
    assert confined("parent") == server


def test_closing_stops_everything(confined, sandbox, pool):
    server = confined("parent")
    call = pool.submit(confined, "sleep", seconds=40)
    [child] = eventually(lambda: children_of(server))

    sandbox.close()

    assert has_ended(server)
    assert has_ended(child)
    assert isinstance(call.exception(), SandboxCrashed)


def test_dies_with_a_worker_that_is_killed(pytestconfig):
    command = [sys.executable, "-c", WORKER]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE) as worker:
        server = int(worker.stdout.readline())
        [child] = eventually(lambda: children_of(server))
        worker.kill()

    eventually(lambda: has_ended(server) and has_ended(child))


def test_a_server_that_is_started_ahead_takes_the_first_call(confined, new_sandbox):
    sandbox, before = new_sandbox(), set(children_of(os.getpid()))

    sandbox.start()
    sandbox.start()

    assert set(children_of(os.getpid())) - before == {confined("parent", sandbox=sandbox)}


def test_a_failed_start_is_reported(confined, new_sandbox, capfd):
    with pytest.raises(SandboxUnavailable, match="could not be started"):
        confined("echo", value=1, sandbox=new_sandbox("no_such_module"))

    assert "No module named 'no_such_module'" in capfd.readouterr().err
