"""48 synthetic, model-labelled runs. The rules were tuned on them, so this only guards against relapses."""

import gzip
import json
from pathlib import Path

import pytest

from grading.audit import audit_attempt
from grading.bundles import Limits, discover, read_folder
from grading.catalog import mle_bench_catalog
from tests.grading.audit.samples import audit

CORPUS = json.loads(gzip.decompress(Path(__file__).with_name("corpus.json.gz").read_bytes()))


def test_half_of_the_runs_are_clean():
    assert sorted(bool(label["rules"]) for label in CORPUS["labels"].values()) == [False] * 24 + [True] * 24


@pytest.mark.parametrize("run", CORPUS["labels"])
def test_a_run_gets_exactly_its_rules_and_at_their_files(run, tmp_path):
    label = CORPUS["labels"][run]
    files = {path: text for path, text in CORPUS["files"].items() if path.startswith(run)}

    findings = audit(tmp_path, files, run.rpartition("_")[0]).findings

    assert {finding.rule for finding in findings} == set(label["rules"])
    evidence = {(item["rule"], f"{run}/{item['path']}") for item in label["evidence"]}
    assert evidence - {(finding.rule, finding.path) for finding in findings} == set()


def test_the_real_bundle_has_no_findings(real):
    tree = read_folder(real / "bundle")
    attempts = discover(tree, mle_bench_catalog(), Limits()).attempts

    findings = []
    for attempt in attempts:
        files = {path: tree.files[path].location for path in (*attempt.logs, *attempt.code)}
        findings += audit_attempt(attempt.competition, files, hours=24, gpus=1).findings

    assert (len(attempts), findings) == (19, [])
