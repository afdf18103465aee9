"""The job that reads one attempt's logs and code, in the sandbox."""

from contextlib import ExitStack
from dataclasses import asdict

from grading.audit import AttemptAudit
from server import files
from server.audits.models import Audit, FindingStatus
from server.audits.plagiarism import index_attempt
from server.audits.rules import ABOUT_THE_BUDGET, Rule
from server.audits.services import lapse, raise_finding
from server.jobs.leases import finishing
from server.jobs.models import Job
from server.jobs.sandbox import run_sandboxed
from server.runs.models import Attempt, Run
from server.runs.services.pipeline import advance, audited_budget, start_audit


def audit_attempt(job: Job) -> None:
    assert job.attempt_id
    attempt = Attempt.objects.select_related("run__revision", "audit").get(id=job.attempt_id)
    budget = audited_budget(attempt.run.manifest)
    with ExitStack() as stack:
        locations = {
            file.path: stack.enter_context(files.bundle_files.local_path(file.sha256))
            for file in (*attempt.logs.all(), *attempt.code.all())
        }
        reply = run_sandboxed(
            "grading.audit.sandboxed:audit_files",
            {
                "competition": attempt.competition_id,
                "files": {path: str(location) for path, location in locations.items()},
                **budget,
            },
            readable=list(set(locations.values())),
        )
    with finishing(job) as run:
        if audited_budget(run.manifest) == budget:
            _record(run, attempt, AttemptAudit.from_dict(reply))
        else:  # It was edited meanwhile.
            start_audit(run, run.attempts.filter(id=attempt.id))
        advance(run)


def give_up(job: Job, run: Run, cause: str) -> None:
    """Someone must look by hand, or else a log that crashed the audit would be a way past it."""
    raise_finding(run, rule=Rule.UNAUDITED, attempt=job.attempt, explanation=cause)
    advance(run)


def _record(run: Run, attempt: Attempt, audit: AttemptAudit) -> None:
    found = [raise_finding(run, attempt=attempt, **asdict(finding)).id for finding in audit.findings]
    if hasattr(attempt, "audit"):  # The files are the same as then, and only the budget differs.
        about_the_budget = attempt.findings.filter(rule__in=ABOUT_THE_BUDGET, status=FindingStatus.OPEN)
        lapse(about_the_budget.exclude(id__in=found))
    else:
        Audit.objects.create(attempt=attempt, unread=[asdict(unread) for unread in audit.unread])
        index_attempt(attempt, audit.fingerprints)
