"""The one parser of cells that list equal groups of items, such as boxes or the runs of a mask."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from grading.metrics.spans import Integers, spans
from grading.metrics.words import count_pieces, is_single_spaced
from grading.tables.cells import MISSING_MARKERS, Cells, replace_where
from grading.tables.reasons import counted, quoted

BATCH_BYTES = 2**20
# A cell is held whole, so these bound memory. They admit a coin toss for each of 40 million pixels.
MAX_BYTES_PER_CELL = 128 * 2**20
MAX_ITEMS_PER_CELL = 25_000_000

# What `str.split()` takes for one gap, unless it is a single space already.
_UNTIDY_GAP = r"[\s\x1c-\x1f]{2,}|[\s\x1c-\x1f&&[^ ]]"


@dataclass(frozen=True, kw_only=True)
class Groups(Cells):
    """Parsed groups take several times the room of their text. So `read` checks the text and keeps it, and
    a metric takes the groups in `batches`, as frames with a `row` column and a column for each field."""

    noun: str
    fields: Mapping[str, Cells]
    blanks: Sequence[str] = MISSING_MARKERS
    """Whole cells that stand for no groups. An empty cell is refused unless it is one of them."""
    required: bool = False
    """Refuses a cell without groups."""
    single_spaces: bool = False
    """Cuts at every space, rather than at each stretch of white space."""
    ascending: str | None = None
    """A field that may not decrease within a cell."""

    @property
    def expected(self) -> str:
        form = f"'{' '.join(self.fields)}' for each {self.noun}"
        if self.required:
            return f"{form}, at least once"
        if "" in self.blanks:
            return f"{form}, or nothing"
        return f"{form}, or {repr(self.blanks[0]) if self.blanks else 'a space'} for none"

    def read(self, cells: pl.Series) -> pl.Series:
        is_too_long = cells.str.len_bytes() > MAX_BYTES_PER_CELL
        texts = self._tidy(replace_where(is_too_long, cells, ""))
        items = _count_items(texts)
        is_faulty = is_too_long.to_numpy() | (items > MAX_ITEMS_PER_CELL) | (items % len(self.fields) != 0)
        if self.required:
            is_faulty |= items == 0
        elif "" not in self.blanks:
            is_faulty |= (cells == "").to_numpy()
        for groups in self.batches(replace_where(pl.Series(is_faulty), texts, "")):
            is_faulty[groups["row"].filter(self._faults(groups)).to_numpy()] = True
        return replace_where(pl.Series(is_faulty), texts, None)

    def describe(self, cell: str) -> str:
        if len(cell.encode()) > MAX_BYTES_PER_CELL:
            return f"over {MAX_BYTES_PER_CELL:,} bytes, far more than this competition needs"
        text = self._tidy(pl.Series([cell]))
        items = int(_count_items(text)[0])
        if not items:
            return "only white space" if cell else "empty"
        if items > MAX_ITEMS_PER_CELL:
            return f"over {MAX_ITEMS_PER_CELL:,} items, far more than this competition needs"
        if self.single_spaces and text.str.contains("^ |  | $").item():
            return "a leading, trailing or doubled space, which counts as an empty item"
        if items % len(self.fields):
            return f"{counted(items, 'item')}, not a multiple of {len(self.fields)}: {quoted(cell)}"
        return self._describe_first_fault(text)

    def batches(self, texts: pl.Series) -> Iterator[pl.DataFrame]:
        """The groups of texts from `read`, in written order. A row is never split between batches."""
        for rows in spans(texts.str.len_bytes().to_numpy().astype(np.int64), BATCH_BYTES):
            yield pl.concat(self._typed(items, rows.start) for items in _split(texts[rows], len(self.fields)))

    def parse(self, texts: pl.Series) -> pl.DataFrame:
        """Parse all the groups into one frame. Use it for the answers, and `batches` for a submission."""
        return pl.concat(self.batches(texts), rechunk=True)

    def _tidy(self, cells: pl.Series) -> pl.Series:
        texts = replace_where(cells.is_in(self.blanks), cells, "")
        if self.single_spaces or is_single_spaced(texts):
            return texts
        return texts.str.replace_all(_UNTIDY_GAP, " ").str.strip_chars(" ")

    def _typed(self, items: pl.Series, first_row: int) -> pl.DataFrame:
        width = len(self.fields)
        rows = np.arange(first_row, first_row + len(items), dtype=np.int32)
        flat = items.explode(keep_nulls=False)
        return pl.DataFrame(
            {
                "row": np.repeat(rows, items.list.len().fill_null(0).to_numpy() // width),
                **{
                    name: kind.read(flat.gather_every(width, position))
                    for position, (name, kind) in enumerate(self.fields.items())
                },
            }
        )

    def _faults(self, groups: pl.DataFrame) -> pl.Series:
        is_faulty = pl.any_horizontal(pl.all().is_null())
        if self.ascending:
            row, field = pl.col("row"), pl.col(self.ascending)
            is_faulty |= ((row == row.shift()) & (field < field.shift())).fill_null(False)
        return groups.select(is_faulty).to_series()

    def _describe_first_fault(self, text: pl.Series) -> str:
        groups = next(self.batches(text))
        index = self._faults(groups).arg_true()[0]
        for position, (name, kind) in enumerate(self.fields.items()):
            if groups[name][index] is None:
                item = _item_at(text, index * len(self.fields) + position)
                return f"the {name} of {self.noun} {index + 1:,} is {quoted(item)}, not {kind.expected}"
        return f"the {self.ascending} of {self.noun} {index + 1:,} is lower than the one before it"


def _count_items(texts: pl.Series) -> Integers:
    return count_pieces(texts).cast(pl.Int64).to_numpy()


def _split(texts: pl.Series, width: int) -> Iterator[pl.Series]:
    """Lists of items, null for an empty text. One long text comes in pieces, each of whole groups."""
    if len(texts) > 1 or texts.str.len_bytes().item() <= BATCH_BYTES:
        yield replace_where(texts == "", texts, None).str.split(" ")
        return
    text, start = texts.cast(pl.Binary).item(), 0
    while start <= len(text):
        end = text.find(b" ", start + BATCH_BYTES)
        if end < 0:
            end = len(text)
        elif lacking := -(text.count(b" ", start, end) + 1) % width:
            end = next(re.compile(rb"( [^ ]*){%d}" % lacking).finditer(text, end)).end()
        yield pl.Series([text[start:end].decode()]).str.split(" ")
        start = end + 1


def _item_at(text: pl.Series, index: int) -> str:
    for items in _split(text, width=1):
        if index < len(items[0]):
            break
        index -= len(items[0])
    return str(items[0][index])
