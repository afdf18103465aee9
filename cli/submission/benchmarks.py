"""The benchmarks that a bundle may belong to: a server's, or without one, the catalog that ships."""

from collections.abc import Sequence
from dataclasses import dataclass

from cli.client import Competition
from grading.bundles import BundleRefused, Tree, mentioned_competitions
from grading.bundles.text import quote
from grading.catalog import MLE_BENCH, mle_bench_catalog


@dataclass(frozen=True)
class Benchmark:
    id: str
    competitions: frozenset[str]
    splits: dict[str, frozenset[str]]
    unlabelled: frozenset[str] = frozenset()
    """Those that the server cannot grade yet."""


def shipped_benchmarks() -> list[Benchmark]:
    splits = {entry.id: entry.splits for entry in mle_bench_catalog().values()}
    return [Benchmark(MLE_BENCH, frozenset(splits), _members(splits))]


def benchmarks_of(competitions: Sequence[Competition]) -> list[Benchmark]:
    benchmarks = []
    for name in sorted({one.benchmark for one in competitions}):
        own = [one for one in competitions if one.benchmark == name]
        splits = {one.id: tuple(one.splits) for one in own}
        unlabelled = frozenset(one.id for one in own if not one.labels)
        benchmarks.append(Benchmark(name, frozenset(splits), _members(splits), unlabelled))
    return benchmarks


def choose_benchmark(benchmarks: Sequence[Benchmark], tree: Tree, named: str | None) -> Benchmark:
    """As the server does: the one that is named, or else the one with most of the bundle's competitions."""
    if named is None:
        mentioned = mentioned_competitions(tree, [name for one in benchmarks for name in one.competitions])
        return max(benchmarks, key=lambda one: (len(one.competitions & mentioned), one.id == MLE_BENCH))
    for benchmark in benchmarks:
        if benchmark.id.lower() == named.lower():
            return benchmark
    known = ", ".join(one.id for one in benchmarks)
    raise BundleRefused(f"There is no benchmark {quote(named)}. There is: {known}.")


def _members(splits_of: dict[str, tuple[str, ...]]) -> dict[str, frozenset[str]]:
    slugs = sorted({slug for splits in splits_of.values() for slug in splits})
    return {slug: frozenset(name for name, splits in splits_of.items() if slug in splits) for slug in slugs}
