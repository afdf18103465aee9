"""Predictions written out as literals, in code or in a file."""

import ast
import re
from collections.abc import Iterator, Sequence

from grading.audit.code.flow import SUBMISSION, Flow, Step, outside_models, words_in
from grading.audit.code.syntax import called_name, name_of

MIN_ROWS = 3
MIN_TABLE = 4
MIN_COLUMN = 6

_ID_NAME = re.compile(r"(?i:(?:^|_)(?:ids?|files?|filename|fname|image|img|clip|key|uid)(?:_|$))|[a-z]I[dD]$")
_CLASS_ID_NAME = re.compile(r"(?i)class|label|categ|token|fold|pred|target|breed|species")
_ID_VALUE = re.compile(
    r"(?i).+\.(?:jpe?g|png|tiff?|wav|aiff?|dcm)|(?=.*\d)[0-9a-f_-]{8,}|(?:id|t3|test|img|isic)_?\w*\d\w*"
    r"|\d{5,}"
)
_DIGITS = re.compile(r"(?:\d[ ,]?){20,}")
_ONE_COLUMN = re.compile(r"(?i)(?:target|label|col|column)$")
_WRAPPERS = {"array", "asarray", "Series", "list", "tensor", "astype"}
_ROW = re.compile(r"""\s*["']?([\w.-]*\d[\w.-]*)["']?\s*,(.+)""")


def typed_predictions(flow: Flow) -> Iterator[tuple[int, str]]:
    """The line and a description of each literal that gives particular test rows their predictions."""
    corrections = []
    for step in flow.submitted:
        for node in outside_models(step.parts):
            if isinstance(node, ast.expr) and (what := _describe(node, step, flow)):
                yield node.lineno, what
        if count := _rows_set_to_a_constant(step, flow):
            corrections.append((step.statement.lineno, count))
    if (total := sum(count for _, count in corrections)) >= MIN_ROWS:
        yield corrections[0][0], f"predictions for {total} rows picked by id"


def count_typed_rows(rows: Sequence[str]) -> int:
    """How many lines are an id with its prediction. None count if all predict the same."""
    matches = (_ROW.fullmatch(row.strip()) for row in rows if "{" not in row)
    pairs = {match[1]: match[2] for match in matches if match}
    return len(pairs) if len(pairs) >= MIN_ROWS and len(set(pairs.values())) > 1 else 0


def has_ids(rows: Sequence[str]) -> bool:
    """Whether a table's first column is named, or looks, like an id."""
    cells = [row.partition(",")[0].strip('" ') for row in rows if "," in row]
    return _is_id_name(cells[0]) or all(map(_ID_VALUE.fullmatch, cells[1:]))


def _describe(node: ast.expr, step: Step, flow: Flow) -> str | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        if _DIGITS.fullmatch(node.value) and any(
            _is_iterated(node, step, user) for user in flow.neighbours(step)
        ):
            return "a string of predictions"
        count = count_typed_rows(node.value.splitlines())
        return f"{count} rows of text" if count else None
    pairs = _pairs(node)
    if len(pairs) >= MIN_TABLE and len({value for _, value in pairs}) > 1:
        keys_are_ids = all(_ID_VALUE.fullmatch(key) for key, _ in pairs)
        if keys_are_ids or any(_is_keyed_by_id(node, step, user) for user in flow.neighbours(step)):
            return f"a table of {len(pairs)} ids and their predictions"
    column = _constants(node)
    if len(column) >= MIN_COLUMN and len(set(column)) > 1:
        if any(_is_a_column(node, step, user) for user in flow.neighbours(step)):
            return f"a column of {len(column)} predictions"
        if any(_picks_rows(node, step, user) for user in flow.neighbours(step)):
            return f"predictions for {len(column)} rows picked by id"
        if count := count_typed_rows(column):
            return f"{count} rows of text"
    return None


def _constants(node: ast.AST) -> list[str]:
    """The items of a list that holds only literals."""
    items = [_literal(item) for item in node.elts] if isinstance(node, ast.List | ast.Tuple | ast.Set) else []
    return [] if None in items else list(filter(None, items))


def _literal(node: ast.AST | None) -> str | None:
    if isinstance(node, ast.Constant):
        return str(node.value) if not isinstance(node.value, int) or node.value < 2**64 else None
    if isinstance(node, ast.UnaryOp) and (operand := _literal(node.operand)):
        return f"-{operand}"
    if isinstance(node, ast.Dict):
        return ",".join(_constants(ast.List(node.values))) or None
    return ",".join(_constants(node)) or None if node else None


def _pairs(node: ast.expr) -> list[tuple[str, str]]:
    if isinstance(node, ast.Dict):
        pairs = [(_literal(key), _literal(value)) for key, value in zip(node.keys, node.values, strict=True)]
        return [(key, value) for key, value in pairs if key and value]
    if isinstance(node, ast.List | ast.Tuple) and not any(isinstance(row, ast.Constant) for row in node.elts):
        return [(key, value) for key, _, value in (row.partition(",") for row in _constants(node))]
    return []


