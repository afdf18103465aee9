"""The file that says what a backup holds. It is written last, so a folder that has one is whole."""

import json
from datetime import datetime
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from server.errors import Refusal
from server.storage.local import publish

FORMAT = 1
NAME = "backup.json"


class Index(BaseModel):
    format: int = FORMAT
    taken_at: datetime
    migrations: list[tuple[str, str]]
    """All that were applied, which tell a later version what shape the rows have."""
    rows_sha256: str
    files: dict[str, dict[str, str]]
    """Checksums, by store and key."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            fields = json.loads((folder / NAME).read_bytes())
            if fields["format"] != FORMAT:
                raise Refusal(f"The backup has format {fields['format']}, and this version reads {FORMAT}.")
            return cls.model_validate(fields)
        except (OSError, ValueError, KeyError, TypeError, ValidationError) as error:
            raise Refusal(f"{folder} is not a finished backup: its {NAME} cannot be read.") from error

    def write(self, folder: Path) -> None:
        draft = folder / f"{NAME}.draft"
        draft.write_text(self.model_dump_json(indent=1))
        publish(draft, folder / NAME)

    @property
    def file_count(self) -> int:
        return sum(map(len, self.files.values()))


def rows_path(folder: Path, sha256: str) -> Path:
    return folder / f"rows-{sha256[:16]}.jsonl.gz"


def file_path(folder: Path, sha256: str) -> Path:
    return folder / "files" / sha256[:2] / sha256
