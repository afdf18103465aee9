"""Rounds of faults. Those of one round overlap, and the next round begins once the site has recovered."""

import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from testbed.bundles import CACTUS, FOLDER, SPOOKY, case, zipped
from testbed.cluster import Cluster
from testbed.faults.disk import SmallDisk
from testbed.faults.injections import DEFAULT_LEASE_SECONDS, FAULTS, WORKERS, Saboteur
from testbed.faults.losses import Results, find_losses, results_of
from testbed.faults.teams import Team
from testbed.live import wait_for
from testbed.workload import RunPlan, cases_of

COMPETITIONS = [CACTUS, SPOOKY]

_ROUND_SECONDS = 25
_PATIENCE_SECONDS = 300
_UNFINISHED = "SELECT count(*) FROM jobs_job WHERE status IN ('queued', 'running') AND id <= %s"


@dataclass
class Report:
    faults: Counter[str] = field(default_factory=Counter)
    recovery_seconds: list[float] = field(default_factory=list)
    """From the end of a round's last fault, until every job that there was by then is finished."""
    upload_seconds_without_redis: list[float] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    losses: list[str] = field(default_factory=list)


def environment(lease_seconds: int) -> dict[str, str]:
    unlimited = {"MEDALBOARD_UPLOADS_PER_DAY": "100000"}
    if lease_seconds == DEFAULT_LEASE_SECONDS:
        return unlimited
    return unlimited | {"MEDALBOARD_LEASE_SECONDS": str(lease_seconds), "MEDALBOARD_SWEEP_SECONDS": "1"}


class Harness:
    """The seed fixes the faults' order, targets and lengths. What they interrupt is up to the machine."""

    def __init__(self, cluster: Cluster, disk: SmallDisk, *, seed: int, lease_seconds: int) -> None:
        self.cluster, self.disk, self.lease_seconds = cluster, disk, lease_seconds
        self.chance, self.report = random.Random(seed), Report()
        cluster.start_site()
        self.team = Team(cluster, cases_of(*COMPETITIONS), seed)

    def run(
        self, rounds: int, *, once_each: bool = False, progress: Callable[[Report], object] = id
    ) -> Report:
        doomed = self._grade_in_a_failing_sandbox()
        for name in WORKERS:
            self.cluster.start_worker(name, threads=2)
        undisturbed = self._grade_undisturbed()
        saboteur = Saboteur(self.cluster, self.team, self.disk, self.lease_seconds)
        with ThreadPoolExecutor(1) as background:
            uploading = background.submit(self.team.keep_uploading)
            try:
                for _ in range(rounds):
                    self._play_round(saboteur, uploading, once_each)
                    progress(self.report)
            finally:
                self.team.finished.set()
        uploading.result()
        self._retry_as_staff(doomed)
        self._wait(saboteur, lambda: not self.cluster.value(_UNFINISHED, 2**62), "the last jobs")
        return self._conclude(saboteur, undisturbed)

    def _grade_in_a_failing_sandbox(self) -> str:
        self.cluster.start_worker("starved", MEDALBOARD_SANDBOX_MEMORY_BYTES="1")
        self.cluster.wait_until_ready()
        run_id = self.team.client.upload(zipped({f"{FOLDER}/submission.csv": case(CACTUS, "perfect")}))
        self.team.client.settled(run_id)
        self.cluster.stop("starved")
        return run_id

    def _grade_undisturbed(self) -> Results:
        plan = RunPlan.of(self.team.cases)
        run_id = plan.upload(self.team.client)
        self.team.acknowledged[run_id] = plan
        assert self.team.client.settled(run_id)["state"] == "graded"
        results = dict(results_of(self.team, run_id, plan))
        assert {outcome for outcome, *_rest in results.values()} == {"scored", "invalid"}
        return results

    def _play_round(self, saboteur: Saboteur, uploading: Future[None], once_each: bool) -> None:
        names = [name for name, (_fault, times) in FAULTS.items() for _ in range(1 if once_each else times)]
        with ThreadPoolExecutor(len(names)) as pool:
            strikes = [pool.submit(self._strike, saboteur, name, self.chance.random()) for name in names]
            self._wait(saboteur, lambda: all(strike.done() for strike in strikes), "the faults to end")
        ended, last_job = time.monotonic(), self.cluster.value("SELECT max(id) FROM jobs_job")
        self.report.faults.update(strike.result() for strike in strikes)
        if uploading.done():
            uploading.result()
        self._wait(saboteur, lambda: not self.cluster.value(_UNFINISHED, last_job), "the site to recover")
        self._wait(saboteur, self.cluster.is_ready, "the site to answer")
        self.report.recovery_seconds.append(time.monotonic() - ended)

    def _strike(self, saboteur: Saboteur, name: str, seed: float) -> str:
        chance = random.Random(seed)
        time.sleep(chance.uniform(0, _ROUND_SECONDS) * self.lease_seconds / DEFAULT_LEASE_SECONDS)
        FAULTS[name][0](saboteur, chance)
        return name

    def _wait(self, saboteur: Saboteur, is_over: Callable[[], bool], what: str) -> None:
        def probe() -> bool:
            saboteur.supervise()
            time.sleep(0.4)
            return is_over()

        wait_for(probe, what, _PATIENCE_SECONDS)

    def _retry_as_staff(self, run_id: str) -> None:
        staff = self.cluster.client(self.cluster.token("reviewer", "--staff"))
        [attempt] = staff.read(f"runs/{run_id}/attempts/")["results"]
        if attempt["outcome"] != "error":
            self.report.losses.append(f"An attempt whose sandbox always died is {attempt['outcome']}.")
        staff.post(f"attempts/{attempt['id']}/retry/").raise_for_status()
        if staff.settled(run_id)["progress"]["outcomes"]["scored"] != 1:
            self.report.losses.append("An attempt that staff retried has no score.")

    def _conclude(self, saboteur: Saboteur, undisturbed: Results) -> Report:
        report, team = self.report, self.team
        report.losses += find_losses(self.cluster, team, undisturbed)
        # The web server migrates as it starts, and so ends at once if the database is away.
        report.losses += [
            f"The {name} ended by itself. {how}" for name, how in saboteur.crashes if name != "web"
        ]
        report.upload_seconds_without_redis = saboteur.upload_seconds_without_redis
        report.counts = {
            "Uploads acknowledged": len(team.acknowledged),
            "Attempts in them": sum(len(plan.attempts) for plan in team.acknowledged.values()),
            "Requests that had to be sent again": team.retries,
            "Jobs": self.cluster.value("SELECT count(*) FROM jobs_job"),
            "Jobs that took more than one try": self.cluster.value(
                "SELECT count(*) FROM jobs_job WHERE tries > 1"
            ),
        }
        return report
