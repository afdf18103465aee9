from django.db import models
from django.utils.translation import gettext_lazy as _

from grading.statistics import Rate, is_ranked
from server.immutable import ImmutableModel
from server.runs.models import ManifestRevision, Run, Track, Trust


class Standing(ImmutableModel):
    """How a run stood on the board from one moment on. Any change, delisting included, adds another."""

    run = models.ForeignKey(Run, on_delete=models.PROTECT, related_name="standings")
    listed = models.BooleanField()
    trust = models.CharField(max_length=20, choices=Trust)
    track = models.CharField(max_length=20, choices=Track)
    revision = models.ForeignKey(ManifestRevision, on_delete=models.PROTECT, related_name="+")
    grade_ids = models.JSONField(help_text="The grades that were counted.")
    reason = models.TextField()

    def __str__(self) -> str:
        return f"{self.run_id} as of {self.created_at:%Y-%m-%d %H:%M}"


class Figures(ImmutableModel):
    """A run's rates, in percent, over one set of competitions. They are null unless the status is `ready`."""

    class Status(models.TextChoices):
        READY = "ready", _("Ready")
        AWAITING_LABELS = "awaiting_labels", _("Awaiting labels")
        GRADING = "grading", _("Grading")

    standing = models.ForeignKey(Standing, on_delete=models.PROTECT, related_name="figures")
    split = models.SlugField(db_index=False)
    category = models.CharField(max_length=100, blank=True, help_text="Empty for the whole split.")
    without_known_issues = models.BooleanField()

    status = models.CharField(max_length=20, choices=Status)
    seeds = models.PositiveSmallIntegerField()
    competitions = models.PositiveSmallIntegerField()
    attempted = models.PositiveSmallIntegerField(help_text="Competitions with at least one attempt.")

    mean = models.FloatField(null=True)
    sem = models.FloatField(null=True)
    variance = models.FloatField(null=True)
    ci_low = models.FloatField(null=True)
    ci_high = models.FloatField(null=True)
    gold = models.FloatField(null=True)
    silver = models.FloatField(null=True)
    bronze = models.FloatField(null=True)
    valid = models.FloatField(null=True)
    above_median = models.FloatField(null=True)
    pass_at_3 = models.FloatField(null=True)

    class Meta:
        verbose_name_plural = "figures"
        constraints = [
            models.UniqueConstraint(
                fields=["category", "without_known_issues", "split", "standing"], name="one_figure_per_scope"
            )
        ]

    def __str__(self) -> str:
        return f"{self.split}: {self.mean}"

    @property
    def rate(self) -> Rate | None:
        if self.mean is None:
            return None
        interval = None if self.ci_low is None or self.ci_high is None else (self.ci_low, self.ci_high)
        return Rate(mean=self.mean, sem=self.sem, variance=self.variance, ci95=interval)

    @property
    def coverage(self) -> float:
        return self.attempted / self.competitions

    @property
    def ranked(self) -> bool:
        return self.mean is not None and is_ranked(self.seeds, self.attempted, self.competitions)
