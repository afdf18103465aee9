import bz2
import gzip
import lzma

import pytest

from grading.bundles import SNIFF_BYTES, ArchiveFormat, BundleRefused, sniff_archive
from tests.grading.bundles.builders import CSV, PACKERS, tar_of, zip_of, zstd


@pytest.mark.parametrize("name", PACKERS)
@pytest.mark.parametrize("size", [512, SNIFF_BYTES])
def test_formats_are_known_by_content(name, size):
    assert sniff_archive(PACKERS[name]({"a.csv": CSV})[:size]) == name


def test_a_tar_may_begin_with_a_name_that_spells_another_signature():
    assert sniff_archive(tar_of({"BZh91.csv": CSV})) is ArchiveFormat.TAR


@pytest.mark.parametrize(
    ("head", "description"),
    [
        (b"", "empty"),
        (bytes(1024), "empty"),
        (zip_of({}), "an empty zip archive"),
        (CSV.encode(), "CSV text"),
        (CSV.encode("utf-16"), "CSV text"),
        (b"hello", "plain text"),
        (b'{"a": 1, "b": 2}', "JSON text"),
        (b"\n<!doctype html>", "a web page"),
        (b"Rar!\x1a\x07\x01\x00", "a RAR archive"),
        (b"7z\xbc\xaf\x27\x1c\x00\x04", "a 7z archive"),
        (bz2.compress(b"x"), "compressed with bzip2"),
        (lzma.compress(b"x"), "compressed with xz"),
        (b"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"),
        (tar_of({"a": CSV})[:300], "a truncated or corrupt tar"),
        (bytes(range(256)), "binary data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named_for_what_they_seem_to_be(head, description):
    with pytest.raises(BundleRefused, match=f"archive: it seems to be {description}"):
        sniff_archive(head)


def test_a_gzipped_csv_is_refused_from_its_head():
    with pytest.raises(BundleRefused, match="once decompressed, it seems to be CSV text"):
        sniff_archive(gzip.compress(CSV.encode()))


def test_a_zstd_csv_is_refused_on_unpacking(unpacked):
    with pytest.raises(BundleRefused, match="once decompressed, it seems to be CSV text"):
        unpacked(zstd(CSV.encode()))
