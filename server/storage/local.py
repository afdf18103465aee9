import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from django.core.files.move import file_move_safe
from django.core.files.storage import FileSystemStorage

from server.storage.base import PrivateStorage

_DRAFT = ".draft"


class LocalStorage(PrivateStorage, FileSystemStorage):
    """Django's own writes under the final name, so a kill or a full disk could leave half a file there."""

    def _save(self, name: str, content: Any) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = path.with_name(f"{uuid.uuid4().hex}{_DRAFT}")
        try:
            if hasattr(content, "temporary_file_path"):
                file_move_safe(content.temporary_file_path(), str(draft))
            else:
                _write(content, draft)
            draft.chmod(0o600)
            publish(draft, path)
        finally:
            draft.unlink(missing_ok=True)
        return name

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def walk(self, folder: str) -> Iterator[str]:
        for path in Path(self.path(folder)).rglob("*"):
            if path.is_file() and path.suffix != _DRAFT:
                yield path.relative_to(self.location).as_posix()

    def check(self) -> None:
        os.scandir(self.location).close()


def publish(draft: Path, path: Path) -> None:
    """Give a finished file its name, in a way that survives a power cut."""
    _sync(draft)
    draft.replace(path)
    _sync(path.parent)


def _write(content: IO[bytes], path: Path) -> None:
    with path.open("wb") as stream:
        shutil.copyfileobj(content, stream)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
