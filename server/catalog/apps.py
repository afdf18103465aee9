from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


def _load_shipped_catalog(**kwargs: Any) -> None:
    from server.catalog.services import load_mle_bench
    from server.operations.schema import is_migrated

    if is_migrated():
        load_mle_bench()


class CatalogConfig(AppConfig):
    name = "server.catalog"

    def ready(self) -> None:
        # As Django does for permissions: whatever migrates a database also leaves it usable.
        post_migrate.connect(_load_shipped_catalog, sender=self)
