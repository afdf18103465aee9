"""Names the run and the job in every line that is logged on their behalf."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_subject: ContextVar[Mapping[str, object]] = ContextVar("subject")


@contextmanager
def about(**fields: object) -> Iterator[None]:
    token = _subject.set({**_subject.get({}), **fields})
    try:
        yield
    finally:
        _subject.reset(token)


class SubjectFilter(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        vars(record).update(_subject.get({}))
        return True
