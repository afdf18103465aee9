import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl

from grading.local.pool import grade_requests
from grading.local.requests import GradeRequest
from grading.local.workers import process_pool
from testbed.bundles import CACTUS, VECTORS, prepared_data


class FatalPath(type(Path())):
    """Ends the worker that receives it, as running out of memory would."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_process_that_dies_loses_only_its_own_file(tmp_path):
    perfect = VECTORS / CACTUS / "cases" / "perfect.csv"
    requests = [GradeRequest(CACTUS, FatalPath(perfect)), GradeRequest(CACTUS, perfect)]

    verdicts = dict(grade_requests(requests, prepared_data(tmp_path, CACTUS)))

    assert {position: verdict.outcome for position, verdict in verdicts.items()} == {0: "error", 1: "scored"}


def test_the_allocator_settings_do_not_stay_in_the_callers_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "1")
    before = dict(os.environ)

    list(grade_requests([], tmp_path))

    assert dict(os.environ) == before


def threads_of_polars():
    return pl.thread_pool_size()


def test_workers_that_fill_the_cores_have_one_thread_each(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)

    with process_pool(tasks=2) as pool:
        assert pool.submit(threads_of_polars).result() == 1


def test_a_temporary_folder_too_deep_for_a_socket_does_not_stop_grading(tmp_path):
    deep = tmp_path / ("deep" * 30)
    deep.mkdir()
    line = {"competition_id": CACTUS, "submission_path": str(VECTORS / CACTUS / "cases" / "perfect.csv")}
    (tmp_path / "list.jsonl").write_text(json.dumps(line))
    data = prepared_data(tmp_path / "data", CACTUS)

    printed = subprocess.check_output(
        [sys.executable, "-m", "medalboard", "grade", "list.jsonl", "--data-dir", data],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(deep)},
    )

    assert json.loads(printed)["total_gold_medals"] == 1
