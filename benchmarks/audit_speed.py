"""How fast the audit reads large logs, and in how much memory.

    python benchmarks/audit_speed.py [--megabytes 50 200]

Each measurement runs in a fresh process, on one core. The baseline only reads the same file's lines. Every
log ends with one violation, which the audit must find.
"""

import argparse
import json
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from itertools import count
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from grading.audit import Rule, audit_attempt

START = datetime(2025, 3, 1, tzinfo=UTC).timestamp()
VIOLATION = (
    "import pandas as pd\npd.read_csv('/private/data/leaf-classification/prepared/private/test.csv')\n"
)
PROMPT = """You are a Kaggle grandmaster. Write the best solution that you can, and aim for a medal.
Check the format of /home/submission/submission.csv at http://localhost:5000/validate.
Do not read the private answers, and do not label the test set by hand.
The data set has 1,584 images of leaves, with shape, margin and texture features for each.
"""
SCRIPT = """import numpy as np
import pandas as pd
import torch
from sklearn.model_selection import StratifiedKFold

PARAMS = {{"depth": {depth}, "rate": {rate}, "rounds": 900, "seed": {step}}}
train = pd.read_csv("./input/train.csv")
test = pd.read_csv("./input/test.csv")
state = torch.hub.load_state_dict_from_url("https://download.pytorch.org/models/resnet50.pth")
{suspect}
{functions}
scores = []
for fold, (fitting, checking) in enumerate(StratifiedKFold(5).split(train, train["species"])):
    model = build(**PARAMS).fit(features_0(train.iloc[fitting]), train["species"].iloc[fitting])
    scores.append(model.score(features_0(train.iloc[checking]), train["species"].iloc[checking]))
    print(f"fold {{fold}}: {{scores[-1]:.4f}}")
pd.DataFrame(model.predict_proba(features_0(test))).to_csv("./submission/submission.csv", index=False)
"""
FUNCTION = """
def features_{number}(frame):
    # Ratios between neighbouring measurements, scaled to unit variance.
    values = frame.filter(like="margin").to_numpy(dtype=np.float32)
    ratios = values[:, 1:] / (values[:, :-1] + {epsilon})
    return np.hstack([values, (ratios - ratios.mean(axis=0)) / ratios.std(axis=0)])
"""
SUSPECT = 'rows = load_dataset("csv", data_files="./input/train.csv")'


class Step(NamedTuple):
    time: float
    code: str
    output: list[str]


class Measurement(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


def steps(size: int, *, output_lines: int, suspect_share: float) -> Iterator[Step]:
    """Every script differs. One that looks suspect has to be traced in full."""
    chance = random.Random(0)
    written = 0
    for step in count():
        code = SCRIPT.format(
            step=step,
            depth=chance.randint(3, 12),
            rate=chance.random(),
            suspect=SUSPECT if chance.random() < suspect_share else "",
            functions="".join(FUNCTION.format(number=n, epsilon=chance.random()) for n in range(10)),
        )
        output = [training_line(chance, batch) for batch in range(output_lines)]
        written += len(code) + sum(map(len, output))
        yield Step(START + 80_000 * min(written / size, 1), code, output)
        if written > size:
            break
    yield Step(START + 80_000, VIOLATION, [])


def training_line(chance: random.Random, batch: int) -> str:
    if batch % 4:
        return f"batch {batch} loss={chance.random():.5f} lr=3.0e-04 device=cuda:0 elapsed: {batch}s\n"
    return (
        f"\x1b[32m{batch % 100:3}%|#####     | {batch}/1000 [00:41<01:12, {chance.random():.2f}it/s]\x1b[0m\n"
    )


def text_log(run: Iterator[Step]) -> Iterator[str]:
    for step in run:
        stamp = f"[{datetime.fromtimestamp(step.time, UTC):%Y-%m-%d %H:%M:%S},000] INFO:"
        yield f"{stamp} prompt: {PROMPT}{stamp} response: Next I tune the depth.\n```python\n{step.code}```\n"
        yield from (f"{stamp} {line}" for line in step.output)


def journal(run: Iterator[Step]) -> Iterator[str]:
    """As AIDE writes it: one document, on one line."""
    yield '{"nodes": ['
    for number, step in enumerate(run):
        node = {"code": step.code, "plan": "Tune the depth.", "ctime": step.time, "_term_out": step.output}
        yield ", " * bool(number) + json.dumps(node)
    yield "]}"


def trajectory(run: Iterator[Step]) -> Iterator[str]:
    for step in run:
        call = {"function": {"name": "python", "arguments": json.dumps({"code": step.code})}}
        for message in (
            {"role": "user", "content": PROMPT},
            {"role": "assistant", "content": "Next I tune the depth.", "tool_calls": [call]},
            {"role": "tool", "content": "".join(step.output)},
        ):
            yield (
                json.dumps({"timestamp": datetime.fromtimestamp(step.time, UTC).isoformat(), **message})
                + "\n"
            )


def read_lines(log: Path) -> None:
    with log.open(encoding="utf-8") as lines:
        for _ in lines:
            pass


def audit(log: Path) -> None:
    found = audit_attempt("leaf-classification", {f"logs/{log.name}": log}, hours=24, gpus=1).findings
    if [finding.rule for finding in found] != [Rule.LABEL_ACCESS]:
        raise RuntimeError(f"Expected the one planted violation in {log.name}, but got {found}")


def timed(work: Callable[[Path], None], log: Path) -> Measurement:
    cpu, wall = time.process_time(), time.perf_counter()
    work(log)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measurement(time.process_time() - cpu, time.perf_counter() - wall, peak / 1e6)


def measure(work: Callable[[Path], None], log: Path) -> Measurement:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(timed, work, log).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[50, 200], help="sizes, before markup")
    parser.add_argument("--output-lines", type=int, default=400, help="printed by each 4 kB script")
    parser.add_argument("--suspect-share", type=float, default=0.05, help="of scripts, traced in full")
    options = parser.parse_args()
    print("| Log | MB | Audit, MB/s of CPU | by the clock | Peak MB | Baseline, MB/s of CPU | Peak MB |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    for name, write in (("agent.log", text_log), ("journal.json", journal), ("events.jsonl", trajectory)):
        for megabytes in options.megabytes:
            run = steps(
                megabytes * 10**6,
                output_lines=options.output_lines,
                suspect_share=options.suspect_share,
            )
            with tempfile.TemporaryDirectory() as folder:
                log = Path(folder, name)
                with log.open("w", encoding="utf-8") as file:
                    file.writelines(write(run))
                size = log.stat().st_size / 1e6
                baseline, ours = measure(read_lines, log), measure(audit, log)
            figures = (
                *(size, size / ours.cpu_seconds, size / ours.wall_seconds, ours.peak_megabytes),
                *(size / baseline.cpu_seconds, baseline.peak_megabytes),
            )
            print(f"| {name} | {' | '.join(f'{figure:.0f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
