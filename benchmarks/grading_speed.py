"""Grading a full seed: speed beside the floor, memory, and growth with size.

    python -m benchmarks.grading_speed SEED [--trials 5] [--reference CSV] [--speed-only | --tenfold DIR]

The floor is the time that Polars takes just to parse the same files. SEED holds `data/`, a prepared data
directory, `submissions/<competition>.csv` and `submission.jsonl`. --tenfold is such a folder with ten times
the rows, for some of the competitions. --reference has the columns `competition` and `reference_score`.
"""

import argparse
import csv
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import repeat
from pathlib import Path

from grading.catalog import mle_bench_catalog
from grading.engine import prepare_labels
from grading.graders import grader_for
from grading.sandbox import Limits, Measurement, Sandbox, linux
from medalboard.bootstrap import start_django
from medalboard.hosting import DEFAULT_CONCURRENCY

Scores = dict[str, float | None]


def submissions(seed: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted((seed / "submissions").glob("*.csv"))}


def answers(seed: Path, competition: str) -> Path:
    return seed / "data" / mle_bench_catalog()[competition].answers_path


def time_floor(seed: Path) -> float:
    paths = [
        path for name, submission in submissions(seed).items() for path in (submission, answers(seed, name))
    ]
    command = [sys.executable, Path(__file__).with_name("parsing_floor.py"), *paths]
    return float(subprocess.check_output(command))


def run_to_the_last_process(command: list[str | Path]) -> list[resource.struct_rusage]:
    """Run a command, and return what it used and what each process used that outlived it."""
    linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)
    quiet, usages = subprocess.DEVNULL, []
    process = subprocess.Popen(command, stdout=quiet, stderr=quiet, process_group=0)
    with process, suppress(ChildProcessError):
        while True:
            _, status, usage = os.wait4(-process.pid, 0)
            assert status == 0
            usages.append(usage)
    return usages


def time_command(seed: Path, scratch: Path) -> tuple[float, Scores]:
    command = [sys.executable, "-m", "medalboard", "grade", "--submission", seed / "submission.jsonl"]
    started = time.perf_counter()
    command += ["--output-dir", scratch, "--data-dir", seed / "data"]
    usages = run_to_the_last_process(command)
    seconds = time.perf_counter() - started
    print(
        f"medalboard grade: {sum(one.ru_utime for one in usages):.1f} s of user and "
        f"{sum(one.ru_stime for one in usages):.1f} s of system time; "
        f"its largest process took {max(one.ru_maxrss for one in usages) * 1024 / 1e9:.2f} GB"
    )
    report = max(scratch.glob("*_grading_report.json"))
    results = json.loads(report.read_text())["competition_reports"]
    return seconds, {result["competition_id"]: result["score"] for result in results}


def unpack_on_server(seed: Path, scratch: Path) -> None:
    """Start Django on a new site that has the seed's labels, and its submissions as the only run."""
    os.environ["MEDALBOARD_HOME"] = str(scratch / "home")
    start_django()
    from grading.manifest import Manifest
    from server.accounts.services import ensure_user
    from server.worker import runner
    from server.workflow.intake import receive_bundle
    from testbed.jobs import claim, work

    importing = [sys.executable, "-m", "medalboard", "manage", "import_labels", seed / "data"]
    subprocess.run(importing, check=True, capture_output=True)
    with zipfile.ZipFile(scratch / "seed.zip", "w") as bundle:
        for competition, path in submissions(seed).items():
            bundle.write(path, f"seed-0/{competition}/submission.csv")
    receive_bundle(scratch / "seed.zip", name="seed.zip", manifest=Manifest(), user=ensure_user("team"))
    runner.perform(claim())
    work()
    os.sync()


def time_server() -> tuple[float, Scores]:
    """From unpacked files to stored grades, with as many jobs at once as a worker has.

    As on a running site, the worker is online and its sandbox has loaded the libraries.
    """
    from django.db import transaction

    from server.runs.models import Run
    from server.workflow.grade import resume_grading
    from server.workflow.lifecycle import lock
    from testbed.jobs import come_online, drain

    with transaction.atomic():
        run = lock(Run.objects.get())
        resume_grading(run, run.attempts.all(), reason="Another trial.")
    workers = [come_online("grading") for _ in range(DEFAULT_CONCURRENCY)]
    started = time.perf_counter()
    with ThreadPoolExecutor(len(workers)) as pool:
        list(pool.map(drain, workers, repeat("grading")))
    seconds = time.perf_counter() - started
    for worker in workers:
        worker.sign_off()
    return seconds, dict(run.attempts.values_list("competition", "grade__score"))


