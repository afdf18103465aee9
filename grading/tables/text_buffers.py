"""A column of text as Arrow's buffers, which Polars can use where they lie."""

from collections.abc import Sequence

import nanoarrow
import polars as pl

_VIEW_BYTES = 16


def is_plain_text(column: pl.Series) -> bool:
    return column.dtype == pl.String and not column.is_empty() and not column.has_nulls()


def buffers_of(texts: pl.Series) -> list[memoryview]:
    """Return the buffers of plain text: each row's view, the bytes that views point into, and their sizes."""
    [array] = nanoarrow.c_array_stream(texts.rechunk())
    _nulls, views, *others = (memoryview(buffer).cast("B") for buffer in array.view().buffers)
    return [views[array.offset * _VIEW_BYTES :][: len(texts) * _VIEW_BYTES], *others]


def texts_in(name: str, buffers: Sequence[memoryview]) -> pl.Series:
    """The reverse of `buffers_of`. It neither copies nor checks them, so they must be our own."""
    rows = len(buffers[0]) // _VIEW_BYTES
    array = nanoarrow.c_array_from_buffers(
        nanoarrow.string_view(), rows, [None, *buffers], null_count=0, validation_level="none"
    )
    return pl.Series(array).alias(name)
