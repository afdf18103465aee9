import pytest
from bs4 import BeautifulSoup

from server.replays.models import Replay
from server.replays.services import conclude, replay_sample, show_on_the_board
from server.runs.models import Run
from tests.support.bundles import CACTUS
from tests.support.factories import published_run


@pytest.fixture
def run(owner):
    return published_run({CACTUS: ["gold"] * 10}, uploaded_by=owner, artifacts_public=False)


def text_of(client, address, selector):
    page = BeautifulSoup(client.get(address).content, "html.parser")
    return " ".join(" ".join(part.text for part in page.select(selector)).split())


def test_only_staff_start_replays(client, run, owner, staff):
    attempt = run.attempts.first()
    addresses = [f"/runs/{run.id}/attempts/{attempt.id}/replay/", f"/runs/{run.id}/replay/"]
    client.force_login(owner)
    assert [client.post(address, {"device": "auto"}).status_code for address in addresses] == [403, 403]
    assert text_of(client, f"/runs/{run.id}/", "#replays") == ""

    client.force_login(staff)
    assert text_of(client, f"/runs/{run.id}/", "#replays .button") == "Replay a sample"
    counts = [(client.post(one, {"device": "auto"}).status_code, Replay.objects.count()) for one in addresses]
    assert counts == [(302, 1), (302, 11)]


def test_the_tally_is_public_and_the_log_is_not(client, run, owner, staff):
    failed, *others = replay_sample(run, user=staff)
    for replay in others:
        conclude(replay, "matched")
    Replay.objects.filter(id=failed.id).update(log="<b>oops</b>", withheld={"code/model.pkl": "not_source"})
    show_on_the_board(Run.objects.get())
    attempt_page = f"/runs/{run.id}/attempts/{failed.attempt_id}/"

    assert "Reproduced 9 of a sample of 10 matched" in text_of(client, "/?split=low", "tbody td.fit > *")
    assert text_of(client, f"/runs/{run.id}/", "#replays strong") == "9 of a sample of 10 matched"
    assert text_of(client, attempt_page, "#replays .badge, #replays code") == "Failed In the sample"
    client.force_login(owner)
    assert text_of(client, attempt_page, "#replays code") == "code/model.pkl <b>oops</b>"


def test_a_team_sees_no_replay_while_its_scores_are_hidden(client, run, owner, staff):
    [replay, *_others] = replay_sample(run, user=staff)
    Run.objects.update(state="graded", published_at=None)
    run.benchmark.secret_labels = True
    run.benchmark.save()
    addresses = [f"/runs/{run.id}/", f"/runs/{run.id}/attempts/{replay.attempt_id}/"]

    for user, expected in ((staff, "Replays"), (owner, "")):
        client.force_login(user)
        assert [text_of(client, address, "#replays h2") for address in addresses] == [expected] * 2
