"""The commands that run a Medalboard installation."""

import os
from enum import StrEnum
from typing import Annotated

import typer

from cli.bootstrap import run_management_command, start_django
from cli.output import fail, note


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    demo: Annotated[bool, typer.Option("--demo", help="Add the practice benchmark and some runs.")] = False,
) -> None:
    """Migrate, then run the site, a worker and the sweep, until SIGINT or SIGTERM."""
    from cli.serving import serve_forever

    start_django()
    _check_sandbox()
    raise typer.Exit(serve_forever(host, port, demo=demo))


def worker(
    queues: Annotated[str, typer.Option(help="Separated by commas. By default, all that it can serve.")] = "",
    device: Annotated[Device, typer.Option(help="Where to grade.")] = Device.AUTO,
    concurrency: Annotated[int, typer.Option(min=1, help="Jobs at a time.")] = min(os.cpu_count() or 1, 4),
) -> None:
    """Run a worker alone."""
    start_django()
    from server.jobs.models import Queue
    from server.jobs.startup import run_worker

    chosen = [name.strip() for name in queues.split(",") if name.strip()] or Queue.values
    if unknown := [name for name in chosen if name not in Queue.values]:
        fail(f"There is no queue {unknown[0]!r}. There is: {', '.join(Queue.values)}.")
    if device is Device.CUDA:
        fail("Grading runs on the CPU only. Use --device cpu.")
    _check_sandbox()
    raise typer.Exit(run_worker(chosen, concurrency))


def manage(context: typer.Context) -> None:
    """Django's commands, and import_labels, import_benchmark and create_token."""
    run_management_command(context.args, program="medalboard manage")


def _check_sandbox() -> None:
    from django.conf import settings

    from grading.sandbox import protections

    if protections().complete:
        return
    if settings.PRODUCTION:
        fail(f"A production installation does not start without its sandbox. {protections().describe()}")
    note(f"Warning: {protections().describe()}")
