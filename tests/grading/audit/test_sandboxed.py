from contextlib import closing

from grading.audit import AttemptAudit
from grading.sandbox import Limits, Sandbox
from tests.grading.audit.samples import audit, read_samples


def test_the_sandbox_gives_the_same_audit(tmp_path):
    files = {
        f"{number}/{path}": text
        for number, run in enumerate(read_samples())
        for path, text in run.files.items()
    }
    files["utf16.log"] = "$ ls /private\nUsing 2 GPUs\n".encode("utf-16")
    files["model.bin"] = bytes(range(256))
    expected = audit(tmp_path, files, "random-acts-of-pizza", gpus=1)
    locations = {path: str(tmp_path / str(number)) for number, path in enumerate(files)}

    with closing(Sandbox(["grading.audit.sandboxed"])) as sandbox:
        reply = sandbox.run(
            "grading.audit.sandboxed:audit_files",
            {"competition": "random-acts-of-pizza", "files": locations, "hours": 24, "gpus": 1},
            readable=[tmp_path],
            limits=Limits(),
        )

    assert AttemptAudit.from_dict(reply) == expected
    assert len({finding.rule for finding in expected.findings}) == 8
    assert expected.fingerprints
