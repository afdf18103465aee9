"""The libraries' pools of threads, in a process that has imported them but not yet used them."""

import os
import sys


def size_thread_pools(threads: int) -> None:
    os.environ["POLARS_MAX_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(threads)
    # Recent versions of Polars read the environment on import, which was before the fork.
    polars = sys.modules.get("polars")
    if polars and hasattr(polars.Config, "reload_env_vars"):
        polars.Config.reload_env_vars()
