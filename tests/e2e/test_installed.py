"""The product as users get it: installed outside the checkout."""

import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from tests.support.live import Installation

CHECKOUT = Path(__file__).parent.parent.parent


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CHECKOUT)
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    python = folder / "venv" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *folder.glob("*.whl"))
    # Borrow the dependencies. A folder added this way does not bring its editable install along.
    packages = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-P", "-c", "import server; print(server.__file__)").startswith(str(packages))

    with Installation(folder, executable=python.with_name("medalboard")) as installation:
        yield installation.serve("--demo")


def test_the_first_start_says_how_to_sign_in_and_what_to_upload(site):
    example = Path(re.search(r"Example bundle to upload: (.+)", site.stdout)[1])
    team = site.client(site.token("visitor"))

    uploaded = team.settled(team.upload(example.read_bytes()))

    assert re.search(r"Sign in as admin with the password [\w-]{16}\n", site.stdout)
    assert (uploaded["benchmark"], uploaded["progress"]["outcomes"]["scored"]) == ("practice", 15)


def test_the_demo_has_ranked_practice_runs_one_to_review_and_no_mle_bench_result(site):
    public, staff = site.client(), site.client(site.token("admin"))

    assert [row["rank"] for row in public.read("leaderboards/practice/")["results"]] == [1, 2, 3]
    assert public.read("leaderboards/mle-bench/")["count"] == 0
    assert public.read("leaderboards/mle-bench/", trust="reported", track="any")["count"] == 26
    waiting = staff.read("runs/", state="graded")["results"]
    assert [run["team"] for run in waiting].count("practice-baselines") == 1


def test_styles_and_public_files_are_served(site):
    page = httpx.get(site.url).text
    styles = re.findall(r'href="(/static/[^"]+\.css)"', page)
    competition = site.client().read("competitions/", benchmark="practice")["results"][0]
    files = site.client().read(f"competitions/{competition['id']}/")["public_files"]

    assert {httpx.get(site.url + style).status_code for style in styles} == {200}
    assert competition["teams"] >= 100
    assert {len(httpx.get(file["url"]).content) - file["size"] for file in files} == {0}
