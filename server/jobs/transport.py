"""Kombu's filesystem transport, made safe for several processes that may be killed at any moment."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    # Fanout keeps bindings in files that are rewritten in place, and nothing here broadcasts.
    supports_fanout = False
    get_table = virtual.Channel.get_table  # type: ignore[assignment]

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        # Kombu writes under the final name, so a consumer can take an empty message and crash on it.
        path = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")
        draft = path.with_suffix(".draft")
        draft.write_text(dumps(payload))
        draft.rename(path)


class Transport(filesystem.Transport):
    Channel = Channel
