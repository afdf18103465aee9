import pytest
from django.core.cache import cache

from server.api.views import account
from tests.support.uploads import Transfer, archive_of

ME = "/api/v1/me/"


@pytest.fixture(autouse=True)
def two_a_minute(settings):
    settings.REQUESTS_PER_MINUTE = 2


def statuses(client, count):
    return [client.get(ME).status_code for _ in range(count)]


def test_a_user_over_the_limit_is_told_when_to_come_back(api, owner, stranger, clock):
    assert statuses(api(owner), 2) == [200, 200]
    cache.clear()  # Another process has nothing of this one's memory.

    refusal = api(owner).get(ME)

    assert (refusal.status_code, refusal["Retry-After"]) == (429, "40")
    assert statuses(api(stranger), 1) == [200]
    clock.advance(seconds=40)
    assert statuses(api(owner), 3) == [200, 200, 429]


def test_a_machine_whose_clock_lags_does_not_start_the_count_again(api, owner, clock):
    statuses(api(owner), 2)
    clock.advance(seconds=-30)

    assert statuses(api(owner), 1) == [429]


def test_a_request_that_met_our_fault_is_not_counted(api, owner, monkeypatch):
    client = api(owner)
    client.raise_request_exception = False
    with monkeypatch.context() as broken:
        broken.setattr(account, "stored_bytes", lambda _user: 1 / 0)
        assert statuses(client, 3) == [500, 500, 500]

    assert statuses(client, 3) == [200, 200, 429]


def test_parts_are_not_counted(api, owner):
    assert Transfer(api(owner), archive_of(5)).send().complete().status_code == 202


def test_an_anonymous_cached_board_still_takes_one_query(api, django_assert_num_queries):
    api().get("/api/v1/leaderboards/mle-bench/")

    with django_assert_num_queries(3):
        assert [api().get("/api/v1/leaderboards/mle-bench/").status_code for _ in range(3)] == [200] * 3


def test_every_route_declares_the_limit(api):
    paths = api().get("/api/v1/schema/", {"format": "json"}).json()["paths"]

    declared = [operation["responses"]["429"] for path in paths.values() for operation in path.values()]

    assert {name for response in declared for name in response["headers"]} == {"Retry-After"}
