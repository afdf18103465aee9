from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from server.accounts.models import User
from server.immutable import ImmutableModel
from server.jobs.models import Job
from server.runs.models import Attempt, Grade, Medal, Run


class ReplayState(models.TextChoices):
    QUEUED = "queued", pgettext_lazy("replay", "Queued")
    RUNNING = "running", pgettext_lazy("replay", "Running")
    MATCHED = "matched", pgettext_lazy("replay", "Matched")
    MISMATCHED = "mismatched", pgettext_lazy("replay", "Mismatched")
    FAILED = "failed", pgettext_lazy("replay", "Failed")


class ReplayCause(models.TextChoices):
    """Why a replay did not match: the values of `Mismatch` and `Cause` in `grading.replay`, and our own."""

    INVALID = "invalid", _("The file that the code wrote is invalid.")
    NO_MEDAL = "no_medal", _("The claim earns a medal, and the replay does not.")
    WORSE = "worse", _("The replay is more than 5 human percentiles worse than the claim.")

    NO_CODE = "no_code", _("The attempt has no code/solution.py, or no code for the manifest’s command.")
    BAD_PATHS = "bad_paths", _("The manifest’s replay paths cannot be used.")
    EXIT = "exit", _("The code ended with an error.")
    TIME = "time", _("The code ran out of time.")
    MEMORY = "memory", _("The code ran out of memory.")
    PROCESSES = "processes", _("The code started too many processes or threads.")
    DISK = "disk", _("The code filled its disk.")
    NO_OUTPUT = "no_output", _("The code left no submission file. A link does not count as one.")

    SERVER = "server", _("The server could not carry out the replay.")
    CLOSED = "closed", _("The run was closed before the replay finished.")


class Placement(models.TextChoices):
    AUTO = "auto", _("As the code needs")
    CPU = "cpu", _("On the CPU")
    GPU = "gpu", _("On a GPU")


class Replay(models.Model):
    """One running of an attempt's code. Until it has a verdict, its job says where it stands."""

    attempt = models.ForeignKey(Attempt, on_delete=models.PROTECT, related_name="replays")
    claim = models.ForeignKey(Grade, on_delete=models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, null=True, on_delete=models.SET_NULL, related_name="replay")
    needs_gpu = models.BooleanField(default=False)
    requested_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    verdict = models.CharField(max_length=20, choices=ReplayState, blank=True)
    cause = models.CharField(max_length=20, choices=ReplayCause, blank=True)
    errors = models.JSONField(default=list)
    score = models.FloatField(null=True)
    medal = models.CharField(max_length=10, choices=Medal, blank=True)
    output_sha256 = models.CharField(max_length=64, blank=True, help_text="Stored with the bundles’ files.")
    finished_at = models.DateTimeField(null=True)

    withheld = models.JSONField(default=dict, help_text="Why each file was kept from the code, by path.")
    ids_shuffled = models.BooleanField(null=True, help_text="Null if the code never ran.")
    log = models.TextField(blank=True)
    exit_status = models.IntegerField(null=True)
    seconds = models.FloatField(null=True)
    peak_memory_bytes = models.PositiveBigIntegerField(null=True)
    device = models.CharField(max_length=200, blank=True)
    capped_by = models.CharField(max_length=20, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Replay {self.pk} of {self.attempt}"

    @property
    def state(self) -> ReplayState:
        if self.verdict:
            return ReplayState(self.verdict)
        if self.job and self.job.status in Job.ACTIVE:
            return ReplayState(self.job.status)
        return ReplayState.FAILED

    @property
    def why(self) -> ReplayCause | None:
        if self.cause:
            return ReplayCause(self.cause)
        return ReplayCause.CLOSED if self.state == ReplayState.FAILED else None

    @property
    def hours(self) -> float | None:
        return None if self.seconds is None else self.seconds / 3600

    @property
    def withheld_files(self) -> list[tuple[str, str]]:
        """By path from the attempt's folder."""
        folder = f"{self.attempt.folder}/"
        return sorted((path.removeprefix(folder), reason) for path, reason in self.withheld.items())


class Sample(ImmutableModel):
    """The attempts on which a run's trust rests. It is drawn once, so nobody can try for a luckier one."""

    run = models.OneToOneField(Run, on_delete=models.PROTECT, related_name="sample")
    attempts = models.ManyToManyField(Attempt, related_name="samples")
    medals = models.PositiveIntegerField(help_text="How many medal-winning attempts it was drawn from.")
    requested_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"Sample of run {self.run_id}"


class DataFolder(models.Model):
    """A folder that labels were imported from. Workers look in it for public data, and hide the rest."""

    path = models.TextField(unique=True)
    imported_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-imported_at"]

    def __str__(self) -> str:
        return self.path
