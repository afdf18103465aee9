"""The one place where a submission's ids are checked and its rows are paired with the answers'."""

from collections.abc import Iterator
from enum import Enum, auto

import numpy as np
import polars as pl
from numpy.typing import NDArray

from grading.tables.reasons import EXAMPLES, InvalidTable, counted, first_few, quoted
from grading.tables.table import Table, broken_rule

ROWS_PER_JOIN = 1_000_000
# Few enough that temporary arrays stay in the cache, and take the memory of those before them.
_ROWS_PER_SLICE = 2**17
_UNPAIRED = np.iinfo(np.uint32).max
_HIGH_HALF = np.uint64(0xFFFF_FFFF_0000_0000)


class IdRule(Enum):
    ONCE_EACH = auto()
    """The answers' ids, once each, and no others."""
    AS_OFTEN_AS_ANSWERS = auto()
    """Ids may repeat. An id's nth row is paired with its nth row in the answers."""
    OTHERS_IGNORED = auto()
    """Further ids are expected, once each, because which ones are scored is secret."""


def matching_rows(given: Table, expected: pl.DataFrame, rule: IdRule) -> pl.Series | None:
    """For each row of ids in `expected`, its position in `given`. None if they already line up."""
    if are_equal(given.frame, expected):
        return None
    repeats = rule is IdRule.AS_OFTEN_AS_ANSWERS
    if not repeats and (sources := unshuffle(given.frame, expected)) is not None:
        return pl.Series(sources)
    if rule is IdRule.OTHERS_IGNORED:
        return _rows_among_others(given, expected)

    sources, is_known = _pair(given.frame, expected, repeats=repeats)
    is_absent = sources == _UNPAIRED
    if len(given) == expected.height and not is_absent.any():
        reasons = []
    else:
        reasons = [
            *_wrong_length(len(given), expected.height),
            *(repeated_ids(given) if rule is IdRule.ONCE_EACH else ()),
            *_unknown_ids(given, ~is_known, rule),
            *_absent_ids(expected, is_absent),
        ]
    if reasons:
        raise InvalidTable(*reasons)
    return pl.Series(sources)


def repeated_ids(ids: Table) -> Iterator[str]:
    """A reason, if any row of `ids` repeats an earlier one."""
    if _surely_distinct(ids.frame):
        return
    is_repeat = np.zeros(len(ids), np.bool_)
    for part in _parts(ids.frame, _part_count(len(ids)), repeats=False):
        is_first = part.drop("row").to_struct().is_first_distinct()
        is_repeat[part["row"].filter(~is_first).to_numpy()] = True
    if is_repeat.any():
        rows = ids.cite(is_repeat, _spelled(ids.frame))
        yield broken_rule(f"Each id in {_columns(ids.frame)} must appear only once", rows)


def _rows_among_others(given: Table, expected: pl.DataFrame) -> pl.Series:
    sources, _ = _pair(given.frame, expected, repeats=False)
    if reasons := [*repeated_ids(given), *_absent_secret_ids(expected, sources == _UNPAIRED)]:
        raise InvalidTable(*reasons)
    return pl.Series(sources)


def are_equal(given: pl.DataFrame, expected: pl.DataFrame) -> bool:
    """Compare a slice at a time, since Polars copies frames whose chunks do not line up."""
    return given.height == expected.height and all(
        given[rows].equals(expected[rows]) for rows in _slices(expected.height)
    )


def _surely_distinct(ids: pl.DataFrame) -> bool:
    first = ids.to_series()
    if first.dtype.is_integer() and _rises(first):
        return True
    return all_differ(_hashes(ids))


def all_differ(hashes: NDArray[np.uint64]) -> bool:
    """Whether no hash repeats. It sorts them in place."""
    hashes.sort()
    return bool((hashes[1:] != hashes[:-1]).all())


def _rises(numbers: pl.Series) -> bool:
    """Whether each number is greater than the one before. Slices spare Polars two copies of them all."""
    pieces = (numbers[rows.start : rows.stop + 1].to_numpy() for rows in _slices(len(numbers)))
    return all((piece[1:] > piece[:-1]).all() for piece in pieces)


def unshuffle(given: pl.DataFrame, expected: pl.DataFrame) -> NDArray[np.uint32] | None:
    """For each expected row, find the given row that equals it, faster than a join can.

    Returns None unless both frames hold the same rows.
    """
    if given.height != expected.height:
        return None
    sources = _pair_by_hash(given, expected)
    # The few ids whose hashes collide may have changed places. A join sorts those out.
    is_misplaced = _differences(given, sources, expected)
    if np.count_nonzero(is_misplaced) > ROWS_PER_JOIN:
        return None
    misplaced = np.flatnonzero(is_misplaced)
    places, _ = _pair(given[sources[misplaced]], expected[misplaced], repeats=False)
    if (places == _UNPAIRED).any():
        return None
    sources[misplaced] = sources[misplaced[places]]
    return sources


def _pair_by_hash(given: pl.DataFrame, expected: pl.DataFrame) -> NDArray[np.uint32]:
    """For each expected row, the given row whose hash has the same rank."""
    targets = _rows_by_hash(expected).astype(np.uint32)
    keys = _rows_by_hash(given)
    keys &= ~_HIGH_HALF
    for rows in _slices(len(keys)):
        keys[rows] |= targets[rows].astype(np.uint64) << np.uint64(32)
    del targets
    keys.sort()
    return keys.astype(np.uint32)


