"""Keeps a frame in a Parquet file, with its plain numbers and text in a form that can be used where it lies.

Polars decodes Parquet into fresh memory, which every grade would pay for. So those columns are left out of
the Parquet data, and put end to end before the footer, where Parquet readers pass over them: first the
texts' buffers, then the arrays of numbers.
"""

import json
import mmap
import os
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from grading.tables.table import is_plain_numbers
from grading.tables.text_buffers import buffers_of, is_plain_text, texts_in

_ITEM_BYTES = 8
_ALIGNMENT = 64
_TRAILER_BYTES = 8
"""A Parquet file ends with four bytes for the length of its footer, and four for its signature."""
_LAYOUT = "layout"


def write_frame(frame: pl.DataFrame, path: Path, metadata: Mapping[str, str]) -> None:
    arrays = {
        column.name: column.head(0).to_numpy().dtype.str for column in frame if is_plain_numbers(column)
    }
    texts = {column.name: buffers_of(column) for column in frame if is_plain_text(column)}
    others = {column.name: column for column in frame if column.name not in arrays | texts}
    # Parquet would look each tag of a list up again, so it gets their codes, and the tags go with the texts.
    for name, column in others.items():
        if (tags := _tags_of(column)) is not None:
            texts[name], others[name] = buffers_of(tags), column.to_physical()
    sizes = {name: list(map(len, buffers)) for name, buffers in texts.items()}
    layout = {"columns": frame.columns, "rows": frame.height, "arrays": arrays, "texts": sizes}
    path.unlink(missing_ok=True)  # A frame that was read from the old file still points into it.
    pl.DataFrame(others).write_parquet(
        path,
        compression="uncompressed",  # Even LZ4 triples the time to load.
        statistics=False,
        metadata={**metadata, _LAYOUT: json.dumps(layout | {"is_mapped": not others})},
    )
    with path.open("r+b") as file:
        start = _seek_footer(file)
        footer = file.read()
        file.seek(start)
        file.write(bytes(-start % _ALIGNMENT))
        for buffer in chain.from_iterable(texts.values()):
            file.writelines([buffer, bytes(-len(buffer) % _ALIGNMENT)])
        for name in arrays:
            file.writelines(np.ascontiguousarray(chunk.to_numpy()).data for chunk in frame[name].get_chunks())
        file.write(footer)


def read_frame(path: Path) -> tuple[pl.DataFrame, dict[str, str]]:
    """Read a file from `write_frame`, or any Parquet file, and its metadata."""
    with path.open("rb") as file:
        metadata = pl.read_parquet_metadata(file)
        file.seek(0)
        if _LAYOUT not in metadata:
            return pl.read_parquet(file), metadata
        layout = json.loads(metadata[_LAYOUT])
        columns = {} if layout.get("is_mapped") else pl.read_parquet(file).to_dict()
        content = memoryview(mmap.mmap(file.fileno(), _seek_footer(file), access=mmap.ACCESS_READ))
    end = len(content)

    def take_last(size: int, alignment: int) -> memoryview:
        nonlocal end
        end -= size + -size % alignment
        return content[end : end + size]

    for name, dtype in reversed(layout["arrays"].items()):
        numbers = take_last(layout["rows"] * _ITEM_BYTES, _ITEM_BYTES)
        columns[name] = pl.Series(name, np.frombuffer(numbers, dtype))
    for name, sizes in reversed(layout.get("texts", {}).items()):
        texts = texts_in(name, [take_last(size, _ALIGNMENT) for size in reversed(sizes)][::-1])
        codes = columns.get(name)
        columns[name] = texts if codes is None else codes.list.eval(pl.element().cat.to(pl.Enum(texts)))
    return pl.DataFrame([columns[name] for name in layout["columns"]]), metadata


def _tags_of(column: pl.Series) -> pl.Series | None:
    """The categories of a column of lists of an enum, if it has any."""
    inner = column.dtype.inner if isinstance(column.dtype, pl.List) else None
    return inner.categories if isinstance(inner, pl.Enum) and len(inner.categories) else None


def _seek_footer(file: IO[bytes]) -> int:
    file.seek(-_TRAILER_BYTES, os.SEEK_END)
    length = int.from_bytes(file.read(4), "little")
    return file.seek(-_TRAILER_BYTES - length, os.SEEK_END)