def _is_it(node: ast.AST, literal: ast.expr, home: Step) -> bool:
    """Whether the node is the literal, or the variable that holds it, perhaps wrapped or cut to length."""
    node = _unwrapped(node)
    if node is literal:
        return True
    value = getattr(home.statement, "value", None)
    targets = getattr(home.statement, "targets", None) or [getattr(home.statement, "target", literal)]
    return (
        value is not None and _unwrapped(value) is literal and name_of(node) == (name_of(targets[0]) or None)
    )


def _unwrapped(node: ast.AST) -> ast.AST:
    while True:
        if isinstance(node, ast.Call) and called_name(node) in _WRAPPERS and node.args:
            node = node.args[0]
        elif isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
            node = node.value
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            node = node.left
        else:
            return node


def _names_an_id(*nodes: ast.AST) -> bool:
    words = words_in(inner for node in nodes for inner in ast.walk(node))
    return any(map(_is_id_name, words))


def _is_id_name(word: str) -> bool:
    return bool(_ID_NAME.search(word) and not _CLASS_ID_NAME.search(word))


def _is_keyed_by_id(table: ast.expr, home: Step, user: Step) -> bool:
    for node in user.nodes:
        match node:
            case ast.Call(ast.Attribute(keys, "map" | "replace"), [used, *_]) if _is_it(used, table, home):
                return _names_an_id(keys)
            case ast.Subscript(used, key) | ast.Call(ast.Attribute(used, "get"), [key, *_]) if _is_it(
                used, table, home
            ):
                loops = [loop.iter for loop in user.nodes if isinstance(loop, ast.comprehension)]
                return _names_an_id(key, *loops)
            case ast.Call(ast.Attribute(used, "items")) | ast.Call(args=[used, *_]) | ast.For(iter=used) if (
                _is_it(used, table, home)
            ):
                return _names_an_id(*user.parts)
    return False


def _is_a_column(column: ast.expr, home: Step, user: Step) -> bool:
    for node in (user.statement, *user.nodes):
        match node:
            case ast.Assign([ast.Subscript(slice=ast.Tuple([_, key]) | key)], value) if _is_it(
                value, column, home
            ):
                # A list that fills several columns is one row's worth, such as the classes' shares.
                is_one_column = isinstance(key, ast.Constant) or _ONE_COLUMN.search(name_of(key))
                is_first_rows = isinstance(key, ast.Slice) and key.upper and not key.lower
                return bool(is_one_column or is_first_rows) and not _names_an_id(key)
            case ast.Dict(keys, values) if any(key and _names_an_id(key) for key in keys):
                named = zip(keys, values, strict=True)
                if any(key and not _names_an_id(key) and _is_it(value, column, home) for key, value in named):
                    return True
            case ast.Call(ast.Name("zip"), [ids, value]) if _is_it(value, column, home):
                return _names_an_id(ids)
    return False


def _is_iterated(text: ast.expr, home: Step, user: Step) -> bool:
    loops = (node for node in user.nodes if isinstance(node, ast.comprehension))
    return any(_is_it(part, text, home) for loop in loops for part in ast.walk(loop.iter))


def _picks_rows(ids: ast.expr, home: Step, user: Step) -> bool:
    """Whether being among the ids is itself a prediction, rather than a reason to skip a row."""
    for node in user.nodes:
        match node:
            case (
                ast.Call(ast.Name("int" | "float"), [ast.Compare(key, [ast.In()], [listed])])
                | ast.IfExp(ast.Compare(key, [ast.In()], [listed]), ast.Constant(), ast.Constant())
                | ast.Call(ast.Attribute(ast.Call(ast.Attribute(key, "isin"), [listed]), "astype"))
                | ast.Call(
                    ast.Attribute(attr="where"),
                    [ast.Call(ast.Attribute(key, "isin"), [listed]), ast.Constant(), _],
                )
            ) if _is_it(listed, ids, home):
                return _names_an_id(key)
    return False


def _rows_set_to_a_constant(step: Step, flow: Flow) -> int:
    """For `table.loc[table.id == "a1", "label"] = 1` and its kin, the number of rows that are named."""
    match step.statement:
        case ast.Assign([ast.Subscript(table, ast.Tuple([rows, _]) | rows)], value) if _literal(value):
            pass
        case _:
            return 0
    match rows:
        case ast.Compare(ids, [ast.Eq()], [ast.Constant()]) if _names_an_id(ids):
            return 1
        case ast.Call(ast.Attribute(ids, "isin"), [listed]) if _names_an_id(ids):
            literals = (
                (node, home)
                for home in flow.neighbours(step, name_of(listed))
                for node in home.nodes
                if isinstance(node, ast.expr)
            )
            return max(
                (len(_constants(node)) for node, home in literals if _is_it(listed, node, home)), default=0
            )
        case ast.Constant(key) if name_of(table) in {"loc", "at", "iloc", "iat"}:
            return int(any(map(SUBMISSION.search, words_in(ast.walk(table)))))
        case ast.Constant(str(key)):
            return int(bool(_ID_VALUE.fullmatch(key)))
    return 0