def _rows_by_hash(ids: pl.DataFrame) -> NDArray[np.uint64]:
    """Order rows by their hash.

    Each row's number rides in the low half of its hash, as sorting is much faster than arg-sorting.
    """
    keys = _hashes(ids)
    keys &= _HIGH_HALF
    for rows in _slices(len(keys)):
        keys[rows] |= np.arange(*rows.indices(len(keys)), dtype=np.uint64)
    keys.sort()
    return keys


def _differences(
    given: pl.DataFrame, sources: NDArray[np.uint32], expected: pl.DataFrame
) -> NDArray[np.bool_]:
    """Which expected rows differ from the given rows that `sources` pairs them with."""
    differs = np.zeros(expected.height, np.bool_)
    for column in map(pl.Series.rechunk, given):
        for rows in _slices(expected.height):
            differs[rows] |= (column[sources[rows]] != expected[column.name][rows]).to_numpy()
    return differs


def _pair(
    given: pl.DataFrame, expected: pl.DataFrame, *, repeats: bool
) -> tuple[NDArray[np.uint32], NDArray[np.bool_]]:
    """For each expected row the given row that has its id, and for each given row whether it has a match."""
    sources = np.full(expected.height, _UNPAIRED, np.uint32)
    is_known = np.zeros(given.height, np.bool_)
    if expected.is_empty() or given.is_empty():
        return sources, is_known
    count = _part_count(max(given.height, expected.height))
    for ours, theirs in zip(_parts(expected, count, repeats), _parts(given, count, repeats), strict=True):
        pairs = ours.join(theirs, on=[name for name in ours.columns if name != "row"], suffix="_given")
        given_rows = pairs["row_given"].to_numpy()
        sources[pairs["row"].to_numpy()] = given_rows
        is_known[given_rows] = True
    return sources, is_known


def _part_count(rows: int) -> int:
    return min(1 + rows // ROWS_PER_JOIN, 255)


def _parts(ids: pl.DataFrame, count: int, repeats: bool) -> Iterator[pl.DataFrame]:
    """Joining 13 million rows at once takes gigabytes. Equal ids hash alike, so they share a part."""
    keys = [f"key_{position}" for position in range(ids.width)]
    ids = ids.rename(dict(zip(ids.columns, keys, strict=True)))
    part_of_row = pl.concat(
        (rows.hash_rows() % count).cast(pl.UInt8) for rows in ids.iter_slices(ROWS_PER_JOIN)
    )
    for part in range(count):
        is_member = part_of_row == part
        members = ids.filter(is_member).with_columns(row=is_member.arg_true())
        yield members.with_columns(occurrence=pl.int_range(pl.len()).over(keys)) if repeats else members


def _hashes(ids: pl.DataFrame) -> NDArray[np.uint64]:
    hashes = np.empty(ids.height, np.uint64)
    for rows in _slices(ids.height):
        hashes[rows] = ids[rows].hash_rows().to_numpy()
    return hashes


def _slices(rows: int) -> Iterator[slice]:
    return (slice(start, start + _ROWS_PER_SLICE) for start in range(0, rows, _ROWS_PER_SLICE))


def _wrong_length(given: int, expected: int) -> Iterator[str]:
    if given != expected:
        yield f"The file has {counted(given, 'row')}; expected {expected:,}."


def _unknown_ids(given: Table, is_unknown: NDArray[np.bool_], rule: IdRule) -> Iterator[str]:
    if is_unknown.any():
        demand = f"Each id in {_columns(given.frame)} must be one of the sample submission's"
        if rule is IdRule.AS_OFTEN_AS_ANSWERS:
            demand += ", and appear no more often than there"
        yield broken_rule(demand, given.cite(is_unknown, _spelled(given.frame)))


def _absent_ids(expected: pl.DataFrame, is_absent: NDArray[np.bool_]) -> Iterator[str]:
    if total := int(is_absent.sum()):
        # Sorted, because the order of the answers' rows can follow their labels.
        absent = pl.concat(
            expected[rows].filter(is_absent[rows]).bottom_k(EXAMPLES, by=expected.columns)
            for rows in _slices(expected.height)
        )
        examples = first_few(map(quoted, _spelled(absent.sort(expected.columns))), total)
        yield f"The file lacks {counted(total, 'id')} in {_columns(expected)}: {examples}."


def _absent_secret_ids(expected: pl.DataFrame, is_absent: NDArray[np.bool_]) -> Iterator[str]:
    if is_absent.any():
        yield (
            f"The file lacks ids in {_columns(expected)}. Which are scored is secret, "
            "so give a row for every id of the sample submission."
        )


def _spelled(ids: pl.DataFrame) -> pl.Series:
    if ids.width == 1:
        return ids.to_series()
    return ids.select(pl.concat_str(pl.all(), separator=",")).to_series()


def _columns(ids: pl.DataFrame) -> str:
    return f"column{'s' if ids.width > 1 else ''} {' and '.join(map(repr, ids.columns))}"
