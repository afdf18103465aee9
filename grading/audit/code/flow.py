"""Which statements of a program bear on what it writes. Variables are told apart by name alone."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from grading.audit.code.syntax import called_name, name_of

_MAX_NEIGHBOURS = 20
_PARTS = (ast.expr, ast.withitem)
_WRITES = {"to_csv", "write_csv", "writerow", "writerows", "write", "writelines", "write_text", "savetxt"}
_KEEPS = {*_WRITES, "fit", "train", "save", "dump", "to_parquet", "to_pickle"}
_MODEL = re.compile(r"predict|^fit|^train|transform|model|^net$|forward")
_DISPLAYS = {"print", "display", "info", "debug", "warning", "head", "describe", "value_counts"}
SUBMISSION = re.compile(r"(?i)submi(?:ssion|t)|(?<![a-z])subm?(?![a-z])")


@dataclass(eq=False)
class Step:
    """A simple statement, or the header of a compound one."""

    statement: ast.stmt
    parts: list[ast.AST]
    within: "Step | None"

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Breadth first, and not looking into leaves, which are most of them."""
        nodes = list(self.parts)
        for node in nodes:
            if not isinstance(node, ast.Name | ast.Constant):
                nodes += ast.iter_child_nodes(node)
        return nodes

    @cached_property
    def calls(self) -> set[str]:
        return {called_name(node) for node in self.nodes if isinstance(node, ast.Call)}

    @property
    def function(self) -> str:
        step = self.within
        while step and not isinstance(step.statement, ast.FunctionDef):
            step = step.within
        return getattr(step.statement, "name", "") if step else ""


class Flow:
    def __init__(self, tree: ast.Module) -> None:
        self._tree = tree

    @cached_property
    def steps(self) -> list[Step]:
        return list(_steps(self._tree.body, None))

    @cached_property
    def useful(self) -> set[ast.stmt]:
        """The statements whose results are kept, as opposed to printed or forgotten."""
        called = {name for step in self.steps for name in step.calls}
        ends = [step for step in self.steps if step.calls & _KEEPS]
        # A module or a cell is part of a larger program.
        ends = ends or [
            step for step in self.steps if _stores_an_item(step) or self._is_left_for_others(step)
        ]
        ends += [
            step
            for step in self.steps
            if isinstance(step.statement, ast.Return) and step.function not in called
        ]
        return {step.statement for step in self._leading_to(ends, lambda step: step.nodes)}

    @cached_property
    def submitted(self) -> list[Step]:
        """The steps whose results reach the submission without passing through a model."""
        ends = [step for step in self.steps if step.calls & _WRITES and not _writes_elsewhere(step)]
        ends = ends or [step for step in self.steps if any(map(SUBMISSION.search, self._defined_by(step)))]
        reached = self._leading_to(ends, lambda step: outside_models(step.parts))
        return [step for step in self.steps if step in reached]

    def neighbours(self, step: Step, *names: str) -> list[Step]:
        """The step, and the first submitted steps that mention these names, or else what it defines."""
        mentions = (other for name in names or self._defined_by(step) for other in self._mentions[name])
        return [step, *islice(mentions, _MAX_NEIGHBOURS)]

    @cached_property
    def _mentions(self) -> defaultdict[str, list[Step]]:
        mentions = defaultdict(list)
        for step in self.submitted:
            for name in {name_of(node) for node in step.nodes} - {""}:
                mentions[name].append(step)
        return mentions

    def _is_left_for_others(self, step: Step) -> bool:
        return isinstance(step.statement, ast.Assign) and not self._loaded.issuperset(self._defined_by(step))

    @cached_property
    def _loaded(self) -> set[str]:
        nodes = (node for step in self.steps for node in step.nodes)
        return {name_of(node) for node in nodes if isinstance(getattr(node, "ctx", None), ast.Load)}

    def _leading_to(self, ends: list[Step], inputs: Callable[[Step], Iterable[ast.AST]]) -> set[Step]:
        makers = defaultdict(list)
        for step in self.steps:
            for name in self._defined_by(step):
                makers[name].append(step)
        reached, pending = set(), list(ends)
        while pending:
            step = pending.pop()
            if step not in reached:
                reached.add(step)
                pending += filter(None, [step.within])
                for node in inputs(step):
                    pending += makers.pop(name_of(node), [])
        return reached

    def _defined_by(self, step: Step) -> Iterator[str]:
        statement = step.statement
        if isinstance(statement, ast.Return):
            yield step.function
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
            if step.calls & _DISPLAYS:
                return
            yield _variable(statement.value.func)
        for node in step.nodes:
            if isinstance(getattr(node, "ctx", None), ast.Store):
                yield _variable(node)
        for name in step.calls:
            yield from self._parameters.get(name, ())

    @cached_property
    def _parameters(self) -> dict[str, list[str]]:
        statements = (step.statement for step in self.steps)
        return {
            function.name: [parameter.arg for parameter in function.args.args if parameter.arg != "self"]
            for function in statements
            if isinstance(function, ast.FunctionDef)
        }


def words_in(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Names, attributes and strings."""
    for node in nodes:
        word = node.value if isinstance(node, ast.Constant) else name_of(node)
        if word and isinstance(word, str):
            yield word


def outside_models(parts: Iterable[ast.AST]) -> Iterator[ast.AST]:
    pending = list(parts)
    while pending:
        node = pending.pop()
        if not (isinstance(node, ast.Call) and _MODEL.search(called_name(node))):
            yield node
            pending += ast.iter_child_nodes(node)


def _steps(body: Iterable[ast.AST], within: Step | None) -> Iterator[Step]:
    for statement in body:
        children = list(ast.iter_child_nodes(statement))
        nested = [
            child for child in children if isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case)
        ]
        step = within
        if isinstance(statement, ast.stmt):
            step = Step(statement, [child for child in children if isinstance(child, _PARTS)], within)
            yield step
        yield from _steps(nested, step)


def _variable(node: ast.AST) -> str:
    """What changes when `node` is assigned to: `table` for `table.loc[0]`, and `rows` for `self.rows`."""
    while isinstance(node, ast.Subscript | ast.Attribute) and name_of(node.value) != "self":
        node = node.value
    return name_of(node) or "?"


def _stores_an_item(step: Step) -> bool:
    return any(isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store) for node in step.nodes)


def _writes_elsewhere(step: Step) -> bool:
    names = [word for word in words_in(step.nodes) if word.endswith((".csv", ".txt", ".json", ".log"))]
    return bool(names) and not any(map(SUBMISSION.search, names))
