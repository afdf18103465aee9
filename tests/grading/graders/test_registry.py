import subprocess
import sys
from pathlib import Path

import pytest

from grading.graders import UnknownGrader, grader_for, has_grader


def test_an_unknown_competition_has_no_grader():
    assert (has_grader("leaf-classification"), has_grader("leaf")) == (True, False)
    with pytest.raises(UnknownGrader, match="'leaf'"):
        grader_for("leaf")


def test_a_grader_describes_itself():
    spooky, leaf = grader_for("spooky-author-identification"), grader_for("leaf-classification")

    assert (spooky.columns, leaf.columns) == (("id", "EAP", "HPL", "MWS"), ("id",))


@pytest.mark.skipif(sys.platform != "linux", reason="Threads are listed through /proc")
def test_importing_the_graders_is_light_and_leaves_the_process_safe_to_fork():
    script = """
import os, sys, numpy, polars
threads = set(os.listdir("/proc/self/task"))
import grading.engine
new_threads = set(os.listdir("/proc/self/task")) - threads
print(len(new_threads), {"pandas", "scipy.stats", "sklearn"} & set(sys.modules))
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[3], text=True
    )

    assert printed == "0 set()\n"
