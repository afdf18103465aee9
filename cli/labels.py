from pathlib import Path
from typing import Annotated

import typer

from cli.output import fail, note


def pack_labels(
    directory: Annotated[Path, typer.Argument(help="A directory made by `mlebench prepare`.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to create.")] = Path(
        "medalboard-labels"
    ),
) -> None:
    """Collect just the answers and sample submissions of prepared data, for `manage import_labels`."""
    from rich.filesize import decimal

    from grading.labels import copy_prepared, explain_no_answers, find_prepared

    found = list(find_prepared(directory))
    if not found:
        fail(explain_no_answers(directory))
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        fail(f"{output} already exists. Choose another folder with --output.")
    size = 0
    try:
        output.mkdir(mode=0o700, parents=True, exist_ok=True)
        for source in found:
            size += copy_prepared(source, directory, output)
            note(source.competition + ("" if source.sample_submission else " (no sample submission)"))
    except OSError as error:
        fail(f"The labels could not be copied: {error}")
    note(f"Packed {len(found)} competitions, {decimal(size)}. Copy the folder to the server, and run there:")
    note(f"    medalboard manage import_labels {output.name}")
    typer.echo(output.resolve())
