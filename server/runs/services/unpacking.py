"""The job that turns an uploaded archive into files and attempts."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext_noop

from grading import bundles
from grading.manifest import Manifest, ManifestError, parse_manifest
from server import files
from server.catalog.models import Benchmark, Competition
from server.catalog.queries import named_benchmark
from server.errors import Refusal
from server.jobs.leases import finishing
from server.jobs.models import Job
from server.runs.models import Attempt, BundleFile, Run, State, Trust
from server.runs.services.grades import start_grading
from server.runs.services.manifests import add_revision
from server.runs.services.pipeline import advance, start_audit
from server.runs.services.states import move


@dataclass(frozen=True)
class _Bundle:
    tree: bundles.Tree
    contents: bundles.Contents
    manifest: Manifest
    benchmark: Benchmark


def unpack_bundle(job: Job) -> None:
    # Files reach storage only once the whole bundle is accepted, so a refused one leaves nothing behind.
    with files.scratch_folder() as scratch:
        try:
            bundle = _read(job.run, scratch)
        except (bundles.BundleRefused, Refusal) as refusal:
            with finishing(job) as run:
                _refuse(run, str(refusal))
        else:
            files.bundle_files.take_all({file.sha256: file.location for file in bundle.tree.files.values()})
            with finishing(job) as run:
                _record(run, bundle)
    files.uploads.delete(job.run_id.hex)


def give_up(job: Job, run: Run, cause: str) -> None:
    """The archive is kept, since the fault may be ours."""
    _refuse(run, f"The bundle could not be unpacked, through no fault that we can find in it. {cause}")


def _refuse(run: Run, cause: str) -> None:
    run.error = cause
    move(run, State.REFUSED, reason=cause)


def _read(run: Run, scratch: Path) -> _Bundle:
    limits = bundles.Limits(
        unpacked_bytes=settings.MAX_UNPACKED_BYTES,
        entries=settings.MAX_BUNDLE_ENTRIES,
        seeds=settings.MAX_SEEDS,
    )
    with files.uploads.local_path(run.id.hex, sha256=run.bundle_sha256) as path, path.open("rb") as archive:
        tree = bundles.unpack(archive, scratch, limits)
    manifest = _own_manifest(tree).overridden_by(run.manifest)
    benchmark = named_benchmark(manifest.benchmark) if manifest.benchmark else _likeliest_benchmark(run, tree)
    contents = bundles.discover(tree, set(benchmark.competitions.values_list("id", flat=True)), limits)
    settled = Manifest(agent=manifest.agent or contents.agent, benchmark=benchmark.id)
    return _Bundle(tree, contents, manifest.overridden_by(settled), benchmark)


def _own_manifest(tree: bundles.Tree) -> Manifest:
    text = bundles.find_manifest(tree)
    try:
        return Manifest() if text is None else parse_manifest(text)
    except ManifestError as error:
        raise Refusal("The bundle's run.yaml cannot be used.", *error.problems) from error


def _likeliest_benchmark(run: Run, tree: bundles.Tree) -> Benchmark:
    """With none named, the one that has most of the bundle's competitions, or else the default."""
    owners = dict(Competition.objects.values_list("id", "benchmark_id"))
    votes = [owners[competition] for competition in bundles.mentioned_competitions(tree, owners)]
    return Benchmark.objects.get(id=max([run.benchmark_id, *sorted(votes)], key=votes.count))


def _record(run: Run, bundle: _Bundle) -> None:
    contents = bundle.contents
    run.benchmark = bundle.benchmark
    run.seeds, run.reruns, run.seed_inference = contents.seeds, contents.reruns, contents.seed_inference
    run.warnings, run.listed_but_absent = contents.warnings, contents.listed_but_absent
    if any(found.reported for found in contents.attempts):
        run.trust = Trust.REPORTED
    add_revision(run, bundle.manifest, author=None)

    stored = BundleFile.objects.bulk_create(
        BundleFile(run=run, path=file.path, size=file.size, sha256=file.sha256)
        for file in bundle.tree.files.values()
    )
    _create_attempts(run, contents.attempts, {file.path: file for file in stored})
    move(run, State.GRADING, reason=gettext_noop("The bundle was unpacked."))
    start_grading(run, run.attempts.all())
    if run.trust != Trust.REPORTED:
        start_audit(run, run.attempts.all())
    advance(run)


def _create_attempts(run: Run, found: list[bundles.FoundAttempt], stored: dict[str, BundleFile]) -> None:
    attempts = Attempt.objects.bulk_create(
        Attempt(
            run=run,
            competition_id=one.competition,
            seed=one.seed,
            folder=one.folder,
            submission=stored[one.submission] if one.submission else None,
            claim=asdict(one.reported) if one.reported else None,
            superseded=one.superseded,
        )
        for one in found
    )

    def links(paths: Iterable[Iterable[str]]) -> list[dict[str, object]]:
        pairs = zip(attempts, paths, strict=True)
        return [{"attempt": attempt, "bundlefile": stored[path]} for attempt, own in pairs for path in own]

    logs, code = Attempt.logs.through, Attempt.code.through
    logs.objects.bulk_create(logs(**link) for link in links(one.logs for one in found))
    code.objects.bulk_create(code(**link) for link in links(one.code for one in found))
