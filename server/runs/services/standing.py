from server.audits.queries import has_new_medal_in_question
from server.boards.services import record_standing
from server.replays.queries import earned_trust
from server.runs.models import Run, State


def refresh_standing(run: Run, reason: str) -> None:
    """Something that a locked run's results or trust rest on has changed. If it is on the board, show it."""
    if run.state == State.PUBLISHED and not has_new_medal_in_question(run):
        run.trust = earned_trust(run)
        run.save(update_fields=["trust"])
        record_standing(run, reason)
