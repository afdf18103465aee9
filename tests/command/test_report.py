import csv
import json

import pytest
from typer.testing import CliRunner

from grading.catalog import mle_bench_catalog
from grading.local import pool
from grading.local.judging import grade_submissions
from medalboard.main import app
from testbed.bundles import CACTUS, SPOOKY, expected_score, prepared_data, seed_folders, zipped
from tests.support.latex import compile_latex


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    """The pool has tests of its own, and takes a second to start."""

    def grade_here(tasks):
        for task in tasks:
            paths = list(task.submissions.values())
            yield from zip(
                task.submissions, grade_submissions(task.competition, paths, task.answers), strict=True
            )

    monkeypatch.setattr(pool, "_run", grade_here)


@pytest.fixture
def data(tmp_path):
    return prepared_data(tmp_path / "data", CACTUS)


@pytest.fixture
def bundle(tmp_path):
    def pack(files, name="bundle.zip"):
        (tmp_path / name).write_bytes(zipped(files))
        return tmp_path / name

    return pack


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def as_json(*arguments):
    finished = run(*arguments, "--json")
    assert finished.exit_code == 0, finished.stderr
    return json.loads(finished.stdout)


def test_report_gives_each_splits_rate_and_every_attempt(bundle, data):
    result = as_json("report", bundle(seed_folders(CACTUS, "perfect", "weak", "perfect")), "--data-dir", data)

    low = result["splits"]["low"]
    assert list(result["splits"]) == ["all", "low"]
    assert (low["seeds"], low["coverage"], low["ranked"]) == (3, 1 / 22, False)
    assert (low["medal_rate"]["mean"], low["medal_rate"]["sem"]) == pytest.approx((200 / 66, 100 / 66))
    assert [(one["score"], one["medal"]) for one in result["attempts"]] == [
        *((1, "gold"), (expected_score(CACTUS, "weak"), None), (1, "gold"))
    ]


def test_every_format_has_the_same_figures(bundle, data):
    command = ("report", bundle(seed_folders(CACTUS, "perfect", "weak", "perfect")), "--data-dir", data)

    text, markdown, latex, rates = (
        run(*command, "--format", name).stdout for name in ("text", "md", "latex", "csv")
    )

    assert "3.03 ± 1.52" in text
    assert "| low | 3.03 ± 1.52 |" in markdown
    assert r"low & 3.03 $\pm$ 1.52 &" in latex
    assert all("1.00000 gold" in output for output in (text, markdown, latex))
    assert float(list(csv.DictReader(rates.splitlines()))[1]["medal_rate"]) == pytest.approx(200 / 66)
    assert f"{CACTUS},2,scored,1.0,gold," in run(*command, "--format", "csv", "--only", "matrix").stdout


def test_a_full_runs_latex_fits_a_plain_article(bundle, tmp_path):
    results = [
        {"competition_id": entry.id, "score": entry.thresholds.bronze}
        for entry in mle_bench_catalog().values()
    ]
    files = {"grading_report.json": json.dumps(results * 5), "run.yaml": "agent: R&D_100% ^ {β} 模型"}
    other = bundle(
        {"grading_report.json": json.dumps(results[::2] * 2)}, "a_very_long_name_of_an_ablation.zip"
    )

    sources = [
        run("report", bundle(files), "--format", "latex"),
        run("compare", bundle(files), other, "--format", "tex"),
    ]

    assert [r"\toprule" in one.stdout for one in sources] == [True, True]
    assert "\nsystemcard & " in sources[0].stdout
    assert compile_latex(tmp_path, *(one.stdout for one in sources)) == []


def test_a_split_that_lacks_labels_has_no_rate(bundle, data):
    path = bundle(seed_folders(CACTUS, "perfect") | seed_folders(SPOOKY, "good"))

    finished = run("report", path, "--data-dir", data, "--json", "--strict")

    low = json.loads(finished.stdout)["splits"]["low"]
    assert (low["status"], low["medal_rate"], finished.exit_code) == ("awaiting_labels", None, 1)
    assert f"no labels for '{SPOOKY}'" in finished.stderr
    assert "has no medal rate on this split" in run("compare", path, path, "--data-dir", data).stderr


def test_compare_pairs_two_ablations(bundle, data):
    a = bundle(seed_folders(CACTUS, "perfect", "perfect", "perfect"), "a.zip")
    b = bundle(seed_folders(CACTUS, "weak", "weak"), "b.zip")

    result = as_json("compare", a, b, "--split", "low", "--data-dir", data)

    assert (result["wins"], result["ties"], result["losses"]) == (1, 21, 0)
    assert result["difference"] == result["a_medal_rate"]["mean"] == pytest.approx(100 / 22)
    assert result["differing"] == [{"competition": CACTUS, "a": 100, "b": 0, "difference": 100}]
    assert result["verdict"].startswith("The runs cannot be told apart")
    assert result["these_competitions"]["significant"] is False


def test_grade_takes_a_bundle_and_keeps_its_seeds_in_the_report(bundle, data, tmp_path):
    files = seed_folders(CACTUS, "weak", "perfect") | {f"seed-1/{SPOOKY}/submission.csv": "id\n"}

    finished = run(
        "grade", "--submission", bundle(files), "--output-dir", tmp_path / "out", "--data-dir", data
    )

    read_back = as_json("report", json.loads(finished.stdout)["report"])["attempts"]
    assert [(one["seed"], one["outcome"], one["medal"]) for one in read_back] == [
        *((0, "scored", None), (1, "scored", "gold"), (0, "missing", None), (1, "invalid", None))
    ]


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--strict"], 1)])
def test_grade_says_loudly_when_nothing_had_labels(bundle, tmp_path, flags, status):
    path = bundle(seed_folders(CACTUS, "weak"))

    finished = run("grade", path, "--output-dir", tmp_path, "--data-dir", tmp_path / "absent", *flags)

    assert (finished.exit_code, "NOTHING WAS GRADED" in finished.stderr) == (status, True)


def test_the_real_bundle(real):
    assert "3.03 ± 1.52" in run("report", real / "bundle", "--data-dir", real / "data").stdout


@pytest.mark.parametrize(
    ("split", "flags", "expected"),
    [
        ("all", [], (43.56, 0.89, 1.66, 50.67)),
        ("low", [], (62.12, 1.52, 3.03, 68.18)),
        ("medium", [], (36.84, 1.52, 2.91, 47.37)),
        ("high", [], (33.33, 0, 2.22, 33.33)),
        ("all", ["--exclude", "known_issues"], (47.62, 0.92, 1.91, 55.56)),
    ],
)
def test_the_published_figures_of_real_reports(real, split, flags, expected):
    figures = as_json("report", real / "reports/famou-agent", *flags)["splits"][split]

    rate = figures["medal_rate"]
    assert (rate["mean"], rate["sem"], rate["variance"] ** 0.5, figures["pass_at_3"]) == pytest.approx(
        expected, abs=0.005
    )


def test_two_experiments_of_one_folder_can_be_compared(real):
    runs = real / "cases/layouts/two-experiments"

    result = as_json("compare", runs, runs, "--a-experiment", "Famou-Agent", "--b-experiment", "Other")

    assert round(result["a_medal_rate"]["mean"], 2) == 43.56
    assert result["b_medal_rate"]["mean"] < 43
