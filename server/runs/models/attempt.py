from django.db import models
from django.utils.translation import pgettext_lazy

from server.catalog.models import Competition, LabelVersion, ThresholdVersion
from server.immutable import ImmutableModel
from server.runs.models.run import Run


class Outcome(models.TextChoices):
    SCORED = "scored", pgettext_lazy("outcome", "Scored")
    INVALID = "invalid", pgettext_lazy("outcome", "Invalid")
    MISSING = "missing", pgettext_lazy("outcome", "Missing")
    NO_LABELS = "no_labels", pgettext_lazy("outcome", "Awaiting labels")
    ERROR = "error", pgettext_lazy("outcome", "Grading error")


class Medal(models.TextChoices):
    GOLD = "gold", pgettext_lazy("medal", "Gold")
    SILVER = "silver", pgettext_lazy("medal", "Silver")
    BRONZE = "bronze", pgettext_lazy("medal", "Bronze")


class BundleFile(ImmutableModel):
    """One file of a bundle. Its content is stored once, under its checksum, however many runs hold it."""

    run = models.ForeignKey(Run, on_delete=models.PROTECT, related_name="files")
    path = models.TextField(help_text="From the bundle's root.")
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64, db_index=True)

    def __str__(self) -> str:
        return self.path


class Attempt(models.Model):
    """One competition in one seed."""

    run = models.ForeignKey(Run, on_delete=models.PROTECT, related_name="attempts")
    competition = models.ForeignKey(Competition, on_delete=models.PROTECT, related_name="attempts")
    seed = models.PositiveSmallIntegerField()
    folder = models.TextField(blank=True)
    submission = models.ForeignKey(BundleFile, null=True, on_delete=models.PROTECT, related_name="+")
    logs = models.ManyToManyField(BundleFile, related_name="log_of")
    code = models.ManyToManyField(BundleFile, related_name="code_of")
    claim = models.JSONField(
        null=True, help_text="What the team's own grading report said, in a reported run."
    )
    superseded = models.BooleanField(default=False, help_text="It crashed, and a re-run took its place.")
    void_reason = models.TextField(blank=True, help_text="Public. A voided attempt earns nothing.")
    grade = models.OneToOneField(
        "Grade", null=True, on_delete=models.PROTECT, related_name="+", help_text="Null while it is awaited."
    )

    class Meta:
        ordering = ["competition_id", "seed", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["run", "competition", "seed"],
                condition=models.Q(superseded=False),
                name="one_counted_attempt_per_seed",
            )
        ]

    def __str__(self) -> str:
        return f"{self.competition_id}, seed {self.seed}"

    @property
    def voided(self) -> bool:
        return bool(self.void_reason)

    @property
    def medal(self) -> str | None:
        """The medal that counts, which for a voided attempt is not the one in its grade."""
        return (self.grade.medal or None) if self.grade and not self.voided else None

    @property
    def above_median(self) -> bool:
        return bool(self.grade and self.grade.above_median and not self.voided)


class Grade(ImmutableModel):
    attempt = models.ForeignKey(Attempt, on_delete=models.PROTECT, related_name="grades")
    outcome = models.CharField(max_length=20, choices=Outcome, db_index=True)
    score = models.FloatField(null=True)
    medal = models.CharField(max_length=10, choices=Medal, blank=True)
    above_median = models.BooleanField(default=False)
    errors = models.JSONField(default=list)
    score_if_repaired = models.FloatField(null=True, help_text="Shown, and never counted.")

    labels = models.ForeignKey(LabelVersion, null=True, on_delete=models.PROTECT, related_name="+")
    thresholds = models.ForeignKey(ThresholdVersion, on_delete=models.PROTECT, related_name="+")
    grader_version = models.CharField(max_length=20, blank=True)
    device = models.CharField(max_length=200, blank=True, help_text="What computed the score, if we did.")

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(outcome=Outcome.SCORED, score__isnull=False)
                | ~models.Q(outcome=Outcome.SCORED) & models.Q(score=None, medal="", above_median=False),
                name="only_scored_grades_have_results",
            )
        ]

    def __str__(self) -> str:
        return self.outcome if self.score is None else f"{self.outcome} {self.score}"
