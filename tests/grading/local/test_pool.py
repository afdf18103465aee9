import os
from pathlib import Path

from grading.local.entries import Entry
from grading.local.pool import grade_entries
from tests.support.bundles import CACTUS, VECTORS, prepared_data


class FatalPath(type(Path())):
    """Ends the worker that receives it, as running out of memory would."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_process_that_dies_loses_only_its_own_file(tmp_path):
    perfect = VECTORS / CACTUS / "cases" / "perfect.csv"
    entries = [Entry(CACTUS, FatalPath(perfect)), Entry(CACTUS, perfect)]

    verdicts = dict(grade_entries(entries, prepared_data(tmp_path, CACTUS)))

    assert {position: verdict.outcome for position, verdict in verdicts.items()} == {0: "error", 1: "scored"}
