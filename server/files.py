"""Files kept by checksum, through Django's storage API."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage, storages


def checksum(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH_DIR, prefix=f"{os.getpid()}-") as folder:
        yield Path(folder)


class _ScratchFile(File):  # type: ignore[type-arg]
    """A file that a local storage may move into place, so that it never holds half of one."""

    def temporary_file_path(self) -> str:
        return str(self.name)


@dataclass(frozen=True)
class Store:
    alias: str
    folder: str

    @property
    def storage(self) -> Storage:
        return storages[self.alias]

    def name(self, key: str) -> str:
        return f"{self.folder}/{key[:2]}/{key}"

    def exists(self, key: str) -> bool:
        return self.storage.exists(self.name(key))

    def open(self, key: str) -> IO[bytes]:
        return self.storage.open(self.name(key))

    def delete(self, key: str) -> None:
        self.storage.delete(self.name(key))

    def delete_folder(self, key: str) -> None:
        """Delete what was stored under keys that begin with this one and a slash."""
        with suppress(FileNotFoundError):
            for name in self.storage.listdir(self.name(key))[1]:
                self.delete(f"{key}/{name}")
        self.delete(key)

    def take(self, key: str, scratch_file: Path) -> None:
        """Store a scratch file, which may be gone afterwards."""
        if not self.exists(key):
            with scratch_file.open("rb") as stream:
                self.storage.save(self.name(key), _ScratchFile(stream))

    def add(self, source: Path) -> str:
        """Store a copy of someone else's file, and return its checksum."""
        with scratch_folder() as scratch:
            copy = shutil.copyfile(source, scratch / "copy")
            sha256 = checksum(copy)
            self.take(sha256, copy)
        return sha256

    @contextmanager
    def local_path(self, key: str) -> Iterator[Path]:
        """The file on this machine's disk, for as long as the block lasts."""
        if isinstance(self.storage, FileSystemStorage):
            yield Path(self.storage.path(self.name(key))).resolve(strict=True)
            return
        with scratch_folder() as scratch, self.open(key) as stream:
            with (scratch / key).open("wb") as copy:
                shutil.copyfileobj(stream, copy)
            yield scratch / key


uploads = Store("default", "uploads")
"""Archives that wait to be unpacked, by run id."""
upload_parts = Store("default", "parts")
"""Parts of resumable uploads, in a folder for each upload."""
bundle_files = Store("default", "bundles")
public_files = Store("default", "public")
answers = Store("labels", "answers")
"""Answers and sample submissions as they were imported. No view may use the labels storage."""
prepared_labels = Store("labels", "prepared")
"""Answers in the grader's own format: a cache, rebuilt whenever a file is absent."""
signing_keys = Store("labels", "keys")
