import re

import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from django.test import Client
from django.urls import resolve
from django.utils import timezone

from frontend.caching.routes import CACHED_ROUTES
from frontend.caching.store import Answer, Store, answers
from server.accounts.models import ApiToken, Invitation, Team, User
from server.jobs.models import Job
from server.jobs.queue import enqueue
from server.runs.models import Run
from server.workflow.edit import change_choices, withdraw_run
from testbed.bundles import CACTUS
from testbed.factories import graded_run, published_run

pytestmark = pytest.mark.django_db

RESULTS = {CACTUS: ["gold", "none", "none"]}
BOARD = "/api/v1/leaderboards/mle-bench/"


@pytest.fixture
def run(owner):
    return published_run(RESULTS, uploaded_by=owner)


def browser(user=None):
    client = Client(enforce_csrf_checks=True)
    if user:
        client.force_login(user)
    return client


def is_from_memory(client, address):
    """Whether a second read of a page renders no template."""
    client.get(address)
    response = client.get(address)
    assert response.status_code == 200
    return not response.templates


def test_public_routes_are_answered_again_with_at_most_two_queries(run, django_assert_max_num_queries):
    other = published_run(RESULTS)
    pair = f"?a={run.id}&b={other.id}"
    pages = [
        "/",
        "/leaderboards/mle-bench/heat-map/",
        "/competitions/",
        f"/competitions/{CACTUS}/",
        "/about/",
    ]
    pages += [f"/compare/{pair}", f"/runs/{run.id}/", f"/runs/{run.id}/attempts/{run.attempts.first().id}/"]
    routes = [
        "schema/",
        f"compare.tex{pair}",
        f"competitions/{CACTUS}/results.csv",
        "leaderboards/mle-bench.md",
    ]
    routes += [f"runs/{run.id}/{tail}" for tail in ("", "attempts/", "badge.svg", "grading-reports.zip")]

    for address in (*pages, *(f"/api/v1/{route}" for route in routes)):
        first = browser().get(address)
        with django_assert_max_num_queries(2):
            second = browser().get(address)

        assert (second.status_code, second.content) == (200, first.content), address
        assert second.headers == first.headers, address


def test_every_documented_parameter_of_a_cached_route_reaches_its_view(api):
    paths = api().get("/api/v1/schema/", {"format": "json"}).json()["paths"]
    checked = set()
    for path, operations in paths.items():
        address = path.replace("{suffix}", "csv")
        address = re.sub(r"\{\w+\}", "00000000-0000-0000-0000-000000000000", address)
        if route := CACHED_ROUTES.get(name := resolve(address).view_name):
            declared = operations["get"].get("parameters", ())
            assert {one["name"] for one in declared if one["in"] == "query"} <= route.parameters, path
            checked.add(name)

    assert checked == {name for name in CACHED_ROUTES if name.startswith("api:")} - {"api:schema"}


def test_order_and_unknown_or_empty_parameters_make_no_new_entry(run):
    first = browser().get("/?split=low&utm_source=first-visitor&trust=verified")
    second = browser().get("/?trust=verified&q=&split=low&x=1")

    assert not second.templates
    assert second.content == first.content
    assert b"first-visitor" not in first.content
    assert browser().get("/?split=high&trust=verified").templates


def test_an_etag_holds_until_the_data_changes(run, owner):
    tag = browser().get("/")["ETag"]
    assert browser().get("/", headers={"If-None-Match": tag}).status_code == 304
    answers.clear()  # Another process gives the same tag.
    assert browser().get("/", headers={"If-None-Match": tag}).status_code == 304

    withdraw_run(run, user=owner, reason="A mistake.")

    assert browser().get("/", headers={"If-None-Match": tag}).status_code == 200


def test_a_page_is_never_given_to_another_viewer_or_in_another_language(run, owner, stranger):
    assert is_from_memory(browser(owner), "/")

    assert ">owner<" in browser(owner).get("/").text
    assert "private" in browser(owner).get("/")["Cache-Control"]
    assert ">owner<" not in browser(stranger).get("/").text
    assert "Sign out" not in browser().get("/").text
    assert '<html lang="pt-br">' in browser().get("/", headers={"Accept-Language": "pt-br"}).text


def test_a_signed_in_reader_costs_two_more_queries(run, stranger, django_assert_num_queries):
    client = browser(stranger)
    assert is_from_memory(client, "/")

    with django_assert_num_queries(3):
        client.get("/")


