import pytest
from django.contrib import admin
from django.urls import reverse

from server.catalog.models import Competition
from tests.support.bundles import CACTUS
from tests.support.factories import published_run


def test_the_admin_holds_nothing_that_bears_on_a_result():
    ours = {model._meta.app_label for model in admin.site._registry if model.__module__.startswith("server.")}

    assert ours == {"accounts", "catalog"}


@pytest.mark.parametrize("model", list(admin.site._registry), ids=lambda model: model.__name__)
def test_every_list_opens(admin_client, model):
    assert (
        admin_client.get(
            reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        ).status_code
        == 200
    )


def test_a_superuser_can_edit_words_but_not_rules(admin_client):
    competition = Competition.objects.get(id=CACTUS)

    admin_client.post(
        reverse("admin:catalog_competition_change", args=[CACTUS]),
        {"credit": "Its hosts", "lower_is_better": "on"},
    )

    competition.refresh_from_db()
    assert (competition.credit, competition.lower_is_better) == ("Its hosts", False)
    thresholds = reverse("admin:catalog_thresholdversion_change", args=[competition.thresholds_id])
    assert admin_client.post(thresholds, {"gold": 0}).status_code == 403


def test_deleting_a_user_cannot_erase_a_run(admin_client):
    run = published_run({CACTUS: ["gold"]})

    response = admin_client.post(
        reverse("admin:accounts_user_delete", args=[run.uploaded_by_id]), {"post": "yes"}
    )

    assert response.context["protected"]
    run.refresh_from_db()
