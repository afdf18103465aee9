"""Loads files as the reference grader does before it scores. It needs only pandas, in any version."""

import json
import sys
import time
from pathlib import Path

import pandas as pd

started = time.perf_counter()
for path in map(Path, sys.argv[1:]):
    if path.suffix == ".jsonl":
        with path.open() as lines:
            rows = [json.loads(line) for line in lines]
    else:
        pd.read_csv(path, float_precision="round_trip")
print(time.perf_counter() - started, pd.__version__)
