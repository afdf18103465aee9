import hashlib
import io

import pytest

from grading import parts

KIB, MIB, GIB = 2**10, 2**20, 2**30


@pytest.mark.parametrize(
    ("archive", "part"), [(1, 256 * KIB), (8 * MIB, 256 * KIB), (32 * MIB, MIB), (20 * GIB, 8 * MIB)]
)
def test_parts_grow_with_the_archive_within_bounds(archive, part):
    assert parts.part_size(archive) == part


def test_the_fingerprint_is_the_checksum_of_the_parts_checksums():
    content = b"a" * 256 * KIB + b"b"
    joined = hashlib.sha256(b"a" * 256 * KIB).hexdigest() + hashlib.sha256(b"b").hexdigest()

    checksums = map(parts.checksum, parts.read_parts(io.BytesIO(content), len(content)))

    assert parts.fingerprint(checksums) == hashlib.sha256(joined.encode()).hexdigest()
