"""What a public page costs when nothing about it is cached, as a site or a run grows tenfold.

    python -m benchmarks.cold_pages [--homes DIR]

Publishing the runs takes minutes, so --homes names a folder in which to keep them for the next time.
"""

import argparse
import gc
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.community import exports, open_site, pages

if TYPE_CHECKING:
    from django.test import Client

TRIALS = 9
SITES = ((100, 3), (1000, 3), (100, 30))


def start_site(home: Path, runs: int, seeds: int) -> dict[str, str]:
    """Start Django on a site in this process, and return the addresses to measure by their names."""
    run, other, *_rest = open_site(home, runs, seeds)
    cold_cost("/")  # Imports the views.
    gc.freeze()  # As the server does.
    return pages(run, other) | exports(run)


@cache
def reader() -> "Client":
    """One for all requests, since each new client loads the middleware again, and a server does not."""
    from django.test import Client

    return Client(SERVER_NAME="localhost")


def cold_cost(address: str) -> float:
    """Measure a request's seconds of CPU, just after a change that expires every cache."""
    from server.catalog.services import mark_changed

    mark_changed()
    started = time.process_time()
    assert reader().get(address).status_code == 200
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--homes", type=Path)
    options = parser.parse_args()
    with ExitStack() as stack:
        homes = options.homes or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # Django starts once in a process, so each site gets its own.
        processes = [stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for _ in SITES]
        sites = {
            process: process.submit(start_site, homes / f"{runs}x{seeds}", runs, seeds).result()
            for process, (runs, seeds) in zip(processes, SITES, strict=True)
        }
        print("| Cold | 100 runs of 3 seeds | 1,000 runs | 30 seeds |\n|---|---:|---:|---:|")
        for name in sites[processes[0]]:
            # The sites take turns, since a shared machine's speed comes and goes.
            trials = [
                [process.submit(cold_cost, addresses[name]).result() for process, addresses in sites.items()]
                for _ in range(TRIALS)
            ]
            base, *larger = map(statistics.median, zip(*trials, strict=True))
            print(f"| {name} | {1000 * base:.0f} ms |", *(f"{seconds / base:.1f} × |" for seconds in larger))


if __name__ == "__main__":
    main()
