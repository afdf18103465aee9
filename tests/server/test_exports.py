import csv
import io
import re
from xml.etree import ElementTree

import pytest

from server.catalog.models import Benchmark
from server.exports.formats import FORMATS
from server.runs.services.reviews import review_run
from tests.support.bundles import CACTUS, SPOOKY
from tests.support.factories import graded_run, published_run

HOSTILE = r"=SUM(A1) <b>|\input{x} 100%_$"
RESULTS = {CACTUS: ["gold", "none", "invalid"], SPOOKY: ["bronze", None, "silver"]}
BOARD = "/api/v1/leaderboards/mle-bench"


@pytest.fixture
def run(db):
    return published_run(RESULTS, manifest={"agent": HOSTILE})


@pytest.fixture
def download(api):
    def get(route, **query):
        response = api().get(route, query)
        assert response.status_code == 200
        return response.content.decode()

    return get


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_table_of_results_carries_its_citation_versions_and_meaning(run, download, suffix):
    other = published_run({CACTUS: ["none"] * 3})
    for route, query in (
        (BOARD, {}),
        (f"/api/v1/runs/{run.id}/rates", {}),
        (f"/api/v1/runs/{run.id}/attempts", {}),
        ("/api/v1/compare", {"a": run.id, "b": other.id}),
    ):
        text = download(f"{route}.{suffix}", **query)
        for needed in ("@misc{medalboard-", "standard error of the mean", "Label versions", "seeds"):
            assert needed in text
    assert "Aerial Cactus" in download(f"/api/v1/competitions/{CACTUS}/results.{suffix}")
    assert SPOOKY in download(f"/api/v1/competitions.{suffix}", split="low")


def test_a_board_cites_a_link_to_its_own_edition(run, api):
    exported = api().get(f"{BOARD}.json", {"split": "low"}).json()

    edition = Benchmark.objects.get().edition
    assert f"/leaderboards/mle-bench/?split=low&edition={edition}}}" in exported["bibtex"]
    assert [(row["mean"], row["seeds"]) for row in exported["rows"]] == [(pytest.approx(300 / 66), 3)]


def test_users_text_stays_text(run, download):
    [row] = csv.DictReader(io.StringIO(download(f"{BOARD}.csv")))
    assert row["agent"] == f"'{HOSTILE}"
    assert r"| =SUM(A1) \<b\>\|\\input{x} 100%\_\$ |" in download(f"{BOARD}.md")
    assert r"\textless{}b\textgreater{}\textbar{}\textbackslash{}input\{x\} 100\%\_\$" in download(
        f"{BOARD}.tex"
    )
    assert r"\input" not in download(f"/api/v1/runs/{run.id}/rates.tex")


def test_a_file_name_is_plain_whatever_the_agent_is_called(run, api):
    header = api().get(f"/api/v1/runs/{run.id}/rates.csv")["Content-Disposition"]

    assert re.fullmatch(r'attachment; filename="[\w-]+\.csv"', header)


def test_exported_grading_reports_upload_as_the_same_results(api, owner, submit):
    run = graded_run(
        {SPOOKY: ["bronze", None, "silver"], CACTUS: ["none", "invalid", "gold"]}, uploaded_by=owner
    )

    again = submit(api(owner).get(f"/api/v1/runs/{run.id}/grading-reports.zip").content)

    assert [one.medal or one.grade.outcome for one in again.attempts.all()] == [
        *("scored", "invalid", "gold"),
        *("bronze", "missing", "silver"),
    ]


def test_a_badge_follows_the_board(run, download, staff):
    def title():
        return ElementTree.fromstring(download(f"/api/v1/runs/{run.id}/badge.svg", split="low"))[0].text

    assert title() == "MLE-bench Lite: 4.55 ± 2.62% · verified · unranked"

    review_run(run, reviewer=staff, decision="reject", reason="It cheated.")

    assert title() == "MLE-bench Lite: rejected"
