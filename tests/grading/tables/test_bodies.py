import codecs
import gzip
from functools import partial

import pytest

from grading.tables.bodies import open_body
from grading.tables.dialect import Dialect
from grading.tables.source import Source

HEADER, BODY = "a,b\n", "1,é\n22,ü\n333,no final line feed"
SAVED_AS = {
    "plain": (str.encode, Dialect()),
    "with a mark": (lambda text: codecs.BOM_UTF8 + text.encode(), Dialect()),
    "UTF-16": (lambda text: text.encode("utf-16"), Dialect(encoding="utf-16")),
    "gzip": (lambda text: gzip.compress(text.encode()), Dialect(gzipped=True)),
}


def blocks(path, dialect, prefix, size):
    with open_body(Source(path, dialect), len(HEADER)) as read:
        return list(iter(partial(read, prefix, size), b""))


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("prefix", [b"", b"0\n", b"far longer than the header\n"])
@pytest.mark.parametrize("size", [1, 5, 1000])
def test_blocks_hold_the_prefix_and_each_byte_of_the_body_once(tmp_path, saved_as, prefix, size):
    encode, dialect = SAVED_AS[saved_as]
    (tmp_path / "table").write_bytes(encode(HEADER + BODY))

    read = blocks(tmp_path / "table", dialect, prefix, size)

    assert {block[: len(prefix)] for block in read} == {prefix}
    assert b"".join(block[len(prefix) :] for block in read) == BODY.encode()


def test_a_block_runs_on_to_a_line_end_that_is_near_but_not_to_a_far_one(tmp_path):
    (tmp_path / "table").write_text(HEADER + "1,234\n" + "5" * 10)

    assert blocks(tmp_path / "table", Dialect(), b"", 4) == [b"1,234\n", b"55555555", b"55"]
