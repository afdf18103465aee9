"""The leaderboard with many published runs, beside /healthz on the same server.

    python -m benchmarks.board_speed [--runs 1000] [--home DIR]

Publishing the runs takes minutes, so --home names a folder in which to keep them for the next time.
"""

import argparse
import http.client
import os
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

from cli.bootstrap import start_django
from grading.catalog import mle_bench_catalog
from tests.support.live import Installation

ROUTES = {
    "/healthz": "Baseline",
    "/": "Leaderboard page",
    "/api/v1/leaderboards/mle-bench/": "Leaderboard API",
}
CONNECTIONS = 4
SECONDS = 5
TRIALS = 5


def random_results(chance: random.Random, skill: float) -> dict[str, list[str]]:
    def result() -> str:
        return chance.choice(["gold", "silver", "bronze"]) if chance.random() < skill else "none"

    return {entry.id: [result() for _ in range(3)] for entry in mle_bench_catalog().values() if entry.splits}


def populate(runs: int) -> None:
    from django.db import transaction

    from server.operations.schema import migrate
    from server.runs.models import Run
    from tests.support.factories import UserFactory, published_run

    migrate()
    UserFactory.reset_sequence(time.time_ns())
    chance = random.Random(0)
    for number in range(Run.objects.filter(state="published").count(), runs):
        with transaction.atomic():
            published_run(
                random_results(chance, chance.uniform(0, 0.7)), manifest={"agent": f"Agent {number}"}
            )


def get(connection: http.client.HTTPConnection, route: str) -> bytes:
    connection.request("GET", route)
    response = connection.getresponse()
    assert response.status == 200, route
    return response.read()


def requests_per_second(address: str, route: str) -> float:
    def read_until(deadline: float) -> int:
        connection, count = http.client.HTTPConnection(address), 0
        while time.perf_counter() < deadline:
            get(connection, route)
            count += 1
        return count

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        sum(pool.map(read_until, [time.perf_counter() + 3] * CONNECTIONS))  # Warms every process.
        return sum(pool.map(read_until, [time.perf_counter() + SECONDS] * CONNECTIONS)) / SECONDS


def after_a_change(address: str, route: str) -> tuple[float, int]:
    """The slowest first request after a publication, and how many answers were stale then or on rejection."""
    from server.runs.services.reviews import review_run
    from tests.support.factories import UserFactory, published_run

    def stale_answers(name: str, *, listed: bool) -> int:
        answers = (get(http.client.HTTPConnection(address), route) for _ in range(10))
        return sum((name.encode() in answer) != listed for answer in answers)

    slowest, stale = 0.0, 0
    for _ in range(TRIALS):
        name = f"Newcomer {time.time_ns()}"
        run = published_run(random_results(random.Random(0), skill=1), manifest={"agent": name})
        started = time.perf_counter()
        stale += name.encode() not in get(http.client.HTTPConnection(address), route)
        slowest = max(slowest, time.perf_counter() - started)
        stale += stale_answers(name, listed=True)
        review_run(run, reviewer=UserFactory(is_staff=True), decision="reject", reason="A benchmark.")
        stale += stale_answers(name, listed=False)
    return slowest, stale


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--populate-only", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Installation(options.home or Path(scratch)) as site:
        os.environ["MEDALBOARD_HOME"] = str(site.home)
        start_django()
        from django.conf import settings

        settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # For made-up users.
        populate(options.runs)
        if options.populate_only:
            return
        address = urlsplit(site.serve().url).netloc
        print("| Route | Requests a second | Of the baseline | Slowest after a publication | Stale answers |")
        print("|---|---|---|---|---|")
        rates = {route: requests_per_second(address, route) for route in ROUTES}
        for route, rate in rates.items():
            slowest, stale = after_a_change(address, route) if route != "/healthz" else (None, "")
            first = f"{slowest:.2f} s" if slowest else ""
            print(f"| {ROUTES[route]} | {rate:.0f} | {rate / rates['/healthz']:.2f} | {first} | {stale} |")


if __name__ == "__main__":
    main()
