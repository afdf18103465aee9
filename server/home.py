"""The folder that holds an installation's state."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def open_home() -> Path:
    """`MEDALBOARD_HOME`, created if need be. It holds labels, so only its owner may enter it."""
    home = private_folder(os.environ.get("MEDALBOARD_HOME") or user_data_path("medalboard"))
    private_folder(home / "broker")
    return home


def private_folder(path: Path | str) -> Path:
    folder = Path(path).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def read_or_create_secret(path: Path, generate: Callable[[], str] = lambda: secrets.token_urlsafe(50)) -> str:
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(generate())
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):  # Another process got there first, and its secret stands.
                path.hardlink_to(draft.name)
    return path.read_text().strip()
