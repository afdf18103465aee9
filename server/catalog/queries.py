from collections import defaultdict

from django.db.models import QuerySet

from server.catalog.models import Competition, Split


def competitions() -> QuerySet[Competition]:
    with_versions = Competition.objects.select_related("benchmark", "thresholds", "labels")
    return with_versions.defer("thresholds__leaderboard").prefetch_related("splits")


def split_members(benchmark_id: str, *, without_known_issues: bool = False) -> dict[str, list[str]]:
    """The ids of each split's competitions, by the split's slug, in the splits' order."""
    links = Split.competitions.through.objects.filter(split__benchmark=benchmark_id)
    if without_known_issues:
        links = links.filter(competition__known_issue__isnull=True)
    members = defaultdict(list)
    for slug, competition in links.order_by("split__position", "competition_id").values_list(
        "split__slug", "competition_id"
    ):
        members[slug].append(competition)
    return dict(members)
