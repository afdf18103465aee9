from allauth.account.models import EmailAddress
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Now
from django.db.models.lookups import Exact

from server.accounts.models import ApiToken, Invitation, Team, User
from server.accounts.names import is_reserved, skeleton


def passes_for_a_team(name: str) -> bool:
    return Team.objects.shared().filter(Exact(skeleton(F("name")), skeleton(Value(name)))).exists()


def is_name_taken(name: str) -> bool:
    """Whether a reader could mistake it for a user's, a team's or a reserved name."""
    users = User.objects.filter(Exact(skeleton(F("username")), skeleton(Value(name))))
    return is_reserved(name) or passes_for_a_team(name) or users.exists()


def addresses_of(users: QuerySet[User]) -> list[str]:
    """An address counts if it is verified, or if the operator entered it."""
    unverified = EmailAddress.objects.filter(
        user=OuterRef("id"), email__iexact=OuterRef("email"), verified=False
    )
    reachable = users.filter(~Exists(unverified), is_active=True).exclude(email="")
    return list(reachable.values_list("email", flat=True))


def teams_of(user: User) -> QuerySet[Team]:
    """The user's own team first. Each has `member_count` and `run_count`."""
    teams = Team.objects.filter(id__in=user.teams.all()).annotate(
        member_count=Count("members", distinct=True), run_count=Count("runs", distinct=True)
    )
    return teams.order_by(F("personal_to").asc(nulls_last=True), "name")


def invitations_to(user: User) -> QuerySet[Invitation]:
    return user.invitations.select_related("team", "inviter")


def live_tokens(user: User) -> QuerySet[ApiToken]:
    tokens: QuerySet[ApiToken] = ApiToken.objects.filter(Q(expiry=None) | Q(expiry__gt=Now()), user=user)
    return tokens.order_by("-created")
