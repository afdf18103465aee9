from django.db.models import F

from server.boards.figures import Scoresheet
from server.boards.models import Figures, Standing
from server.catalog.models import Benchmark
from server.runs.models import Run, State


def record_standing(run: Run, reason: str) -> None:
    """Put a public run's present results on record, and so on the board. The caller holds the run's lock."""
    if not run.is_public:
        return
    assert run.revision
    sheet = Scoresheet(run)
    standing = Standing.objects.create(
        run=run,
        listed=run.state == State.PUBLISHED,
        trust=run.trust,
        track=run.track,
        revision=run.revision,
        grade_ids=sorted(one.grade_id for one in sheet.attempts.values() if one.grade_id and not one.voided),
        reason=reason,
    )
    if standing.listed:
        every_scope = list(sheet.every_scope())
        for figures in every_scope:
            figures.standing = standing
        Figures.objects.bulk_create(every_scope)
    run.standing = standing
    run.save(update_fields=["standing"])
    Benchmark.objects.filter(id=run.benchmark_id).update(board_version=F("board_version") + 1)
