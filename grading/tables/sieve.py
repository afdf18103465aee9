"""Reads a file in which few rows are scored, without keeping the others."""

import numpy as np
import polars as pl

from grading.tables.csv_file import CsvFile
from grading.tables.header import ColumnSpec
from grading.tables.ids import all_differ
from grading.tables.lines import gathered, joined
from grading.tables.reader import read_batches
from grading.tables.table import Table, columns_of

_SLOTS_PER_ID = 32
"""About one unexpected id in this many shares a slot with an expected one, and is kept too."""


def read_expected_rows(
    file: CsvFile, spec: ColumnSpec, expected: pl.DataFrame, *, max_rows: int
) -> Table | None:
    """Read the rows that have the expected ids, and a few others, and raise what `read_table` would.

    Returns None if the rest may matter: where an id seems to repeat, or a rule for a whole column applies.
    """
    is_taken = np.zeros(1 << (expected.height * _SLOTS_PER_ID).bit_length(), np.bool_)
    last_slot = len(is_taken) - 1
    is_taken[expected.hash_rows().to_numpy().view(np.int64) & last_slot] = True
    hashes, kept = [], []
    for batch in read_batches(file, spec, max_rows=max_rows):
        hashes.append(columns_of(batch.frame, expected.columns).hash_rows().to_numpy())
        chosen = pl.Series(np.flatnonzero(is_taken[hashes[-1].view(np.int64) & last_slot]))
        # Gathering copies the texts, whereas a filter would keep the whole batch's buffers.
        kept.append(Table(batch.frame[chosen], gathered(batch.lines, chosen)))
    rows = pl.concat(part.frame for part in kept)
    is_finished = all(spec.columns[column.name].finish(column) is column for column in rows)
    if not (is_finished and all_differ(np.concatenate(hashes))):
        return None
    return Table(rows, joined([part.lines for part in kept]))
