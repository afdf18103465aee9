"""Small bundles and archives, built from mappings of paths to contents."""

import gzip
import io
import json
import tarfile
import uuid
import zipfile

import zstandard

CACTUS, LEAF, NOMAD = "aerial-cactus-identification", "leaf-classification", "nomad2018"
KNOWN = {CACTUS, LEAF, NOMAD}
CSV = "id,target\n1,0.5\n"


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(
                name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name), content, method
            )
    return buffer.getvalue()


def tar_entry(name, content=b"", *, tar_format=tarfile.PAX_FORMAT, **attributes):
    header = tarfile.TarInfo(name)
    header.size = len(as_bytes(content))
    for attribute, value in attributes.items():
        setattr(header, attribute, value)
    padding = bytes(-len(as_bytes(content)) % tarfile.BLOCKSIZE)
    return header.tobuf(tar_format, "utf-8") + as_bytes(content) + padding


def tar_from(*entries):
    return b"".join(entries) + bytes(2 * tarfile.BLOCKSIZE)


def tar_of(files):
    return tar_from(*(tar_entry(name, content) for name, content in files.items()))


def zstd(data):
    return zstandard.ZstdCompressor(write_checksum=True).compress(data)


PACKERS = {
    "zip": zip_of,
    "tar": tar_of,
    "tar.gz": lambda files: gzip.compress(tar_of(files), mtime=0),
    "tar.zst": lambda files: zstd(tar_of(files)),
}


def harness_folder(group, competition, number):
    return f"{group}/{competition}_{uuid.UUID(int=number)}"


def harness_attempt(group, competition, seed, *, number=None, crashed=False, agent="aide"):
    """With a seed of None, the log does not state one. `number` sets the folder's place in name order."""
    folder = harness_folder(group, competition, seed if number is None else number)
    opening = f"[Worker 0] Running seed {seed} for {competition} and agent {agent}\n"
    files = {f"{folder}/run.log": "Starting\n" if seed is None else opening}
    return files if crashed else files | {f"{folder}/submission/submission.csv": CSV}


def listing(*lines):
    """Each line is a competition, and then its submission, logs and code paths."""
    keys = ("competition_id", "submission_path", "logs_path", "code_path")
    return "".join(json.dumps(dict(zip(keys, line, strict=False))) + "\n" for line in lines)


def report(*results):
    return json.dumps({"competition_reports": results})


def submissions(contents):
    return {(found.competition, found.seed): found.submission for found in contents.attempts}
