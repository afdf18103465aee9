"""The workbench: a run's findings beside their evidence."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _
from django.views.generic import TemplateView

from frontend.forms.findings import ReplyForm, RulingForm
from frontend.views.base import RunMixin, ServiceFormView, StaffMixin, TeamMixin
from server.audits import queries, services
from server.audits.evidence import context_of
from server.audits.models import Finding
from server.audits.notes import notes_by_competition
from server.audits.rules import Rule
from server.runs.models import Medal
from server.runs.permissions import is_insider, is_member, sees_artifacts, sees_scores
from server.runs.queries import approval_blockers, attempts_of

FINDINGS_ON_A_PAGE = 20


class WorkbenchView(RunMixin, TemplateView):
    template_name = "findings/workbench.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        run, viewer = self.run, self.request.user
        page = Paginator(queries.findings_of(run, viewer), FINDINGS_ON_A_PAGE).get_page(
            self.request.GET.get("page")
        )
        if viewer.is_staff:
            context |= {
                "blockers": approval_blockers(run),
                "notes": notes_by_competition(run),
                "medals": attempts_of(run).filter(grade__medal__in=Medal.values),
            }
        return super().get_context_data(
            page=page,
            findings=[(finding, context_of(finding, viewer)) for finding in page],
            tallies=queries.tally_by_rule(run, viewer),
            sees_scores=sees_scores(viewer, run),
            sees_artifacts=sees_artifacts(viewer, run),
            is_insider=is_insider(viewer, run),
            may_reply=is_member(viewer, run) and not run.is_closed,
            may_decide=viewer.is_staff and not run.is_closed,
            **context,
        )


class BackToWorkbench(RunMixin):
    def get_success_url(self) -> str:
        return reverse("run-findings", args=[self.run.id])


class FindingMixin(BackToWorkbench):
    @cached_property
    def finding(self) -> Finding:
        return get_object_or_404(
            queries.findings_of(self.run, self.request.user), id=self.kwargs["finding_id"]
        )

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(rule=Rule(self.finding.rule), attempt=self.finding.attempt, **context)


class ResolveFindingView(StaffMixin, FindingMixin, ServiceFormView):
    template_name = "findings/resolve.html"
    form_class = RulingForm
    success_message = _("Your decision was recorded.")

    def perform(self, form: RulingForm) -> None:
        services.resolve_finding(self.finding, reviewer=self.user, **form.cleaned_data)


class ResolveRuleView(StaffMixin, BackToWorkbench, ServiceFormView):
    template_name = "findings/resolve.html"
    form_class = RulingForm
    success_message = _("Your decision was recorded.")

    @cached_property
    def rule(self) -> Rule:
        if self.kwargs["rule"] not in Rule.values:
            raise Http404
        return Rule(self.kwargs["rule"])

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(rule=self.rule, whole_rule=True, **context)

    def perform(self, form: RulingForm) -> None:
        services.resolve_rule(self.run, self.rule, reviewer=self.user, **form.cleaned_data)


class ReplyView(TeamMixin, FindingMixin, ServiceFormView):
    template_name = "findings/reply.html"
    form_class = ReplyForm
    success_message = _("Your reply was added.")

    def perform(self, form: ReplyForm) -> None:
        services.reply_to_finding(self.finding, author=self.user, **form.cleaned_data)
