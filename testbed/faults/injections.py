"""The faults. Each strikes only a process that the harness started, and returns when the fault is over."""

import random
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import psutil
import psycopg
from celery import Celery

from testbed.cluster import Cluster
from testbed.faults.disk import SmallDisk
from testbed.faults.teams import Team
from testbed.live import wait_for

WORKERS = ("worker-1", "worker-2", "worker-3")
DEFAULT_LEASE_SECONDS = 30

_PATIENCE_SECONDS = 300
_BEING_GRADED = "SELECT run_id::text FROM jobs_job WHERE status = 'running' AND kind = 'grade'"
_LATEST_SENT = "SELECT id, kind, worker FROM jobs_job WHERE worker != '' ORDER BY id DESC LIMIT %s"

Fault = Callable[["Saboteur", random.Random], None]
FAULTS: dict[str, tuple[Fault, int]] = {}
"""By name, with how often each comes in a round."""


def fault(name: str, times: int = 1) -> Callable[[Fault], Fault]:
    def register(function: Fault) -> Fault:
        FAULTS[name] = function, times
        return function

    return register


class Saboteur:
    def __init__(self, cluster: Cluster, team: Team, disk: SmallDisk, lease_seconds: int) -> None:
        self.cluster, self.team, self.disk, self.lease_seconds = cluster, team, disk, lease_seconds
        self.upload_seconds_without_redis: list[float] = []
        self.crashes: list[tuple[str, str]] = []
        """Each service that ended by itself, with its exit status and the end of its log."""
        self._locks = {
            name: threading.Lock() for name in (*cluster.services, "postgres", "redis", "s3", "disk")
        }

    @fault("Kill a worker", times=3)
    def kill_worker(self, chance: random.Random) -> None:
        self._kill(chance.choice(WORKERS), chance)

    @fault("Kill the web server", times=2)
    def kill_web(self, chance: random.Random) -> None:
        self._kill("web", chance)

    @fault("Kill the scheduler")
    def kill_scheduler(self, chance: random.Random) -> None:
        self._kill("scheduler", chance)

    @fault("Kill a sandbox child", times=3)
    def kill_sandbox_child(self, chance: random.Random) -> None:
        wait_for(lambda: self._kill_descendant(depth=2), "a sandbox child", _PATIENCE_SECONDS)

    @fault("Kill a fork server")
    def kill_fork_server(self, chance: random.Random) -> None:
        wait_for(lambda: self._kill_descendant(depth=1), "a fork server", _PATIENCE_SECONDS)

    @fault("Pause a worker past its lease")
    def pause_worker(self, chance: random.Random) -> None:
        name = chance.choice(WORKERS)
        with self._alone(name):
            process = self.cluster.services[name].process
            process.send_signal(signal.SIGSTOP)
            self._linger(chance, 36, 40)
            process.send_signal(signal.SIGCONT)

    @fault("Flush Redis")
    def flush_redis(self, chance: random.Random) -> None:
        with self._alone("redis"), self.cluster.redis.connect() as client:
            client.flushall()

    @fault("Restart Redis")
    def restart_redis(self, chance: random.Random) -> None:
        with self._alone("redis"):
            self.cluster.redis.stop()
            with self._alone("disk", "postgres", "s3", "web"):  # So that only Redis can be to blame.
                wait_for(self._is_web_ready, "the site without Redis", _PATIENCE_SECONDS)
                self.cluster.get("/").raise_for_status()
                self.upload_seconds_without_redis.append(self.team.upload_once())
            self._linger(chance, 1, 8)
            self.cluster.redis.start()

    @fault("Crash and restart PostgreSQL")
    def restart_postgres(self, chance: random.Random) -> None:
        with self._alone("postgres"):
            self.cluster.postgres.stop()
            self._linger(chance, 0, 6)
            self.cluster.postgres.start()

    @fault("Kill and restart storage")
    def restart_storage(self, chance: random.Random) -> None:
        with self._alone("s3"):
            self.cluster.s3.stop()
            self._linger(chance, 1, 5)
            self.cluster.s3.start()

    @fault("Freeze storage")
    def freeze_storage(self, chance: random.Random) -> None:
        with self._alone("s3"):
            self.cluster.s3.process.send_signal(signal.SIGSTOP)
            self._linger(chance, 2, 10)
            self.cluster.s3.process.send_signal(signal.SIGCONT)

    @fault("Fill the scratch disk")
    def fill_disk(self, chance: random.Random) -> None:
        with self._alone("disk"), self.disk.full():
            self._linger(chance, 3, 8)

    @fault("Deliver tasks twice")
    def deliver_twice(self, chance: random.Random) -> None:
        """Send the latest jobs' tasks again, whether those jobs are on their way, running or done."""
        with (
            self._alone("redis", "postgres"),  # In the order of `restart_redis`, or the two could deadlock.
            Celery(broker=self.cluster.redis.url, set_as_current=False) as app,
        ):
            for job_id, kind, worker in self.cluster.rows(_LATEST_SENT, chance.randint(5, 20)) * 2:
                app.send_task(f"medalboard.{kind}", args=[job_id], queue=worker)

    @fault("Withdraw a run in mid-grade", times=2)
    def withdraw(self, chance: random.Random) -> None:
        def run_being_graded() -> str | None:
            with suppress(psycopg.OperationalError):
                runs = {run_id for (run_id,) in self.cluster.rows(_BEING_GRADED)} - self.team.withdrawn
                return min(runs.intersection(list(self.team.acknowledged)), default=None)

        self.team.withdraw(wait_for(run_being_graded, "a run in mid-grade", _PATIENCE_SECONDS))

    def supervise(self) -> None:
        """Start again what has ended by itself, as a container's restart policy does."""
        for name in self.cluster.services:
            if self._locks[name].acquire(blocking=False):
                self._restart_if_ended(name)
                self._locks[name].release()

    def _is_web_ready(self) -> bool:
        self._restart_if_ended("web")
        return self.cluster.is_ready()

    def _restart_if_ended(self, name: str) -> None:
        service = self.cluster.services[name]
        if service.process.poll() is not None:
            last_words = service.log.read_text(errors="replace")[-3000:]
            self.crashes.append((name, f"Its status was {service.process.returncode}.\n{last_words}"))
            service.start()

    def _kill(self, name: str, chance: random.Random) -> None:
        with self._alone(name):
            self.cluster.services[name].kill()
            self._linger(chance, 0, 3)
            self.cluster.services[name].start()

    def _kill_descendant(self, depth: int) -> bool:
        for name in WORKERS:
            with suppress(psutil.NoSuchProcess):
                found = [psutil.Process(self.cluster.services[name].process.pid)]
                for _ in range(depth):
                    found = [child for process in found for child in process.children()]
                if found and found[0].status() != psutil.STATUS_ZOMBIE:
                    found[0].kill()
                    return True
        return False

    def _linger(self, chance: random.Random, least: float, most: float) -> None:
        """Seconds under the default lease. A shorter lease shortens every fault with it."""
        time.sleep(chance.uniform(least, most) * self.lease_seconds / DEFAULT_LEASE_SECONDS)

    @contextmanager
    def _alone(self, *targets: str) -> Iterator[None]:
        with ExitStack() as locks:
            for target in targets:
                locks.enter_context(self._locks[target])
            yield
