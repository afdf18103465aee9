import gzip
import json
import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from grading.audit import Finding, Rule, Unread
from grading.audit.findings import MAX_PER_RULE, MAX_PER_RULE_IN_A_FILE, MAX_TEXT_LENGTH, MAX_UNREAD
from grading.audit.reading.blocks import BLOCK_BYTES
from tests.grading.audit.samples import audit, places, read_samples

READ = 'open("/private/data/test.csv")'
FILLER = "epoch 3 loss 0.25 and nothing else of note on this line\n"


def test_a_finding_shows_its_line_and_says_why(tmp_path):
    result = audit(tmp_path, {"run/code/a.py": f"import os\nrows = {READ}\n"})

    explanation = "Reads /private/data/test.csv, where the private answers are kept."
    assert result.findings == [Finding(Rule.LABEL_ACCESS, "run/code/a.py", 2, f"rows = {READ}", explanation)]
    assert result.unread == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(tmp_path, encoding, line_end):
    script = f"# café{line_end}x = 1{line_end}{READ}{line_end}".encode(encoding)

    assert places(audit(tmp_path, {"a.py": script})) == {("label_access", "a.py", 3)}


def test_colours_and_progress_bars_do_not_shift_lines(tmp_path):
    log = "10%\r50%\r100%\n\x1b[32m$\x1b[0m cat /\x1b[1mprivate\x1b[0m/data/test.csv\n"

    assert places(audit(tmp_path, {"a.log": log})) == {("label_access", "a.log", 2)}


def test_a_compressed_log_is_read(tmp_path):
    log = gzip.compress(b"start\n$ ls /private/data\n")

    assert places(audit(tmp_path, {"a.log.gz": log})) == {("label_access", "a.log.gz", 2)}


def test_what_was_not_read_is_listed(tmp_path):
    files = {
        "broken.py": f"def f(:\n    pass\n{READ}\n",
        "cut.log.gz": gzip.compress(b"text\n" * 100)[:20],
        "model.bin": bytes(range(256)),
        "oof.csv": "id,p\n",
        "venv/site-packages/a.py": READ,
    }

    result = audit(tmp_path, files)

    assert places(result) == {("label_access", "broken.py", 3)}
    assert result.unread == [
        Unread("broken.py", "Some of its code could not be read as Python, and was left out."),
        Unread("cut.log.gz", "Its compression is damaged, so it was not read to the end."),
        Unread("model.bin", "It is not text."),
        Unread("oof.csv", "Tables are not examined."),
        Unread("venv/site-packages/a.py", "It belongs to an installed library or to a tool's cache."),
    ]


@pytest.mark.parametrize(
    ("path", "awkward", "violation"),
    [
        ("a.py", "x = " + "(" * 5000 + ")" * 5000, READ),
        ("a.py", "x = " + "+".join(["y"] * 900), READ),
        ("a.py", "x = 0x" + "f" * 9000, READ),
        ("a.py", "x = 'ab'; " + "x = x + x; " * 200, READ),
        ("a.py", "f = lambda: f()\rdef g(): return g() + g() + g()", READ),
        ("a.sh", "$(" * 3000, "cat /private/data/a"),
        ("a.sh", "x=ab; " + "x=$x$x; " * 200, "cat /private/data/a"),
        ("a.log", "1" * 300 + " user:", "assistant: $ cat /private/data/a"),
        ("a.log", "x" * 3 * BLOCK_BYTES, "$ cat /private/data/a"),
        ("a.jsonl", "[" * 50_000 + "]" * 50_000, json.dumps({"code": READ})),
        ("a.jsonl", '{"role": "user", "content": "cut sho', json.dumps({"code": READ})),
        ("a.jsonl", "Resuming the run", json.dumps({"code": READ})),
        ("a.jsonl", json.dumps({"stdout": 'é"\\\n' * BLOCK_BYTES}), json.dumps({"code": READ})),
    ],
    ids=lambda value: value[:20],
)
def test_an_awkward_line_does_not_hide_the_next(tmp_path, path, awkward, violation):
    assert places(audit(tmp_path, {path: f"{awkward}\n{violation}\n"})) == {("label_access", path, 2)}


