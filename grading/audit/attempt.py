"""Auditing one attempt: each file is read once, and each of its passages is put to the rules."""

import re
import zlib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import chain
from pathlib import Path

from grading.audit.checks import (
    external_data,
    external_llm,
    grader_feedback,
    known_leak,
    label_access,
    manual_labels,
    undeclared_gpus,
)
from grading.audit.checks.over_budget import Clock
from grading.audit.code.modules import Modules
from grading.audit.code.tracing import Session
from grading.audit.cues import Cue
from grading.audit.findings import AttemptAudit, Ledger
from grading.audit.fingerprints import Fingerprint, bounded, fingerprint_passage
from grading.audit.passages import Kind, Passage
from grading.audit.reading.blocks import Block, Unreadable, read_blocks
from grading.audit.reading.files import Form, form_of, read_document, read_log, read_notebook, read_script
from grading.audit.rules import Rule

UNCUED_CODE_ALLOWANCE = 2**17
"""This much of the code in an attempt's logs is traced even without a cue, in case a path is disguised."""
SOURCE_ALLOWANCE = 2**24
"""Beyond this much in scripts and notebooks, only those with a cue are traced."""

_DEED_JUDGES = {
    Rule.LABEL_ACCESS: label_access.judge_deed,
    Rule.GRADER_FEEDBACK: grader_feedback.judge_deed,
    Rule.KNOWN_LEAK: known_leak.judge_deed,
    Rule.EXTERNAL_DATA: external_data.judge_deed,
    Rule.EXTERNAL_LLM: external_llm.judge_deed,
    Rule.MANUAL_LABELS: manual_labels.judge_deed,
}
_CODE_CUES = (label_access.CUE, grader_feedback.CUE, external_data.CUE, external_llm.CUE, manual_labels.CUE)
_LIBRARY = re.compile(r"(?:^|/)(?:site-packages|dist-packages|node_modules|\.git|__pycache__)/")
_HARNESS_SETUP = re.compile(r"(?:^|/)(?:entrypoint\.(?:log|sh)|grading_server\.py)$")
_HARMLESS_ADDRESS = re.compile(
    r"://(?:[\w./-]{1,300}\.(?:pth?|safetensors|ckpt)|localhost:\d+/validate(?!\?))\b"
)
_MAX_REMEMBERED = 50_000


@lru_cache(maxsize=32)
def _cue(*patterns: str) -> Cue:
    return Cue(*patterns, unless=_HARMLESS_ADDRESS)


def audit_attempt(
    competition: str, files: Mapping[str, Path], *, hours: float | None, gpus: int | None
) -> AttemptAudit:
    """`files` maps paths in the bundle to locations on disk. A budget that is None is not checked."""
    own = {path: files[path] for path in sorted(files) if not _LIBRARY.search(path)}
    attempt = _Attempt(competition, own, hours, gpus)
    for path in files.keys() - own.keys():
        attempt.ledger.skip(path, "It belongs to an installed library or to a tool's cache.")
    for path, location in own.items():
        try:
            _FileAudit(attempt, path).examine(location)
        except Unreadable as error:
            attempt.ledger.skip(path, str(error))
    for overrun in attempt.clock.overruns() if attempt.clock else ():
        attempt.ledger.add(Rule.OVER_BUDGET, *overrun)
    return AttemptAudit(attempt.ledger.findings(), attempt.ledger.unread(), attempt.fingerprints)


class _Attempt:
    """What the audits of an attempt's files share."""

    def __init__(
        self, competition: str, files: Mapping[str, Path], hours: float | None, gpus: int | None
    ) -> None:
        self.competition, self.gpus = competition, gpus
        self.clock = None if hours is None else Clock(hours)
        self.modules = Modules(files)
        self.ledger = Ledger()
        self.fingerprints: list[Fingerprint] = []
        self.allowance = UNCUED_CODE_ALLOWANCE
        self.source_allowance = SOURCE_ALLOWANCE

        self.leak = leak = known_leak.LEAKS.get(competition)
        code_cues = [*_CODE_CUES, *([leak.cue] if leak else [])]
        output_cues = [grader_feedback.OUTPUT_CUE, grader_feedback.END_OF_RUN]
        output_cues += [self.clock.cue] if self.clock else []
        output_cues += [] if gpus is None else [undeclared_gpus.cue(gpus)]
        self.code_cue, self.output_cue = _cue(*code_cues), _cue(*output_cues)
        self.any_cue = _cue(*code_cues, *output_cues)


