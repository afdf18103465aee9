"""Finding the attempts in a tree, whatever its layout."""

import re
from collections.abc import Collection
from dataclasses import replace

from grading.bundles.advice import no_attempts, stray_folders, warnings_for
from grading.bundles.contents import Contents, Layout
from grading.bundles.layouts.conventions import loose_competition, submission_in
from grading.bundles.layouts.folders import read_seed_folders
from grading.bundles.layouts.harness import read_harness, read_loose_folders
from grading.bundles.layouts.listings import listing_files, read_listings
from grading.bundles.layouts.reports import read_reports, report_files
from grading.bundles.limits import MAX_INDEX_BYTES, Limits
from grading.bundles.text import decode
from grading.bundles.tree import Tree

# Loosely named folders come last, because a listing's files are often kept in just such folders.
_SUBMISSION_READERS = (read_harness, read_seed_folders, read_listings, read_loose_folders)
_COMPETITION_FIELD = re.compile(r'"competition_id"\s*:\s*"\s*([^"\s]{1,200})', re.IGNORECASE)


def discover(tree: Tree, known: Collection[str], limits: Limits) -> Contents:
    """Read the bundle's attempts on the `known` competitions, ordered by competition and seed."""
    known = frozenset(known)
    readings = _read(tree, known, limits)
    contents = next((reading for reading in reversed(readings) if reading.attempts), readings[-1])
    strays = stray_folders(tree, contents)
    unknown = set(contents.unknown_competitions)
    # A listing says whose each file is, so the names of its folders mean nothing.
    if contents.layout is not Layout.LISTINGS:
        unknown |= set(strays.values()) - known
    if not contents.attempts:
        unknown.update(*(reading.unknown_competitions for reading in readings))
        raise no_attempts(tree, sorted(unknown), known, contents.warnings)
    limits.check_seeds(contents.seeds)
    limits.check_reruns(contents.reruns, competitions=len(known))
    contents = replace(
        contents,
        attempts=sorted(contents.attempts, key=lambda found: (found.competition, found.seed)),
        unknown_competitions=sorted(unknown),
    )
    ignored = [folder for folder, name in strays.items() if name in known and submission_in(tree, folder)]
    return replace(contents, warnings=warnings_for(tree, contents, known, ignored))


def mentioned_competitions(tree: Tree, known: Collection[str]) -> set[str]:
    """The `known` ids that the bundle names in any layout, which tell its benchmark. Never refuses."""
    known = frozenset(known)
    mentioned = {name for folder in tree.folders if (name := loose_competition(folder, known))}
    for file in (*listing_files(tree), *report_files(tree)):
        mentioned |= set(_COMPETITION_FIELD.findall(decode(file.head(MAX_INDEX_BYTES)))).intersection(known)
    return mentioned


def _read(tree: Tree, known: Collection[str], limits: Limits) -> list[Contents]:
    """Try the layouts in order of precedence. The last reading that has attempts is the one that counts."""
    readings = []
    for reader in _SUBMISSION_READERS:
        readings.append(reader(tree, known, limits))
        if readings[-1].attempts:
            break
    # Teams share run groups with the submissions taken out and the reports left in.
    if not any(attempt.submission for attempt in readings[-1].attempts):
        agent = readings[-1].agent
        readings.append(replace(read_reports(tree, known, limits), agent=agent))
    return readings
