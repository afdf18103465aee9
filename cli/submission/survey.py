"""Reads a folder or an archive as the server will, before anything leaves the machine."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cli.submission.benchmarks import Benchmark, choose_benchmark
from cli.submission.selection import Selection, is_text, select
from grading import bundles
from grading.bundles.limits import GIB, MAX_MANIFEST_BYTES
from grading.manifest import Manifest, ManifestError, parse_manifest
from grading.secrets import Secret, find_secrets
from grading.statistics import is_ranked

# Far above the server's defaults, since its operator may have raised those.
_LIMITS = bundles.Limits(unpacked_bytes=1024 * GIB, entries=2_000_000, seeds=1024)
_SECRETS_PER_FILE = 3


@dataclass(frozen=True)
class SplitCoverage:
    split: str
    competitions: int
    absent: list[str]
    ranked: bool

    @property
    def attempted(self) -> int:
        return self.competitions - len(self.absent)


@dataclass(frozen=True)
class Survey:
    path: Path
    is_folder: bool
    benchmark: Benchmark
    contents: bundles.Contents
    selection: Selection
    """An archive is sent whole, so for one this is only advice."""
    secrets: list[tuple[str, Secret]]
    own_manifest: Manifest
    overrides: Manifest

    @property
    def manifest(self) -> Manifest:
        """As the server will have it."""
        return (
            Manifest(agent=self.contents.agent).overridden_by(self.own_manifest).overridden_by(self.overrides)
        )

    @property
    def manifest_to_send(self) -> Manifest:
        """An archive holds its run.yaml, whereas a folder is packed without it."""
        return self.own_manifest.overridden_by(self.overrides) if self.is_folder else self.overrides

    @property
    def coverage(self) -> list[SplitCoverage]:
        """Of each split on which the run has an attempt."""
        attempted = {attempt.competition for attempt in self.contents.attempts}
        return [
            SplitCoverage(
                split,
                len(members),
                absent=sorted(members - attempted),
                ranked=is_ranked(self.contents.seeds, len(members & attempted), len(members)),
            )
            for split, members in self.benchmark.splits.items()
            if members & attempted
        ]


def survey(path: Path, manifest_file: Path | None, benchmarks: Sequence[Benchmark]) -> Survey:
    """Raises BundleRefused, ManifestError or OSError."""
    overrides = _read_manifest(manifest_file) if manifest_file else Manifest()
    is_folder = path.is_dir()
    with _tree_of(path) as tree:
        own_manifest = _parse(bundles.find_manifest(tree) or b"", "run.yaml")
        benchmark = choose_benchmark(benchmarks, tree, overrides.benchmark or own_manifest.benchmark)
        contents = bundles.discover(tree, benchmark.competitions, _LIMITS)
        selection = select(tree, contents)
        predictions = {attempt.submission for attempt in contents.attempts}
        leaving = selection.files if is_folder else tree.files.values()
        secrets = [found for file in leaving if file.path not in predictions for found in _secrets_in(file)]
    return Survey(path, is_folder, benchmark, contents, selection, secrets, own_manifest, overrides)


@contextmanager
def _tree_of(path: Path) -> Iterator[bundles.Tree]:
    if path.is_dir():
        yield bundles.read_folder(path)
        return
    with tempfile.TemporaryDirectory(prefix="medalboard-") as scratch, path.open("rb") as archive:
        yield bundles.unpack(archive, Path(scratch), _LIMITS)


def _read_manifest(path: Path) -> Manifest:
    with path.open("rb") as stream:
        return _parse(stream.read(MAX_MANIFEST_BYTES + 1), str(path))


def _parse(text: bytes, source: str) -> Manifest:
    try:
        return parse_manifest(text)
    except ManifestError as error:
        raise ManifestError([f"{source} cannot be used.", *error.problems]) from None


def _secrets_in(file: bundles.BundleFile) -> list[tuple[str, Secret]]:
    if not (file.path.endswith(".log") or is_text(file)):
        return []
    with file.location.open("rb") as stream:
        return [(file.path, secret) for secret in islice(find_secrets(stream), _SECRETS_PER_FILE)]
