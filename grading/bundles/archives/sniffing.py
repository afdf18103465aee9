"""Telling what a file is from its first bytes, never from its name."""

import re
import tarfile
import zlib
from enum import StrEnum

from grading.bundles.archives.members import corrupt
from grading.bundles.errors import BundleRefused
from grading.bundles.text import decode

SNIFF_BYTES = 4096


class ArchiveFormat(StrEnum):
    ZIP = "zip"
    TAR = "tar"
    TAR_GZ = "tar.gz"
    TAR_ZST = "tar.zst"


# Parallel compressors open with a skippable frame.
_ZSTD_FRAME = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_OTHER_SIGNATURES = {
    b"PK\x05\x06": "an empty zip archive",
    b"PK\x07\x08": "one part of a split zip archive",
    b"Rar!\x1a\x07": "a RAR archive",
    b"7z\xbc\xaf\x27\x1c": "a 7z archive",
    b"\xfd7zXZ\x00": "compressed with xz",
    b"BZh": "compressed with bzip2",
    b"\x04\x22\x4d\x18": "compressed with LZ4",
    b"%PDF-": "a PDF document",
    b"PAR1": "a Parquet file",
    b"version https://git-lfs": "a Git LFS pointer, which 'git lfs pull' replaces with the real file",
}


def sniff_archive(head: bytes) -> ArchiveFormat:
    """The format of a file that begins with `head`: its first SNIFF_BYTES, or all of it if it is shorter."""
    # First, because a tar begins with a file's name, which could spell any signature.
    if is_tar_header(head):
        return ArchiveFormat.TAR
    if head.startswith(b"PK\x03\x04"):
        return ArchiveFormat.ZIP
    if head.startswith(b"\x1f\x8b"):
        _look_inside_gzip(head)
        return ArchiveFormat.TAR_GZ
    if _ZSTD_FRAME.match(head):
        return ArchiveFormat.TAR_ZST
    raise not_an_archive(head)


def is_tar_header(head: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(head[: tarfile.BLOCKSIZE], "utf-8", "surrogateescape")
    except (tarfile.HeaderError, ValueError):
        return False
    return True


def not_an_archive(head: bytes, *, decompressed: bool = False) -> BundleRefused:
    subject = "once decompressed, it" if decompressed else "it"
    return BundleRefused(
        "The file is not a .zip, .tar, .tar.gz or .tar.zst archive: "
        f"{subject} seems to be {_describe(head)}. "
        "Pack the run's folder, for example with 'tar -czf bundle.tar.gz runs'."
    )


def _look_inside_gzip(head: bytes) -> None:
    inflater = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        inside = inflater.decompress(head, tarfile.BLOCKSIZE)
    except zlib.error:
        raise corrupt("its gzip stream cannot be decompressed") from None
    saw_enough = len(inside) == tarfile.BLOCKSIZE or (inflater.eof and not inflater.unused_data)
    if saw_enough and not is_tar_header(inside):
        raise not_an_archive(inside, decompressed=True)


def _describe(head: bytes) -> str:
    if not head.strip(b"\0"):
        return "empty"
    if head[257:262] == b"ustar":
        return "a truncated or corrupt tar archive"
    for signature, description in _OTHER_SIGNATURES.items():
        if head.startswith(signature):
            return description
    return _describe_text(decode(head).lstrip())


def _describe_text(text: str) -> str:
    if re.search(r"[\x00-\x08\x0e-\x1a]", text):
        return "binary data of another kind"
    if text.startswith("<"):
        return "a web page or XML"
    if text.startswith(("{", "[")):
        return "JSON text"
    return "CSV text" if "," in text.partition("\n")[0] else "plain text"
