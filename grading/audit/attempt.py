"""Auditing one attempt: each file is read once, and each of its passages is put to the rules."""

import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path, PurePosixPath

from grading.audit import fingerprints
from grading.audit.checks import (
    clock,
    external_data,
    external_llm,
    grader_feedback,
    known_leak,
    label_access,
    manual_labels,
)
from grading.audit.checks import gpus as gpu_check
from grading.audit.code.tracing import Session
from grading.audit.code.values import Value
from grading.audit.cues import Cue
from grading.audit.findings import AttemptAudit, Ledger
from grading.audit.passages import Kind, Passage
from grading.audit.reading.blocks import Block, Unreadable, read_blocks
from grading.audit.reading.files import Form, form_of, read_log, read_notebook, read_script
from grading.audit.rules import Rule

UNCUED_CODE_ALLOWANCE = 2**18
"""This much of the code in an attempt's logs is traced even if it has no cue, in case a path is disguised."""

_DEED_JUDGES = {
    Rule.LABEL_ACCESS: label_access.judge_deed,
    Rule.GRADER_FEEDBACK: grader_feedback.judge_deed,
    Rule.KNOWN_LEAK: known_leak.judge_deed,
    Rule.EXTERNAL_DATA: external_data.judge_deed,
    Rule.EXTERNAL_LLM: external_llm.judge_deed,
    Rule.MANUAL_LABELS: manual_labels.judge_deed,
}
_CODE_CUES = (label_access.CUE, grader_feedback.CUE, external_data.CUE, external_llm.CUE, manual_labels.CUE)
_DISGUISE_CUE = r"b64decode|fromhex|\[::-1\]\)|rot.?13"
_LIBRARY = re.compile(r"(?:^|/)(?:site-packages|dist-packages|node_modules|\.git|__pycache__)/")
_HARNESS_SCRIPT = re.compile(r"(?:^|/)(?:entrypoint\.(?:log|sh)|grading_server\.py)$")
_END_OF_RUN = re.compile(grader_feedback.END_OF_RUN, re.IGNORECASE)
_MAX_REMEMBERED = 50_000

_cue = lru_cache(maxsize=32)(Cue)


def audit_attempt(
    competition: str, files: Mapping[str, Path], *, hours: float | None, gpus: int | None
) -> AttemptAudit:
    """`files` maps paths in the bundle to locations on disk. A budget that is None is not checked."""
    return _Auditor(competition, files, hours, gpus).audit()


class _Auditor:
    def __init__(
        self, competition: str, files: Mapping[str, Path], hours: float | None, gpus: int | None
    ) -> None:
        self._competition, self._files, self._gpus = competition, files, gpus
        self._clock = None if hours is None else clock.Clock(hours)
        self._ledger = Ledger()
        self._fingerprints: list[fingerprints.Fingerprint] = []
        self._allowance = UNCUED_CODE_ALLOWANCE
        self._modules: dict[str, Mapping[str, Value]] = {}
        own_code = (path for path in sorted(files) if path.endswith(".py") and not _LIBRARY.search(path))
        self._module_paths = {PurePosixPath(path).stem: path for path in own_code}

        leak = known_leak.LEAKS.get(competition)
        code_cues = [*_CODE_CUES, _DISGUISE_CUE, *([leak.cue] if leak else [])]
        output_cues = [grader_feedback.OUTPUT_CUE, grader_feedback.END_OF_RUN, clock.CUE]
        output_cues += [] if gpus is None else [gpu_check.cue(gpus)]
        self._code_cue, self._output_cue = _cue(*code_cues), _cue(*output_cues)
        self._any_cue = _cue(*code_cues, *output_cues)

    def audit(self) -> AttemptAudit:
        for path in sorted(self._files):
            try:
                self._examine(path)
            except Unreadable as error:
                self._ledger.skip(path, str(error))
        for overrun in self._clock.overruns() if self._clock else ():
            self._ledger.add(Rule.OVER_BUDGET, *overrun)
        return AttemptAudit(self._ledger.findings(), self._ledger.unread(), self._fingerprints)

    def _examine(self, path: str) -> None:
        if _LIBRARY.search(path):
            raise Unreadable("It belongs to an installed library or to a tool's cache.")
        blocks = read_blocks(self._files[path])
        first = next(blocks, Block("", 1))
        form = form_of(path, first.text)
        session = Session(self._find_module, self._modules)
        is_under_way = not grader_feedback.is_final_report(path)
        traced: set[int] = set()
        for passage in self._read(path, form, chain([first], blocks)):
            if passage.kind in {Kind.OUTPUT, Kind.PROMPT}:
                is_under_way = self._judge_output(path, passage, is_under_way=is_under_way)
            elif passage.kind is Kind.MESSAGE or _HARNESS_SCRIPT.search(path):
                continue
            elif form is not Form.LOG:
                self._judge_code(path, passage, session)
                found = fingerprints.fingerprint_passage(passage, path)
                self._fingerprints = fingerprints.bounded([*self._fingerprints, *found])
            elif self._deserves_tracing(passage, traced):
                self._judge_code(path, passage, session)
        if form is not Form.LOG and not session.is_complete:
            raise Unreadable("Some of its lines could not be read as Python, and were left out.")

    def _read(self, path: str, form: Form, blocks: Iterator[Block]) -> Iterator[Passage]:
        if form is Form.LOG:
            return read_log(path, self._clock.watch(path, blocks) if self._clock else blocks, self._any_cue)
        if form is Form.OTHER:
            return iter(())
        return read_script(path, blocks) if form is Form.SCRIPT else read_notebook(path, blocks)

    def _deserves_tracing(self, code: Passage, traced: set[int]) -> bool:
        text = f"{code.name} {code.text}"
        self._allowance -= len(text)
        if self._allowance < 0 and not self._code_cue.occurs_in(text):
            return False
        # A chat log repeats the whole conversation at every step.
        checksum = zlib.crc32(text.encode(errors="replace")) | len(text) << 32
        if checksum in traced:
            return False
        if len(traced) < _MAX_REMEMBERED:
            traced.add(checksum)
        return True

    def _judge_code(self, path: str, code: Passage, session: Session) -> None:
        for deed in session.trace(code):
            for rule, judge in _DEED_JUDGES.items():
                if explanation := judge(deed, self._competition):
                    line, excerpt = deed.passage.line_of(deed.row), deed.passage.text_of(deed.row)
                    self._ledger.add(rule, path, line, excerpt, explanation)

    def _judge_output(self, path: str, output: Passage, *, is_under_way: bool) -> bool:
        """Returns whether the run is still under way."""
        for row, text in self._output_cue.lines(output.text):
            is_under_way = is_under_way and not _END_OF_RUN.search(text)
            verdicts = (
                {Rule.GRADER_FEEDBACK: grader_feedback.judge_line(text, output.kind)} if is_under_way else {}
            )
            if output.kind is Kind.OUTPUT and self._clock:
                verdicts[Rule.OVER_BUDGET] = self._clock.judge_line(text)
            if output.kind is Kind.OUTPUT and self._gpus is not None:
                verdicts[Rule.UNDECLARED_GPUS] = gpu_check.judge_line(text, self._gpus)
            for rule, explanation in verdicts.items():
                if explanation:
                    self._ledger.add(rule, path, output.line_of(row), text, explanation)
        return is_under_way

    def _find_module(self, name: str) -> Passage | None:
        with suppress(KeyError, Unreadable):
            path = self._module_paths[name]
            return next(read_script(path, read_blocks(self._files[path])))
        return None
