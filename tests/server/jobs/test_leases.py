from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from server import files
from server.jobs import leases, runner
from server.jobs.models import Job
from server.jobs.queue import enqueue
from server.jobs.sweep import sweep
from server.jobs.worker import WorkerProcess
from server.runs.models import Grade
from server.runs.queries import waiting_for
from server.runs.services.reviews import retry_attempt, withdraw_run
from tests.support.bundles import CACTUS, FOLDER, case
from tests.support.factories import graded_run
from tests.support.live import wait_for


def claim():
    return leases.claim_next("grading", "test")


def let_time_pass():
    past = timezone.now() - timedelta(seconds=5)
    Job.objects.update(lease_expires_at=past, available_at=past)


def queue_grading(attempts):
    run = graded_run({CACTUS: ["none"] * attempts})
    enqueue(Job.Kind.GRADE, run, list(run.attempts.all()))
    return run


@pytest.fixture
def unpacked(import_labels, receive):
    import_labels(CACTUS)
    run = receive({f"{FOLDER}/submission.csv": case(CACTUS, "perfect")})
    runner.perform(claim())
    return run


@pytest.mark.django_db(transaction=True)
def test_racing_workers_never_get_the_same_job():
    queue_grading(40)

    def claim_all(_thread):
        try:
            return [job.id for job in iter(claim, None)]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        claimed = [job for jobs in pool.map(claim_all, range(4)) for job in jobs]

    assert sorted(claimed) == list(Job.objects.order_by("id").values_list("id", flat=True))
    assert len(claimed) == 40


def test_a_small_run_alternates_with_a_huge_one_that_came_first(db):
    huge = queue_grading(20)
    claim(), claim()
    small = queue_grading(2)

    assert [claim().run for _ in range(5)] == [huge, small, huge, small, huge]


def test_an_attempt_is_never_queued_twice(db):
    run = queue_grading(3)
    enqueue(Job.Kind.GRADE, run, list(run.attempts.all()))

    assert Job.objects.count() == 3


def test_a_worker_that_outlives_its_lease_writes_nothing(unpacked, work):
    paused = claim()
    let_time_pass()
    sweep()
    let_time_pass()
    successor = claim()

    runner.perform(paused)
    assert not Grade.objects.exists()

    runner.perform(successor)
    assert Grade.objects.get().score == 1.0


def test_a_renewed_lease_is_left_alone(unpacked):
    job = claim()
    let_time_pass()

    leases.renew([job.lease])
    sweep()

    assert Job.objects.get(id=job.id).lease == job.lease


def test_a_run_withdrawn_in_mid_grade_gets_no_grade(unpacked, owner):
    job = claim()
    withdraw_run(unpacked, user=owner, reason="Wrong folder.")

    runner.perform(job)

    assert not Grade.objects.exists()


def test_an_attempt_that_always_kills_its_sandbox_ends_as_error_and_can_be_retried(
    unpacked, work, settings, staff
):
    allowed, settings.SANDBOX_MEMORY_BYTES = settings.SANDBOX_MEMORY_BYTES, 1
    for _ in range(runner.MAX_STRIKES):
        assert not Grade.objects.exists()
        let_time_pass()
        work()
    attempt = unpacked.attempts.get()
    assert attempt.grade.outcome == "error"

    settings.SANDBOX_MEMORY_BYTES = allowed
    retry_attempt(attempt, reviewer=staff)
    work()

    assert [grade.outcome for grade in attempt.grades.order_by("id")] == ["error", "scored"]


def test_a_storage_outage_postpones_work_and_is_never_the_files_fault(unpacked, work, tmp_path):
    with files.bundle_files.local_path(unpacked.attempts.get().submission.sha256) as stored:
        stored.rename(tmp_path / "away")
    for _ in range(runner.MAX_STRIKES + 1):
        let_time_pass()
        work()
    assert not Grade.objects.exists()
    assert claim() is None

    (tmp_path / "away").rename(stored)
    let_time_pass()
    work()

    assert Grade.objects.get().score == 1.0


def test_a_waiting_run_says_whether_a_worker_is_online(unpacked):
    unpacked.refresh_from_db()
    assert waiting_for(unpacked) == ["No worker is online. Work starts as soon as one is."]

    WorkerProcess().beat({"queues": ["grading"], "concurrency": 1})

    assert waiting_for(unpacked) == []


@pytest.mark.django_db(transaction=True)
def test_a_worker_finds_a_job_whose_message_was_lost(import_labels, receive, settings):
    settings.SWEEP_INTERVAL = timedelta(seconds=0.1)
    import_labels(CACTUS)
    worker = WorkerProcess()  # No broker is connected to it.
    worker.open_lanes("grading", 1)
    worker.start(["grading"], 1)
    try:
        receive({f"{FOLDER}/submission.csv": case(CACTUS, "perfect")})
        assert wait_for(Grade.objects.first, "the grade").score == 1.0
    finally:
        worker.sign_off()