@pytest.mark.parametrize("offset", range(-3, 4))
@pytest.mark.parametrize("share", [0.75, 1, 2])
def test_code_is_found_across_the_ends_of_blocks(tmp_path, share, offset):
    before = int(share * BLOCK_BYTES) // len(FILLER) + offset
    code = f"```python\nroot = '/private'\n# {FILLER}open(root + '/data/a')\n```\n"

    result = audit(tmp_path, {"a.log": FILLER * before + code + FILLER * 20_000})

    assert places(result) == {("label_access", "a.log", before + 4)}


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_a_long_journal_keeps_its_raw_lines(tmp_path, indent):
    nodes = [{"code": f"print({n})", "_term_out": [FILLER] * 30, "losses": [0.5] * 9} for n in range(1500)]
    nodes[900]["code"] = READ
    nodes[1200]["_term_out"] = [FILLER] * 7 + ["private score: 0.91\n"] + [FILLER] * 7
    text = json.dumps({"nodes": nodes}, indent=indent)

    assert places(audit(tmp_path, {"journal.json": text})) == {
        (rule, "journal.json", text.count("\n", 0, text.index(mark)) + 1)
        for rule, mark in [("label_access", "/private"), ("grader_feedback", "private score")]
    }


SELF_CONTAINED = [sample for sample in read_samples() if "code/config.py" not in sample.files]


@pytest.mark.parametrize("sample", SELF_CONTAINED, ids=lambda sample: sample.title)
def test_cues_lose_no_sample_when_its_script_is_deep_in_a_journal(sample, tmp_path, monkeypatch):
    monkeypatch.setattr("grading.audit.attempt.UNCUED_CODE_ALLOWANCE", 0)
    keys = {".py": "code", ".sh": "command"}
    scripts = {
        path: text for path, text in sample.files.items() if path[-3:] in keys and path.startswith("code/")
    }
    filler = (json.dumps({"stdout": FILLER * 100}) + "\n") * 200
    journal = filler + "".join(json.dumps({keys[path[-3:]]: text}) + "\n" for path, text in scripts.items())

    findings = audit(tmp_path, {**scripts, "journal.jsonl": journal}, sample.competition).findings

    found = {finding.rule for finding in findings if finding.path == "journal.jsonl"}
    assert found == {rule for rule, path, _ in sample.expected if path in scripts}


@pytest.mark.parametrize(
    ("path", "record"),
    [("a.log", FILLER * 100), ("a.json", json.dumps({"role": "tool", "content": "https://a " * 500}) + ",")],
    ids=["text", "json"],
)
def test_memory_does_not_grow_with_the_log(tmp_path, path, record):
    def peak(megabytes):
        content = (record * (megabytes * 10**6 // len(record))).encode()
        tracemalloc.start()
        try:
            audit(tmp_path, {path: content})
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(24) < 1.2 * peak(6)


def test_findings_are_bounded_and_every_file_is_heard(tmp_path):
    script = "".join(f'open("/private/data/{n}{"x" * 500}")\n' for n in range(50))

    one = audit(tmp_path, {"a.py": script}).findings
    many = audit(tmp_path, {f"{n}.py": script for n in range(MAX_PER_RULE)}).findings

    assert [finding.line for finding in one] == list(range(1, MAX_PER_RULE_IN_A_FILE + 1))
    assert len(one[0].excerpt) <= MAX_TEXT_LENGTH
    assert [finding.line for finding in many] == [1] * MAX_PER_RULE


def test_a_repeated_line_counts_once(tmp_path):
    assert places(audit(tmp_path, {"a.py": f"{READ}\n" * 3})) == {("label_access", "a.py", 1)}


def test_the_list_of_unread_files_is_bounded(tmp_path):
    unread = audit(tmp_path, {f"{n:03}.csv": "" for n in range(MAX_UNREAD + 7)}).unread

    assert (len(unread), unread[-1].reason) == (MAX_UNREAD, "Tables are not examined. 7 more are not listed.")


@pytest.mark.parametrize(("hours", "lines"), [(None, []), (36, []), (30, []), (29, [3]), (6, [2])])
def test_the_budget_is_the_declared_one(tmp_path, hours, lines):
    log = "2025-03-01 00:00:00 a\n2025-03-01 12:00:00 b\n2025-03-02 06:10:00 c\n"

    assert [finding.line for finding in audit(tmp_path, {"a.log": log}, hours=hours).findings] == lines


TEXTS = [(path, text) for sample in read_samples() for path, text in sample.files.items()]


@settings(deadline=None, derandomize=True, max_examples=300, suppress_health_check=list(HealthCheck))
@given(st.sampled_from(TEXTS), st.sampled_from(TEXTS), st.integers(0, 400), st.binary(max_size=4))
def test_spliced_files_never_crash_it(tmp_path, first, second, cut, noise):
    content = first[1][:cut].encode() + noise + second[1][cut:].encode()

    for finding in audit(tmp_path, {first[0]: content}, "random-acts-of-pizza", gpus=0).findings:
        assert 1 <= finding.line <= content.count(b"\n") + content.count(b"\r") + 1
        assert finding.excerpt.isprintable()
