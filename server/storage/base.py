from collections.abc import Iterator
from typing import Any, NoReturn

from django.core.files.storage import Storage


class PrivateStorage(Storage):
    def url(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ValueError("Files leave only through views that check who is asking.")

    def walk(self, folder: str) -> Iterator[str]:
        """The name of every file under a folder, at any depth."""
        raise NotImplementedError

    def is_public(self, name: str) -> bool:
        """Whether a stored file can be had without credentials."""
        return False

    def set_up(self) -> None:
        """Make the place where the files go, if it needs making."""

    def check(self) -> None:
        """Raise if that place cannot be reached."""
        raise NotImplementedError