def compare_speeds(seed: Path, scratch: Path, trials: int, reference: Scores | None) -> None:
    """Print the medians of trials in which the floor, the command and the server take turns."""
    unpack_on_server(seed, scratch)  # Which also fills the page cache.
    times: dict[str, list[float]] = {"The floor": [], "medalboard grade": [], "The server": []}
    for _ in range(trials):
        times["The floor"].append(time_floor(seed))
        results = {"medalboard grade": time_command(seed, scratch), "The server": time_server()}
        for name, (seconds, scores) in results.items():
            times[name].append(seconds)
            if reference and (wrong := [one for one in reference if scores.get(one) != reference[one]]):
                sys.exit(f"{name} differs from the reference on {', '.join(wrong)}.")
    floor = statistics.median(times["The floor"])
    for name, seconds in times.items():
        median, spread = statistics.median(seconds), f"{min(seconds):.1f} to {max(seconds):.1f}"
        print(f"{name}: {median:.1f} s ({spread}), {median / floor:.2f} × the floor")
    if reference:
        print(f"All {len(reference)} scores equal the reference's, in every trial.", flush=True)


class Bench:
    """Single calls of the real sandbox."""

    def __init__(self, scratch: Path) -> None:
        self.sandbox, self.scratch = Sandbox(preload=["grading.engine"]), scratch

    def prepare(self, seed: Path, competition: str) -> None:
        prepare_labels(grader_for(competition), answers(seed, competition), self.scratch / "labels")

    def grade(self, competition: str, submission: Path) -> Measurement:
        labels = self.scratch / "labels"
        arguments = {"competition": competition, "declaration": None}
        return self.sandbox.measure(
            "grading.engine:grade_files",
            arguments | {"submission": str(submission), "labels": str(labels)},
            readable=[submission, labels],
            limits=Limits(),
        )

    def best_seconds(self, seed: Path, competition: str) -> float:
        self.prepare(seed, competition)
        times = []
        for _ in range(3):
            started = time.perf_counter()
            assert self.grade(competition, submissions(seed)[competition]).result["outcome"] == "scored"
            times.append(time.perf_counter() - started)
        return min(times)

    def peaks(self, seed: Path) -> list[tuple[int, str, bool]]:
        """Each competition's peak in bytes, in order or shuffled, and whether shuffling kept the score."""
        peaks = []
        for competition, submission in submissions(seed).items():
            self.prepare(seed, competition)
            plain, shuffled = (
                self.grade(competition, path) for path in (submission, self.shuffle(submission))
            )
            peak = max(plain.peak_memory_bytes, shuffled.peak_memory_bytes)
            peaks.append((peak, competition, plain.result == shuffled.result))
        return sorted(peaks, reverse=True)

    def shuffle(self, submission: Path) -> Path:
        content = submission.read_bytes()
        header, *rows = content.removesuffix(b"\n").split(b"\n")
        if b'"' in content:
            rows = list(rejoined(rows))
        random.Random(0).shuffle(rows)
        (self.scratch / "shuffled").write_bytes(b"\n".join([header, *rows, b""]))
        return self.scratch / "shuffled"


def rejoined(lines: list[bytes]) -> Iterator[bytes]:
    """A quoted cell may hold line breaks."""
    pending: list[bytes] = []
    quotes = 0
    for line in lines:
        pending.append(line)
        quotes += line.count(b'"')
        if quotes % 2 == 0:
            yield b"\n".join(pending)
            pending = []


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("seed", type=Path)
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--tenfold", type=Path)
    parser.add_argument("--reference", type=Path)
    parser.add_argument("--speed-only", action="store_true")
    options = parser.parse_args()
    reference: Scores | None = None
    if options.reference:
        with options.reference.open() as rows:
            reference = {row["competition"]: float(row["reference_score"]) for row in csv.DictReader(rows)}

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        compare_speeds(options.seed, scratch, options.trials, reference)
        if options.speed_only:
            return
        bench = Bench(scratch)
        peaks = bench.peaks(options.seed)
        print("Highest peaks:", ", ".join(f"{name} {peak / 1e9:.2f} GB" for peak, name, _same in peaks[:3]))
        changed = [name for _peak, name, same in peaks if not same]
        print("Changed by shuffling, as repeated ids are paired in order:", changed or "none", flush=True)
        for competition in submissions(options.tenfold) if options.tenfold else ():
            small, large = (bench.best_seconds(seed, competition) for seed in (options.seed, options.tenfold))
            print(f"{competition}: {small:.2f} s, and {large / small:.1f} times that on ten times the rows")


if __name__ == "__main__":
    main()
