"""50 readers going round a site with 1,000 published runs, beside /healthz on the same server.

    python -m benchmarks.readers [--homes DIR]

Publishing the runs takes minutes, so --homes names a folder in which to keep them for the next time.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.community import exports, open_site, pages, random_results
from testbed.live import Installation

RUNS = 1000
READERS = 50
RUNS_VISITED = 10
TRIALS = 9
SECONDS = 3
Headers = dict[str, str]


def read(host: str, addresses: list[str], readers: list[Headers], *, rounds: int = 0) -> Counter[int]:
    """Count the answers' statuses, for some rounds or else for `SECONDS`. Nobody sends an ETag back."""
    deadline = time.perf_counter() + SECONDS

    def go_round(number: int) -> Counter[int]:
        connection, statuses = HTTPConnection(host), Counter[int]()
        for address in cycle(random.Random(number).sample(addresses, len(addresses))):
            if statuses.total() == rounds * len(addresses) if rounds else time.perf_counter() > deadline:
                break
            connection.request("GET", address, headers=readers[number])
            response = connection.getresponse()
            response.read()
            statuses[response.status] += 1
        connection.close()
        return statuses

    with ThreadPoolExecutor(len(readers)) as pool:
        return sum(pool.map(go_round, range(len(readers))), Counter())


def signed_in() -> Headers:
    from django.test import Client

    from testbed.factories import UserFactory

    client = Client()
    client.force_login(UserFactory())
    client.get("/", SERVER_NAME="localhost")  # For the CSRF cookie.
    return {"Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())}


def stale_answers(host: str) -> int:
    """Publish a run and reject it, and count the boards that were out of date after either."""
    from server.workflow.review import review_run
    from testbed.factories import UserFactory, published_run

    def shows(name: str) -> bool:
        connection = HTTPConnection(host)
        connection.request("GET", "/")
        return name.encode() in connection.getresponse().read()

    name = f"Newcomer {time.time_ns()}"
    run = published_run(random_results(random.Random(0), skill=1), manifest={"agent": name})
    stale = sum(not shows(name) for _ in range(20))
    review_run(run, reviewer=UserFactory(is_staff=True), decision="reject", reason="A benchmark.")
    return stale + sum(shows(name) for _ in range(20))


def compare_readers(host: str, tour: list[str]) -> None:
    """Print the medians of trials in which the kinds of reader take turns."""
    kinds = {
        "Of `/healthz`": (["/healthz"], [{}] * READERS),
        "Anonymous": (tour, [{}] * READERS),
        "Signed in": (tour, [signed_in()] * READERS),
    }
    cold = {name: read(host, *kind, rounds=1) for name, kind in kinds.items()}
    trials = [{name: read(host, *kind) for name, kind in kinds.items()} for _ in range(TRIALS)]
    print("| Readers | Requests a second | Of `/healthz` | Errors, cold or warm |\n|---|---:|---:|---:|")
    baseline = None
    for name in kinds:
        rate = statistics.median(trial[name].total() for trial in trials) / SECONDS
        baseline = baseline or rate
        statuses = sum((trial[name] for trial in trials), cold[name])
        print(f"| {name} | {rate:,.0f} | {rate / baseline:.2f} | {statuses.total() - statuses[200]} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--homes", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = (options.homes or Path(scratch)) / f"{RUNS}x3"
        first, *runs = open_site(home, RUNS)[: RUNS_VISITED + 1]
        tour = [address for run in runs for address in (pages(run, first) | exports(run)).values()]
        with Installation(home) as site:
            host = urlsplit(site.serve().url).netloc
            compare_readers(host, tour)
            print(f"Stale boards after a publication and a rejection: {stale_answers(host)}")


if __name__ == "__main__":
    main()
