"""The main job on real data, against a real server."""

import json
import shutil
from pathlib import Path

import httpx
import pytest

from tests.support.bundles import COMPLETE_MANIFEST
from tests.support.live import Installation


@pytest.fixture(scope="module")
def site(real, tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("site")) as installation:
        installation.run("manage", "import_labels", real / "data")
        yield installation.serve()


@pytest.mark.parametrize("archive_format", ["zip", "gztar"])
def test_a_real_bundle_is_graded_as_the_reference_grades_it_and_published(
    site, real, tmp_path, archive_format
):
    team, staff = site.client(site.token("team")), site.client(site.token("staff", "--staff"))
    public = site.client()
    archive = Path(shutil.make_archive(tmp_path / "bundle", archive_format, real / "bundle"))
    expected = json.loads((real / "bundle_expected.json").read_text())

    run = team.upload(archive.read_bytes(), COMPLETE_MANIFEST, name=archive.name)

    assert team.settled(run)["state"] == "graded"
    attempts = team.read(f"runs/{run}/attempts/")["results"]
    assert [{key: attempt[key] for key in expected[0]} for attempt in attempts] == sorted(
        expected, key=lambda attempt: (attempt["competition"], attempt["seed"])
    )

    def on_the_board():
        return [
            row for row in public.read("leaderboards/mle-bench/", split="low")["results"] if row["run"] == run
        ]

    def drill_down():
        results = public.read("competitions/nomad2018-predict-transparent-conductors/results/")["results"]
        return [result["medal"] for result in results if result["run"] == run]

    assert public.get(f"runs/{run}/").status_code == 404
    assert httpx.get(f"{site.url}/runs/{run}/").status_code == 404
    assert on_the_board() == drill_down() == []

    review = staff.post(f"runs/{run}/reviews/", json={"decision": "approve", "reason": "Read the logs."})

    assert review.status_code == 201, review.text
    [row] = on_the_board()
    assert (round(row["medal_rate"]["mean"], 2), round(row["medal_rate"]["sem"], 2)) == (3.03, 1.52)
    assert (row["rank"], row["trust"], row["seeds"]) == (None, "verified", 3)
    assert drill_down() == ["silver", "bronze", None]
    page = httpx.get(f"{site.url}/runs/{run}/").text
    assert "3.03" in page
    assert "1.52" in page
