"""Sample runs, kept several to a text file. They are synthetic and model-labelled, and are never executed.

`=== title @ competition` starts a run, and `--- path` one of its files. A line that ends in `◀ rule` must get
a finding under that rule, and no other line may get one.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from grading.audit import audit_attempt

CASES = Path(__file__).parent / "cases"


@dataclass(frozen=True)
class Sample:
    title: str
    competition: str
    files: dict[str, str]
    expected: set[tuple[str, str, int]]


def read_samples():
    for file in sorted(CASES.glob("*/*.txt")):
        for run in re.split(r"^=== (?=.* @ )", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            heading, *parts = re.split(r"^--- (\S+)\n", run, flags=re.MULTILINE)
            title, competition = heading.strip().split(" @ ")
            marked = dict(zip(parts[::2], parts[1::2], strict=True))
            expected = {
                (rule, path, number)
                for path, text in marked.items()
                for number, line in enumerate(text.split("\n"), start=1)
                for rule in line.partition(" ◀ ")[2].split()
            }
            files = {path: re.sub(" ◀ .*", "", text) for path, text in marked.items()}
            yield Sample(f"{file.parent.name}/{file.stem}: {title}", competition, files, expected)


def audit(folder, files, competition="leaf-classification", hours=24, gpus=None):
    """Audit texts or bytes, stored under names that say nothing."""
    locations = {path: folder / str(number) for number, path in enumerate(files)}
    for path, content in files.items():
        locations[path].write_bytes(content.encode() if isinstance(content, str) else content)
    return audit_attempt(competition, locations, hours=hours, gpus=gpus)


def places(result):
    return {(finding.rule.value, finding.path, finding.line) for finding in result.findings}
