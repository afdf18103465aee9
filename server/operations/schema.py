"""Keeps the database's schema up to date."""

import fcntl

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate(*, only_if_behind: bool = False) -> None:
    """Migrate and load the shipped data. Commands that start together take turns."""
    with (settings.HOME / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (only_if_behind and is_migrated()):
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
