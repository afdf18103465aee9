"""Batches of texts measured in bytes, since a count of rows says nothing of the memory that they need."""

from collections.abc import Iterator

import numpy as np
import polars as pl

BATCH_BYTES = 2 * 2**20


def row_batches(texts: pl.Series) -> Iterator[slice]:
    """Runs of rows that hold at most `BATCH_BYTES`. A longer text is a batch of its own."""
    offsets = np.concatenate(([0], np.cumsum(texts.str.len_bytes().to_numpy(), dtype=np.int64)))
    start = 0
    while start < len(texts):
        fitting = int(np.searchsorted(offsets, offsets[start] + BATCH_BYTES, side="right")) - 1
        stop = max(fitting, start + 1)
        yield slice(start, stop)
        start = stop


def cut_at_spaces(text: pl.Series) -> Iterator[pl.Series]:
    """The one text of a series, in pieces of about `BATCH_BYTES` that keep words whole."""
    # As bytes, because one emoji would make a Python string four times the size.
    encoded: bytes = text.cast(pl.Binary).item()
    start = 0
    while (end := encoded.find(b" ", start + BATCH_BYTES)) != -1:
        yield pl.Series([encoded[start:end]]).cast(pl.String)
        start = end
    yield pl.Series([encoded[start:]]).cast(pl.String)