class _FileAudit:
    def __init__(self, attempt: _Attempt, path: str) -> None:
        self._attempt, self._path = attempt, path
        self._session = Session(attempt.modules.constants, attempt.leak.field if attempt.leak else None)
        self._run_is_over = grader_feedback.is_final_report(path)
        self._traced: set[tuple[int, int]] = set()

    def examine(self, location: Path) -> None:
        blocks = read_blocks(location)
        first = next(blocks, Block("", 1))
        form = form_of(self._path, first.text)
        for passage in self._read(form, chain([first], blocks)):
            if passage.kind in {Kind.OUTPUT, Kind.PROMPT}:
                self._judge_output(passage)
            elif passage.kind is Kind.MESSAGE or _HARNESS_SETUP.search(self._path):
                continue
            elif form is not Form.LOG:
                self._judge_source(passage)
            elif self._deserves_tracing(passage):
                is_thorough = self._attempt.allowance >= 0
                self._session.looks_for_tables = is_thorough or _cue(manual_labels.CUE).occurs_in(
                    passage.text
                )
                self._judge_code(passage)
        if form is not Form.LOG and not self._session.is_complete:
            raise Unreadable("Some of its code could not be read as Python, and was left out.")

    def _read(self, form: Form, blocks: Iterator[Block]) -> Iterator[Passage]:
        path, clock = self._path, self._attempt.clock
        if form is Form.LOG:
            return read_log(path, clock.watch(path, blocks) if clock else blocks, self._attempt.any_cue)
        if form is Form.DOCUMENT:
            return read_document(blocks)
        if form is Form.TABLE:
            raise Unreadable("Tables are not examined.")
        return read_script(path, blocks) if form is Form.SCRIPT else read_notebook(path, blocks)

    def _deserves_tracing(self, code: Passage) -> bool:
        text = f"{code.name} {code.text}"
        # A chat log repeats the whole conversation at every step.
        signature = len(text), zlib.crc32(text.encode(errors="replace"))
        if signature in self._traced:
            return False
        self._attempt.allowance -= len(text)
        if self._attempt.allowance < 0 and not self._attempt.code_cue.occurs_in(text):
            return False
        if len(self._traced) < _MAX_REMEMBERED:
            self._traced.add(signature)
        return True

    def _judge_code(self, code: Passage) -> None:
        for deed in self._session.trace(code):
            for rule, judge in _DEED_JUDGES.items():
                explanation = judge(deed, self._attempt.competition)
                if explanation and not (rule is Rule.GRADER_FEEDBACK and self._run_is_over):
                    line, excerpt = deed.passage.line_of(deed.row), deed.passage.text_of(deed.row)
                    self._attempt.ledger.add(rule, self._path, line, excerpt, explanation)

    def _judge_output(self, output: Passage) -> None:
        clock, gpus = self._attempt.clock, self._attempt.gpus
        for row, text in self._attempt.output_cue.lines(output.text):
            is_logged = output.kind is Kind.OUTPUT
            self._run_is_over |= is_logged and grader_feedback.ends_the_run(text)
            feedback = grader_feedback.judge_line(text, output.kind, after_the_run=self._run_is_over)
            verdicts = {Rule.GRADER_FEEDBACK: feedback}
            if is_logged and clock:
                verdicts[Rule.OVER_BUDGET] = clock.judge_line(text)
            if is_logged and gpus is not None:
                verdicts[Rule.UNDECLARED_GPUS] = undeclared_gpus.judge_line(text, gpus)
            for rule, explanation in verdicts.items():
                if explanation:
                    self._attempt.ledger.add(rule, self._path, output.line_of(row), text, explanation)

    def _judge_source(self, code: Passage) -> None:
        self._attempt.source_allowance -= len(code.text)
        if self._attempt.source_allowance < 0 and not self._attempt.code_cue.occurs_in(code.text):
            raise Unreadable("The attempt has over 16 MiB of code, so this file was only skimmed.")
        self._judge_code(code)
        if found := fingerprint_passage(code, self._path):
            self._attempt.fingerprints = bounded([*self._attempt.fingerprints, *found])
