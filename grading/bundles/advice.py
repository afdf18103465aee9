"""What the uploader should know about a bundle: what was skipped, and what looks wrong."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from grading.bundles.contents import Contents, FoundAttempt, Layout
from grading.bundles.errors import BundleRefused
from grading.bundles.layouts.conventions import harness_competition, looks_like_attempt, seed_number
from grading.bundles.paths import ROOT, name_of, parent_of
from grading.bundles.text import did_you_mean, quote
from grading.bundles.tree import Tree

MAX_OF_A_KIND = 20

_EXPECTED = (
    "<competition-id>_<uuid>/submission/submission.csv",
    "seed-0/<competition-id>/submission.csv",
    "<competition-id>/seed_0/submission.csv",
    "submission.jsonl",
    "*grading_report*.json",
)
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.zst")


def stray_folders(tree: Tree, contents: Contents) -> dict[str, str]:
    """Folders that look like attempts and were not read as such, each with the competition that it names."""
    used = {attempt.folder for attempt in contents.attempts if attempt.submission or _owns_folder(contents)}
    around_used: set[str] = set()
    for folder in used:
        parent = parent_of(folder)
        while parent != ROOT and parent not in around_used:
            around_used.add(parent)
            parent = parent_of(parent)
    outermost = tree.outermost_folders(
        lambda folder: folder in used or (folder not in around_used and looks_like_attempt(tree, folder))
    )
    return {folder: _named_competition(folder) for folder in outermost if folder not in used}


def warnings_for(tree: Tree, contents: Contents, known: Collection[str], ignored: Sequence[str]) -> list[str]:
    return [
        *_unknown_competitions(contents.unknown_competitions, known),
        *_some(ignored, "folders that were skipped", _not_in_layout),
        *_some(contents.warnings, "warnings", str),
        *_some(_thin_seeds(contents.attempts), "thin seeds", str),
        *_some(tree.skipped, "links and special files", _never_followed),
    ]


def no_attempts(
    tree: Tree, unknown: Sequence[str], known: Collection[str], notes: list[str]
) -> BundleRefused:
    archives = [path for path in tree.files if path.lower().endswith(_ARCHIVE_SUFFIXES)]
    sentences = [
        f"The bundle holds no attempts. Expected, at any depth, one of: {', '.join(_EXPECTED)}.",
        *_unknown_competitions(unknown, known),
        *notes[:3],
        *(f"Archives within the bundle, such as {quote(path)}, are not opened." for path in archives[:1]),
        *map(_never_followed, tree.skipped[:3]),
    ]
    return BundleRefused(" ".join(sentences))


def _owns_folder(contents: Contents) -> bool:
    return contents.layout in {Layout.HARNESS, Layout.FOLDERS}


def _named_competition(folder: str) -> str:
    if seed_number(folder) is not None and parent_of(folder) != ROOT:
        return name_of(parent_of(folder))
    return harness_competition(folder) or name_of(folder)


def _unknown_competitions(names: Sequence[str], known: Collection[str]) -> list[str]:
    def describe(name: str) -> str:
        return f"Skipped {quote(name)}: it is not a competition of this benchmark.{did_you_mean(name, known)}"

    return _some(names, "unknown competitions", describe)


def _not_in_layout(folder: str) -> str:
    return f"Skipped {quote(folder)}: it does not follow the layout in which the bundle was read."


def _never_followed(path: str) -> str:
    return f"Skipped {quote(path)}: links and special files are never followed."


def _thin_seeds(attempts: list[FoundAttempt]) -> list[str]:
    total = len({attempt.competition for attempt in attempts})
    sizes = Counter(attempt.seed for attempt in attempts if not attempt.superseded)
    return [
        f"Seed {seed} has only {size} of the run's {total} competitions. The rest earn nothing in it."
        for seed, size in sorted(sizes.items())
        if size * 2 < total
    ]


def _some(items: Sequence[str], kind: str, describe: Callable[[str], str]) -> list[str]:
    shown = [describe(item) for item in items[:MAX_OF_A_KIND]]
    if hidden := len(items) - len(shown):
        shown.append(f"Further {kind}, not listed here: {hidden:,}.")
    return shown
