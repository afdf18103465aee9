from datetime import timedelta

from django.test import Client
from django.utils import timezone

from server.accounts.models import ApiToken
from server.accounts.services import issue_token


def works(token):
    return Client().get("/api/v1/me/", headers={"Authorization": f"Bearer {token}"}).status_code == 200


def test_a_token_is_shown_once_stored_hashed_and_revoked(send, visit, owner):
    page = send("/accounts/tokens/", owner, name="cluster", lifetime=30)

    [token] = page.texts("#new-token")
    assert works(token)
    assert "no-store" in page.response["Cache-Control"]
    record = ApiToken.objects.values().get()
    assert token not in str(record)
    assert round((record["expiry"] - record["created"]) / timedelta(days=1)) == 30

    later = visit("/accounts/tokens/", owner)
    assert (later.texts(".roster strong"), token in later.response.text) == (["cluster"], False)

    [revoke] = later.attributes(".roster form", "action")
    assert send(revoke, owner).texts(".roster li") == []
    assert not works(token)


def test_an_expired_token_is_neither_listed_nor_accepted(visit, owner):
    token = issue_token(owner, name="old")
    ApiToken.objects.update(expiry=timezone.now() - timedelta(seconds=1))

    assert visit("/accounts/tokens/", owner).texts(".roster li") == []
    assert not works(token)


def test_nobody_sees_or_revokes_anothers_token(send, visit, owner, staff):
    token = issue_token(owner, name="cluster")

    assert visit("/accounts/tokens/", staff).texts(".roster li") == []
    assert send(f"/accounts/tokens/{ApiToken.objects.get().digest}/revoke/", staff).status == 404
    assert works(token)
