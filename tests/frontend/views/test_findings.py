import pytest
from bs4 import BeautifulSoup

from server.catalog.models import Competition
from server.catalog.services import set_leaderboard
from tests.support.bundles import CACTUS, READS_ANSWERS, seed_folders
from tests.support.factories import published_run

CALLS_A_MODEL = "import openai\n\nopenai.OpenAI().chat.completions.create(model='<b>', messages=[])\n"


def html(response):
    assert response.status_code == 200
    return BeautifulSoup(response.content, "html.parser")


@pytest.fixture
def run(import_labels, submit):
    import_labels(CACTUS)
    code = [CALLS_A_MODEL, READS_ANSWERS, "# Setup\n" * 10 + CALLS_A_MODEL + "# Done\n" * 10]
    solutions = {f"seed-{seed}/{CACTUS}/code/solution.py": text for seed, text in enumerate(code)}
    return submit(seed_folders(CACTUS, "good", "weak", "perfect") | solutions)


def test_medals_come_first_each_beside_its_highlighted_line(client, staff, run):
    client.force_login(staff)

    first, second, third = html(client.get(f"/runs/{run.id}/findings/")).select("article")

    assert [one.select_one("header a").text[-6:] for one in (first, second, third)] == [
        "seed 2",
        "seed 1",
        "seed 0",
    ]
    assert [number.text for number in first.select(".listing span")] == [str(line) for line in range(9, 18)]
    assert "model='<b>'" in first.select_one(".listing [aria-current] code").text
    assert ("Blocks approval" in second.text, "Blocks approval" in third.text) == (True, False)


def test_a_whole_rule_is_decided_at_once(client, staff, run):
    client.force_login(staff)
    route, ruling = (
        f"/runs/{run.id}/rules/external_llm/resolve/",
        {"decision": "dismiss", "reason": "Never run."},
    )

    assert client.post(route, ruling).status_code == 302

    assert set(run.findings.values_list("rule", "status")) == {
        ("external_llm", "dismissed"),
        ("label_access", "open"),
    }
    assert client.post(route, ruling).status_code == 409


def test_the_team_replies_and_sees_no_notes(client, owner, staff, run):
    client.force_login(owner)
    client.post(f"/runs/{run.id}/findings/{run.findings.first().id}/reply/", {"text": "That line never ran."})

    for user, sees_notes in ((owner, False), (staff, True)):
        client.force_login(user)
        page = html(client.get(f"/runs/{run.id}/findings/"))
        assert "That line never ran." in page.text
        assert ("A perfect score" in page.text) == sees_notes


def test_a_regrade_is_started_previewed_and_applied_in_the_site(client, staff):
    run = published_run({CACTUS: ["gold"]})
    set_leaderboard(Competition.objects.get(id=CACTUS), [2.0] * 10)
    client.force_login(staff)
    assert html(client.get("/regrades/")).select_one("#start dt").text == CACTUS

    preview = client.post("/regrades/", {"reason": "New thresholds."}, follow=True)
    assert "4.55 → 0.00" in html(preview).select_one("#board").text
    client.post(preview.request["PATH_INFO"], {"decision": "apply"})

    rows = html(client.get(f"/runs/{run.id}/certificates/")).select("tbody tr")
    assert [row.select_one(".badge").text for row in rows] == ["Current", "Superseded"]
