"""What staff do."""

from typing import Any

from django.db.models import QuerySet
from django.forms import Form
from django.utils.translation import gettext_lazy as _

from frontend.forms.reviews import AttachForm, ReasonForm, ReviewForm
from frontend.views.attempts import AttemptMixin
from frontend.views.base import RunMixin, ServiceFormView, StaffMixin
from frontend.views.runs import RunListView, RunPageMixin
from server.audits.queries import with_finding_counts
from server.runs.models import Run
from server.runs.queries import review_queue
from server.runs.services.reviews import (
    attach_to_published_row,
    retry_attempt,
    review_run,
    void_stuck_attempt,
)


class ReviewQueueView(StaffMixin, RunListView):
    template_name = "reviews/queue.html"

    def get_queryset(self) -> QuerySet[Run]:
        return with_finding_counts(review_queue())


class ReviewView(StaffMixin, RunPageMixin, ServiceFormView):
    """The run's own page, so that a reviewer whose approval is refused sees what has changed."""

    form_class = ReviewForm
    success_message = _("Your decision was recorded.")

    def perform(self, form: ReviewForm) -> None:
        review_run(self.run, reviewer=self.user, **form.cleaned_data)


class AttachView(StaffMixin, RunMixin, ServiceFormView):
    template_name = "reviews/attach.html"
    form_class = AttachForm
    success_message = _("The run was attached to the self-reported row.")

    def perform(self, form: AttachForm) -> None:
        attach_to_published_row(self.run, form.cleaned_data["result"], reviewer=self.user)


class RetryAttemptView(StaffMixin, AttemptMixin, ServiceFormView):
    template_name = "reviews/retry.html"
    form_class = Form
    success_message = _("The attempt is being graded again.")

    def perform(self, form: Any) -> None:
        retry_attempt(self.attempt, reviewer=self.user)


class VoidAttemptView(StaffMixin, AttemptMixin, ServiceFormView):
    template_name = "reviews/void.html"
    form_class = ReasonForm
    success_message = _("The attempt was voided.")

    def perform(self, form: ReasonForm) -> None:
        void_stuck_attempt(self.attempt, reviewer=self.user, reason=form.cleaned_data["reason"])
