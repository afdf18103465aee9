"""The commands that run a Medalboard installation."""

import os
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from cli.bootstrap import run_management_command, start_django
from cli.output import fail, note

if TYPE_CHECKING:
    from grading.devices import Device as Gpu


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


def web(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
) -> None:
    """Migrate, then run the site alone, under Gunicorn."""
    from cli.serving import become_web_server

    start_django()
    become_web_server(host, port)


def scheduler() -> None:
    """Run the sweep alone: it puts lost jobs back, and sends mail."""
    from cli.serving import sweep_forever

    start_django()
    sweep_forever()


def worker(
    queues: Annotated[str, typer.Option(help="Separated by commas. By default, all that it can serve.")] = "",
    device: Annotated[
        Device,
        typer.Option(help="`cpu` leaves this machine's GPUs alone, and `cuda` grades on one at any size."),
    ] = Device.AUTO,
    concurrency: Annotated[int, typer.Option(min=1, help="Grading jobs at a time.")] = min(
        os.cpu_count() or 1, 4
    ),
    replays: Annotated[int, typer.Option(min=1, help="Replays at a time on the CPU.")] = 1,
) -> None:
    """Run a worker alone."""
    start_django()
    from django.conf import settings

    from grading.devices import find_devices
    from grading.replay.cgroups import room_for_cgroups
    from server.jobs.startup import run_worker

    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    gpus = [] if device is Device.CPU else find_devices(settings.DEVICE_DIR, visible=visible)
    if device is Device.CUDA and not gpus:
        fail(f"No usable NVIDIA device was found in {settings.DEVICE_DIR}.")
    _check_sandbox()
    gpus = _admit_gpus(gpus, forced=device is Device.CUDA)
    with room_for_cgroups():
        chosen = _choose_queues([name.strip() for name in queues.split(",") if name.strip()], bool(gpus))
        status = run_worker(chosen, concurrency, replays=replays, devices=gpus)
    raise typer.Exit(status)


def manage(context: typer.Context) -> None:
    """Django's commands, and import_labels, create_token, backup, restore, fsck and others."""
    run_management_command(context.args, program="medalboard manage")


def _admit_gpus(gpus: "list[Gpu]", *, forced: bool) -> "list[Gpu]":
    from django.conf import settings

    from server.jobs.gpu_grading import gpu_grading

    gpu_grading.min_rows = 0 if forced else settings.GPU_MIN_ROWS
    fit = gpu_grading.admit(gpus)
    if forced and not gpu_grading.devices:
        fail("No GPU can grade here. It needs PyTorch, from the `gpu` extra, and to agree with the CPU.")
    return fit


def _choose_queues(asked: list[str], has_gpu: bool) -> list[str]:
    """A queue that was asked for by name must be served. Any other is left out if it cannot be."""
    from server.jobs.models import Queue
    from server.replays.host import check_sandbox

    if unknown := [name for name in asked if name not in Queue.values]:
        fail(f"There is no queue {unknown[0]!r}. There is: {', '.join(Queue.values)}.")
    if Queue.GPU in asked and not has_gpu:
        fail("The gpu queue needs an NVIDIA device, and this worker has none.")
    chosen = asked or [name for name in Queue.values if has_gpu or name != Queue.GPU]
    if set(chosen) != {Queue.GRADING} and (problem := check_sandbox().problem):
        if Queue.REPLAY in asked:
            fail(f"Replays do not run without their sandbox. {problem}")
        note(f"This worker will run no replays. {problem}")
        return [name for name in chosen if name != Queue.REPLAY]
    return chosen


def _check_sandbox() -> None:
    from django.conf import settings

    from grading.sandbox import protections

    if protections().complete:
        return
    if settings.PRODUCTION:
        fail(f"A production installation does not start without its sandbox. {protections().describe()}")
    note(f"Warning: {protections().describe()}")
