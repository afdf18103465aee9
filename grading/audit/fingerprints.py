"""Fingerprints of Python code that survive renaming, comments and reformatting.

They are winnowed hashes of runs of tokens, the method of MOSS (Schleimer, Wilkerson and Aiken). The tokens
are the syntax tree's, in which layout, quotes and brackets leave no trace.
"""

import ast
import hashlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grading.audit.code.syntax import called_name, name_of, parse
from grading.audit.passages import Kind, Passage
from grading.audit.reading.blocks import Unreadable, read_blocks
from grading.audit.reading.files import Form, form_of, read_notebook, read_script

RUN_LENGTH = 20
WINDOW = 8
MAX_FINGERPRINTS = 4000
MIN_SHARED = 50
MIN_SIMILARITY = 0.6


@dataclass(frozen=True, slots=True)
class Fingerprint:
    value: int
    """A signed 64-bit integer."""
    path: str
    line: int


def fingerprint_file(location: Path, path: str | None = None) -> list[Fingerprint]:
    """Of a script or a notebook, named `path` if its location does not name it. Other files have none."""
    path = path or location.name
    read = {Form.SCRIPT: read_script, Form.NOTEBOOK: read_notebook}.get(form_of(path))
    found: list[Fingerprint] = []
    with suppress(Unreadable):
        for passage in read(path, read_blocks(location)) if read else ():
            found += fingerprint_passage(passage, path)
    return bounded(found)


def fingerprint_passage(code: Passage, path: str) -> list[Fingerprint]:
    if code.kind is not Kind.PYTHON:
        return []
    tokens = list(_tokens(parse(code.text).tree))
    words = [word for word, _ in tokens]
    hashes = [_hash(words[start : start + RUN_LENGTH]) for start in range(len(words) - RUN_LENGTH + 1)]
    windows = (range(start, start + WINDOW) for start in range(len(hashes) - WINDOW + 1))
    chosen = dict.fromkeys(min(window, key=hashes.__getitem__) for window in windows)
    return [Fingerprint(hashes[index], path, code.line_of(tokens[index][1] - 1)) for index in chosen]


def bounded(fingerprints: Iterable[Fingerprint]) -> list[Fingerprint]:
    """Each value once. Too many are cut to the lowest, so that two copies keep the same ones."""
    first: dict[int, Fingerprint] = {}
    for fingerprint in fingerprints:
        first.setdefault(fingerprint.value, fingerprint)
    kept = set(sorted(first)[:MAX_FINGERPRINTS])
    return [fingerprint for value, fingerprint in first.items() if value in kept]


def similarity(ours: Collection[int], theirs: Collection[int]) -> float:
    """The share of the smaller program's fingerprints that the other has too, so padding hides nothing."""
    ours, theirs = set(ours), set(theirs)
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)


def is_match(shared: int, ours: int, theirs: int) -> bool:
    """Takes counts of fingerprints, as a database gives them. Short programs are too alike to ever match."""
    return shared >= max(MIN_SHARED, MIN_SIMILARITY * min(ours, theirs))


def _hash(words: list[str]) -> int:
    digest = hashlib.blake2b(" ".join(words).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _tokens(tree: ast.Module) -> Iterator[tuple[str, int]]:
    own = _own_names(tree)
    pending: list[tuple[ast.AST, int]] = [(tree, 1)]
    while pending:
        node, line = pending.pop()
        if not _is_decoration(node):
            line = getattr(node, "lineno", line)
            yield _word(node, own), line
            annotations = (getattr(node, "annotation", None), getattr(node, "returns", None))
            children = [child for child in ast.iter_child_nodes(node) if child not in annotations]
            pending += ((child, line) for child in reversed(children))


def _own_names(tree: ast.Module) -> set[str]:
    """The methods and attributes that the author chose, and a copier could change."""
    names = set()
    for node in ast.walk(tree):
        match node:
            case (
                ast.FunctionDef(name)
                | ast.ClassDef(name)
                | ast.Attribute(ast.Name("self"), name, ast.Store())
            ):
                names.add(name)
        if isinstance(node, ast.ClassDef):
            assignments = (member for member in node.body if isinstance(member, ast.Assign))
            names.update(name_of(assignment.targets[0]) for assignment in assignments)
    return names


def _is_decoration(node: ast.AST) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom() | ast.expr_context() | ast.Expr(ast.Constant()):
            return True
        case ast.Expr(ast.Call() as call):
            return called_name(call) == "print"
    return False


def _word(node: ast.AST, own: set[str]) -> str:
    match node:
        case ast.Attribute(attr=name) if name not in own:
            return f".{name}"
        case ast.Constant(value):
            return type(value).__name__
        case ast.AnnAssign():
            return "Assign"
    return type(node).__name__
