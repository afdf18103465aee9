from typing import Any

from django.core.paginator import Paginator
from django.http import Http404
from django.views.generic import TemplateView

from frontend.views.base import RunMixin
from grading.certificates import key_text
from server.certificates.queries import certificates
from server.certificates.signing import public_key

CERTIFICATES_ON_A_PAGE = 50


class CertificatesView(RunMixin, TemplateView):
    template_name = "runs/certificates.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        if not self.run.is_public:
            raise Http404
        issued = Paginator(
            certificates().filter(standing__run=self.run).defer("statement"), CERTIFICATES_ON_A_PAGE
        )
        return super().get_context_data(
            page=issued.get_page(self.request.GET.get("page")), key=key_text(public_key()), **context
        )
