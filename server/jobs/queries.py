from server.jobs.models import Job, Worker
from server.runs.models import Run


def is_served(queue: str) -> bool:
    return any(queue in queues for queues in Worker.objects.online().values_list("queues", flat=True))


def jobs_ahead_of(run: Run) -> int | None:
    """How many jobs go before this run's next one: 0 while one of its own runs, None when it has none."""
    if run.jobs.filter(status=Job.Status.RUNNING).exists():
        return 0
    first = run.jobs.filter(status=Job.Status.QUEUED).order_by("turn").first()
    if first is None:
        return None
    waiting = Job.objects.filter(status=Job.Status.QUEUED, queue=first.queue, turn__lte=first.turn)
    return waiting.exclude(run=run).count()
