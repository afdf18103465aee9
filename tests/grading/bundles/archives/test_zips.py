import stat
import struct
import zipfile

import pytest

from grading.bundles import BundleRefused
from tests.grading.bundles.builders import CSV, zip_of

FLAGS, SIZE, COMMENT_LENGTH = 8, 24, 32


def with_field(archive, offset, layout, value):
    """Overwrite a field of the first record in the zip's directory."""
    patched = bytearray(archive)
    struct.pack_into(layout, patched, archive.index(b"PK\x01\x02") + offset, value)
    return bytes(patched)


def test_links_are_skipped_and_folders_kept(unpacked):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16

    tree = unpacked(zip_of({"real": CSV, link: "real", "empty/": "", "windows\\": ""}))

    assert (list(tree.files), tree.skipped, tree.folders) == (["real"], ("link",), ("empty", "windows"))


@pytest.mark.parametrize(("raw", "path"), [("añ".encode(), "añ"), ("año".encode("cp437"), "año")])
def test_names_without_the_utf8_flag(unpacked, raw, path):
    assert list(unpacked(zip_of({"XYZ": CSV}).replace(b"XYZ", raw)).files) == [path]


@pytest.mark.parametrize("mode", [stat.S_IFDIR, stat.S_IFIFO, 0xFFFF])
def test_an_entry_with_content_is_a_file_despite_an_odd_mode(unpacked, mode):
    entry = zipfile.ZipInfo("a")
    entry.external_attr = mode << 16

    assert list(unpacked(zip_of({entry: CSV})).files) == ["a"]


def test_a_nul_in_a_name_is_refused(unpacked):
    with pytest.raises(BundleRefused, match="holds a NUL"):
        unpacked(zip_of({"XYZ": CSV}).replace(b"XYZ", b"X\0Z"))


def test_encryption_is_refused(unpacked):
    with pytest.raises(BundleRefused, match="is encrypted"):
        unpacked(with_field(zip_of({"a": CSV}), FLAGS, "<H", 1))


@pytest.mark.parametrize(("method", "name"), [(zipfile.ZIP_BZIP2, "bzip2"), (zipfile.ZIP_LZMA, "LZMA")])
def test_methods_that_inflate_without_bound_are_refused(unpacked, method, name):
    with pytest.raises(BundleRefused, match=f"'a' is compressed with {name}"):
        unpacked(zip_of({"a": CSV}, method))


def test_a_bad_checksum_is_refused(unpacked):
    with pytest.raises(BundleRefused, match="'a' is damaged or fails its checksum"):
        unpacked(zip_of({"a": CSV}, zipfile.ZIP_STORED).replace(b"0.5", b"0.6"))


@pytest.mark.parametrize(
    ("size", "cause"), [(10, "fails its checksum"), (5000, "shorter than its stated size")]
)
def test_a_false_size_is_refused(unpacked, size, cause):
    with pytest.raises(BundleRefused, match=cause):
        unpacked(with_field(zip_of({"a": bytes(1000)}), SIZE, "<I", size))


def test_declared_sizes_are_checked_before_any_file_is_written(unpacked, tmp_path):
    with pytest.raises(BundleRefused, match="unpacks to more than"):
        unpacked(zip_of({"small": CSV, "large": bytes(2000)}), unpacked_bytes=1000)

    assert list(tmp_path.glob("*/*")) == []


def test_entries_are_counted_before_the_directory_is_parsed(unpacked, monkeypatch):
    archive = bytearray(zip_of({str(number): "" for number in range(20)}))
    struct.pack_into("<HH", archive, len(archive) - 14, 1, 1)  # the end record claims a single entry
    monkeypatch.delattr(zipfile, "ZipInfo")

    with pytest.raises(BundleRefused, match="limit of 10 entries"):
        unpacked(archive, entries=10)


def test_a_bloated_directory_is_not_loaded(unpacked):
    entries = [zipfile.ZipInfo(str(number)) for number in range(20)]
    for entry in entries:
        entry.comment = b"x" * 60_000

    with pytest.raises(BundleRefused, match="list of entries is far larger"):
        unpacked(zip_of(dict.fromkeys(entries, "")), entries=20)


def test_a_cut_zip_is_not_mistaken_for_a_zip_that_it_holds(unpacked):
    inner = zip_of({"weights": CSV})
    outer = zip_of({"model.npz": inner, "b": CSV}, zipfile.ZIP_STORED)

    with pytest.raises(BundleRefused, match="truncated"):
        unpacked(outer[: outer.index(inner) + len(inner)])


def test_a_damaged_record_cannot_hide_those_after_it(unpacked):
    with pytest.raises(BundleRefused, match="corrupt"):
        unpacked(with_field(zip_of({"a": CSV, "b": CSV}), COMMENT_LENGTH, "<H", 500))
