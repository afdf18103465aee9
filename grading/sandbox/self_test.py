"""Tries, from inside a sandbox, what it must forbid. Nothing is sent anywhere."""

import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path


def breaches(allowed: str, forbidden: str) -> list[str]:
    """What this process can do, and should not. It must be able to read `allowed`."""
    Path(allowed).read_bytes()
    deeds: dict[str, Callable[[], object]] = {
        "read a file that it was not given": Path(forbidden).read_bytes,
        "write to a file": lambda: Path(allowed).open("a").close(),
        "open a socket": lambda: socket.socket().close(),
        "start a program": lambda: subprocess.run([sys.executable, "-c", ""], check=False),
    }
    return [name for name, deed in deeds.items() if _succeeds(deed)]


def _succeeds(deed: Callable[[], object]) -> bool:
    try:
        deed()
    except OSError:
        return False
    return True
