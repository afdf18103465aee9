from server.jobs import leases, runner
from server.jobs.capacity import Capacity
from server.jobs.models import Job
from server.jobs.worker import WorkerProcess
from server.runs.queries import waiting_for
from tests.support.bundles import CACTUS, seed_folders


def test_a_large_attempt_waits_for_a_worker_with_the_memory_and_says_so(import_labels, receive, settings):
    import_labels(CACTUS)
    run = receive(seed_folders(CACTUS, "perfect"))
    runner.perform(leases.claim_next("grading", "test"))
    job = Job.objects.get(kind="grade")
    assert job.memory_bytes == 4 * (job.attempt.submission.size + job.attempt.competition.labels.size)
    Job.objects.filter(id=job.id).update(memory_bytes=2048)

    busy = Capacity(memory_bytes=2048, memory_in_use=1)
    assert leases.claim_next("grading", "test", busy) is None  # Nor does the audit pass it.

    settings.WORKER_MEMORY_BYTES = 2047
    small = WorkerProcess()
    small.beat({"queues": ["grading"], "concurrency": 1})
    small.drain("grading")
    run.refresh_from_db()
    assert waiting_for(run) == ["An attempt needs 2.0\xa0KB of memory, which no worker that is online has."]
    assert leases.claim_next("grading", "test", Capacity(memory_bytes=2048)) == job