@pytest.mark.parametrize(
    "end_it",
    [
        lambda user: Session.objects.all().delete(),
        lambda user: Session.objects.update(expire_date=timezone.now()),
        lambda user: user.update(password=make_password("another")),
        lambda user: user.update(is_active=False),
    ],
    ids=["signed out", "expired", "new password", "deactivated"],
)
def test_a_session_that_has_ended_gets_no_more_of_its_cached_pages(run, stranger, end_it):
    client = browser(stranger)
    assert is_from_memory(client, "/")
    assert stranger.username in client.get("/").text

    end_it(User.objects.filter(id=stranger.id))

    assert client.get("/").content == browser().get("/").content


@pytest.mark.parametrize("change", [{"username": "renamed"}, {"is_staff": True}])
def test_a_cached_page_follows_a_change_to_its_reader(run, stranger, change):
    client = browser(stranger)
    assert is_from_memory(client, "/")

    User.objects.filter(id=stranger.id).update(**change)

    assert client.get("/").templates


def test_the_form_on_a_cached_page_works_in_another_of_the_users_browsers(owner):
    first = browser(owner).get("/")
    other = browser(owner)
    page = other.get("/", headers={"If-None-Match": first["ETag"]})
    [token] = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)

    assert not page.templates
    assert other.post("/accounts/logout/", {"csrfmiddlewaretoken": token}).status_code == 302


def test_a_new_invitation_shows_on_a_cached_page(owner, stranger):
    assert is_from_memory(browser(owner), "/")

    Invitation.objects.create(team=Team.objects.create(name="Lab"), invitee=owner, inviter=stranger)

    assert "1 invitation" in browser(owner).get("/").text


def test_a_cached_page_follows_an_invitation_to_an_address(owner, stranger):
    lab = Team.objects.create(name="Lab")
    Invitation.objects.create(team=lab, address="new@example.org", inviter=stranger)
    address = EmailAddress.objects.create(user=owner, email="new@example.org")
    shown = ["1 invitation" in browser(owner).get("/").text]

    address.set_verified()
    shown.append("1 invitation" in browser(owner).get("/").text)
    lab.members.add(owner)
    shown.append("1 invitation" in browser(owner).get("/").text)

    assert shown == [False, True, False]


def test_a_runs_team_and_staff_always_see_it_afresh(run, owner, staff, stranger):
    page = f"/runs/{run.id}/"

    assert [is_from_memory(browser(user), page) for user in (None, stranger, owner, staff)] == [
        True,
        True,
        False,
        False,
    ]


def test_a_run_with_work_under_way_is_shown_afresh(run):
    assert is_from_memory(browser(), f"/runs/{run.id}/")

    enqueue(Job.Kind.CROSS_CHECK, run)

    assert not is_from_memory(browser(), f"/runs/{run.id}/")


def test_compare_offers_a_private_run_as_soon_as_there_is_one(run, owner):
    published_run(RESULTS)
    assert is_from_memory(browser(owner), "/compare/")

    private = graded_run(RESULTS, uploaded_by=owner)

    assert str(private.id) in browser(owner).get("/compare/").text
    assert str(private.id) not in browser().get("/compare/").text


def test_logs_that_a_team_hides_again_leave_the_cache_at_once(make_world):
    ids = make_world(published=True, artifacts_public=True)
    run, address = Run.objects.get(id=ids["run"]), "/runs/{run}/attempts/{attempt}/files/{log}/".format(**ids)
    browser().get(address)  # The first visit screens the file.
    assert is_from_memory(browser(), address)

    change_choices(run, user=run.uploaded_by, artifacts_public=False)

    assert browser().get(address).status_code == 404


def test_new_labels_show_on_a_cached_competition(api, import_labels):
    before = api().get(f"/api/v1/competitions/{CACTUS}/").json()

    import_labels(CACTUS)

    assert before["labels"] is None
    assert api().get(f"/api/v1/competitions/{CACTUS}/").json()["labels"]["version"] == 1


def test_a_cached_answer_still_needs_a_good_token_within_its_scope(api, owner):
    client = api(owner)
    assert client.get(BOARD).status_code == 200

    ApiToken.objects.update(scope=ApiToken.Scope.VALIDATE)
    assert client.get(BOARD).status_code == 403
    ApiToken.objects.all().delete()
    assert client.get(BOARD).status_code == 401


def test_the_store_keeps_the_latest_read_within_its_bytes():
    store, answer = Store(25_000), Answer({}, bytes(8000), "", has_form=False)
    store.put(b"first", answer)
    store.put(b"second", answer)
    store.get(b"first")

    store.put(b"third", answer)
    store.put(b"too large", Answer({}, bytes(30_000), "", has_form=False))

    assert [key for key in (b"first", b"second", b"third", b"too large") if store.get(key)] == [
        b"first",
        b"third",
    ]
