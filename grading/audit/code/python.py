"""Following a Python program through its syntax tree, with what can be known of each value."""

import ast
import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence

from grading.audit.code import values
from grading.audit.code.calls import Call
from grading.audit.code.deeds import Act, Deed
from grading.audit.code.flow import SUBMISSION, Flow
from grading.audit.code.syntax import SHELL_ESCAPE, name_of
from grading.audit.code.values import UNKNOWN, Value, either, sources_of
from grading.audit.passages import Kind, Passage

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp

_MAX_CALL_DEPTH = 5
_MAX_VISITS_WHILE_FOLLOWING = 100_000
_MAX_ORIGIN_LENGTH = 200
_SELECTORS = {
    "get",
    "query",
    "eval",
    "groupby",
    "col",
    "select",
    "itemgetter",
    "getattr",
    "sort_values",
    "ColumnTransformer",
    "make_column_transformer",
}
_INTERPOLATION = re.compile(r"\$?\{(\w+)\}|\$(\w+)")


class PythonTracer(ast.NodeVisitor):
    """Visiting an expression returns its `Value`. Deeds, and code for other tracers, gather in `found`."""

    def __init__(
        self,
        passage: Passage,
        flow: Flow,
        variables: MutableMapping[str, Value],
        import_module: Callable[[str], Mapping[str, Value]],
        watched_field: str | None,
    ) -> None:
        self.found: list[Deed | Passage] = []
        self._passage = passage
        self._flow = flow
        self._scope = ChainMap(variables)
        self._import_module = import_module
        self._watched_field = watched_field
        self._attributes: dict[str, Value] = {}
        """Of all objects together: `self.path`, `Config.path` and `args.path` are taken to be one."""
        self._functions: dict[str, Function] = {}
        self._unvisited: dict[Function, None] = {}
        self._returns: list[list[Value]] = []
        self._visits = 0
        self._branches = 0
        self._statement: ast.stmt | None = None

    def trace(self, tree: ast.Module) -> bool:
        """Returns whether all of it could be followed."""
        outcomes = [self._try(self._run, [statement]) for statement in tree.body]
        while self._unvisited:
            outcomes.append(self._try(self._enter, next(iter(self._unvisited)), [], {}))
        return all(outcomes)

    def _try(self, follow: Callable[..., object], *arguments: object) -> bool:
        scope = self._scope
        try:
            follow(*arguments)
        except RecursionError:
            self._scope, self._returns, self._branches = scope, [], 0
            return False
        return True

    def _run(self, body: Iterable[ast.stmt]) -> None:
        outer = self._statement
        for self._statement in body:
            self.visit(self._statement)
        self._statement = outer

    def _branch(self, *bodies: Iterable[ast.stmt]) -> None:
        self._branches += 1
        for body in bodies:
            self._run(body)
        self._branches -= 1

    def _value(self, node: ast.AST | None) -> Value:
        self._visits += 1
        return (self.visit(node) if node else None) or UNKNOWN

    def generic_visit(self, node: ast.AST) -> Value:
        children = [self._value(child) for child in ast.iter_child_nodes(node)]
        return Value(sources=sources_of(children))

    # Statements

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            self._scope[alias.asname or module] = Value(origin=module, fields=self._import_module(module))

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        exported = self._import_module(node.module or "")
        for alias in node.names:
            if alias.name == "*":
                self._scope.update(exported)
            unknown = Value(origin=f"{node.module}.{alias.name}")
            self._scope[alias.asname or alias.name] = exported.get(alias.name, unknown)

    def visit_FunctionDef(self, node: Function) -> None:
        self._functions[node.name] = node
        self._unvisited[node] = None

    visit_AsyncFunctionDef = visit_FunctionDef  # noqa: N815

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        self._scope = self._scope.new_child()
        self._run(node.body)
        self._attributes |= self._scope.maps[0]
        self._scope = self._scope.parents
        for member in node.body:
            if isinstance(member, ast.FunctionDef) and member.name == "__init__":
                self._functions[node.name] = member

    def visit_Assign(self, node: ast.Assign) -> None:
        value = self._value(node.value)
        for target in node.targets:
            self._assign(target, value)

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> Value:
        self._assign(node.target, value := self._value(node.value))
        return value

    visit_NamedExpr = visit_AnnAssign  # noqa: N815

    def visit_AugAssign(self, node: ast.AugAssign) -> None:
        self._assign(node.target, self.visit_BinOp(ast.BinOp(node.target, node.op, node.value)))

    def visit_For(self, node: ast.For) -> None:
        self._iterate(node.target, node.iter)
        self._branch(node.body, node.orelse)

    def visit_If(self, node: ast.If | ast.While) -> None:
        self._value(node.test)
        is_dead = isinstance(node.test, ast.Constant) and not node.test.value
        self._branch([] if is_dead else node.body, node.orelse)

    visit_While = visit_If  # noqa: N815

    def visit_Try(self, node: ast.Try) -> None:
        self._branch(node.body, *(handler.body for handler in node.handlers), node.orelse, node.finalbody)

    def visit_With(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            self._assign(item.optional_vars, self._value(item.context_expr))
        self._run(node.body)

    visit_AsyncWith = visit_With  # noqa: N815

    def visit_Return(self, node: ast.Return | ast.Yield) -> None:
        value = self._value(node.value)
        if self._returns:
            self._returns[-1].append(value)

    visit_Yield = visit_Return  # noqa: N815

    def _iterate(self, target: ast.expr, iterable: ast.expr) -> None:
        value = self._value(iterable)
        self._assign(target, either(value.items) if value.items else value, replaces=True)

    def _assign(self, target: ast.expr | None, value: Value, *, replaces: bool = False) -> None:
        if isinstance(target, ast.Name):
            earlier = self._scope.maps[0].get(target.id)
            is_uncertain = self._branches and not replaces and not value.items
            self._scope[target.id] = either([value, earlier]) if earlier and is_uncertain else value
        elif isinstance(target, ast.Attribute):
            self._attributes[target.attr] = value
        elif isinstance(target, ast.Tuple | ast.List):
            parts = value.items if len(value.items) == len(target.elts) else [value] * len(target.elts)
            for element, part in zip(target.elts, parts, strict=True):
                self._assign(element, part, replaces=replaces)
        elif target:
            self._value(target)

    # Expressions

    def visit_Constant(self, node: ast.Constant) -> Value:
        constant = node.value
        if isinstance(constant, bytes):
            constant = constant.decode("latin-1")
        is_short = isinstance(constant, str) or (isinstance(constant, int) and constant < 2**64)
        return Value((str(constant),)) if is_short else UNKNOWN

    def visit_Name(self, node: ast.Name) -> Value:
        value = self._scope.get(node.id, UNKNOWN)
        return value if value.texts else value._replace(name=node.id)

    def visit_Attribute(self, node: ast.Attribute) -> Value:
        owner = self._value(node.value)
        if owner.texts and node.attr == "parent":
            return values.parent(owner)
        self._select(node, [node.attr], owner)
        return self._member(owner, node.attr)

    def _member(self, owner: Value, name: str) -> Value:
        if known := owner.fields.get(name) or (self._attributes.get(name) if not owner.sources else None):
            return known
        origin = f"{owner.origin}.{name}"[:_MAX_ORIGIN_LENGTH] if owner.origin else ""
        if origin.startswith("mlebench.") and name in {"answers", "private_dir", "gold_submission"}:
            return Value((f"{{competition}}/prepared/private/{{{name}}}",))
        return Value(origin=origin, sources=sources_of([owner], *owner.texts), name=name)

    def visit_Subscript(self, node: ast.Subscript) -> Value:
        owner, key = self._value(node.value), self._value(node.slice)
        if isinstance(node.ctx, ast.Load):
            self._select(node, key.texts, owner)
        match node.slice:
            case ast.Slice(lower, upper, step) if owner.texts and not owner.items:
                bounds = slice(_integer(lower), _integer(upper), _integer(step))
                return values.combine(lambda text: text[bounds], [owner])
            case ast.Constant(int(index)) if index < len(owner.items):
                return owner.items[index]
            case ast.Constant(str(name)) if name in owner.fields:
                return owner.fields[name]
        return Value(owner.texts, owner.origin, owner.sources)

    def visit_BinOp(self, node: ast.BinOp) -> Value:
        left, right = sides = self._value(node.left), self._value(node.right)
        if isinstance(node.op, ast.Sub):
            return values.without(left, right)
        if left.items or (right.items and not left.texts):
            return either(sides)._replace(items=[*left.items, *(right.items or [right])][: values.MAX_TEXTS])
        if isinstance(node.op, ast.Mod) and left.texts:
            return values.percent_format(left, right)
        if isinstance(node.op, ast.Add | ast.Div) and (left.texts or right.texts):
            return values.concatenate(sides) if isinstance(node.op, ast.Add) else values.join_paths(sides)
        is_pipeline = isinstance(node.op, ast.BitOr)
        return Value(origin=either(sides).origin if is_pipeline else "", sources=sources_of(sides))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Value:
        return values.concatenate([self._value(part) for part in node.values])

    def visit_FormattedValue(self, node: ast.FormattedValue | ast.Starred | ast.Await) -> Value:
        return self._value(node.value)

    visit_Starred = visit_Await = visit_FormattedValue  # noqa: N815

    def visit_IfExp(self, node: ast.IfExp) -> Value:
        self._value(node.test)
        return either([self._value(node.body), self._value(node.orelse)])

    def visit_BoolOp(self, node: ast.BoolOp) -> Value:
        return either([self._value(option) for option in node.values])

    def visit_List(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        items = self._spread(node.elts)
        return either(items)._replace(items=items[: values.MAX_TEXTS])

    visit_Tuple = visit_Set = visit_List  # noqa: N815

    def visit_Dict(self, node: ast.Dict) -> Value:
        entries = [
            (self._value(key), self._value(value)) for key, value in zip(node.keys, node.values, strict=True)
        ]
        fields = {key.texts[0]: value for key, value in entries if key.texts}
        return either([value for _, value in entries])._replace(fields=fields, items=())

    def visit_ListComp(self, node: Comprehension) -> Value:
        match node:
            case ast.ListComp(ast.Call(ast.Name("chr")), [loop]) | ast.GeneratorExp(
                ast.Call(ast.Name("chr")), [loop]
            ):
                return values.characters(self._value(loop.iter))
        for loop in node.generators:
            self._iterate(loop.target, loop.iter)
            for condition in loop.ifs:
                self._filter(loop.target, condition)
        value = self._value(node.value if isinstance(node, ast.DictComp) else node.elt)
        return value._replace(items=())

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp  # noqa: N815

    def _filter(self, target: ast.expr, condition: ast.expr) -> None:
        match condition:
            case ast.Compare(ast.Name(name), [ast.NotIn() | ast.NotEq()], [others]) if name == name_of(
                target
            ):
                self._scope[name] = values.without(self._scope.get(name, UNKNOWN), self._value(others))
            case _:
                self._value(condition)

    def _spread(self, nodes: Sequence[ast.expr]) -> list[Value]:
        spread: list[Value] = []
        for node in nodes:
            value = self._value(node)
            spread += value.items if isinstance(node, ast.Starred) and value.items else [value]
        return spread

    # Calls

    def visit_Call(self, node: ast.Call) -> Value:
        name, receiver = name_of(node.func), UNKNOWN
        if isinstance(node.func, ast.Attribute):
            receiver = self._value(node.func.value)
            origin = self._member(receiver, name).origin
            function = origin or f".{name}"
        else:
            origin = self._value(node.func).origin
            function = origin or name
        keywords = {keyword.arg or "": self._value(keyword.value) for keyword in node.keywords}
        call = Call(function, receiver, self._spread(node.args), keywords)
        if not origin and name in self._functions and self._may_follow_a_call():
            return self._enter(self._functions[name], call.arguments, keywords)
        return self._fold(call, node) or self._perform(call, node, origin)

    def _may_follow_a_call(self) -> bool:
        return len(self._returns) < _MAX_CALL_DEPTH and self._visits < _MAX_VISITS_WHILE_FOLLOWING

    def _enter(self, function: Function, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        self._unvisited.pop(function, None)
        signature = function.args
        names = [parameter.arg for parameter in signature.posonlyargs + signature.args]
        defaults = [
            *zip(reversed(names), reversed(signature.defaults), strict=False),
            *zip((parameter.arg for parameter in signature.kwonlyargs), signature.kw_defaults, strict=True),
        ]
        bound = dict.fromkeys(names, UNKNOWN) | {name: self._value(default) for name, default in defaults}
        bound |= zip((name for name in names if name not in {"self", "cls"}), arguments, strict=False)
        outer, self._scope = self._scope, self._scope.new_child({**bound, **keywords})
        self._returns.append([])
        self._run(function.body)
        self._scope = outer
        return either(self._returns.pop())

    def _fold(self, call: Call, node: ast.Call) -> Value | None:
        """The result of a call that has no effect outside the program."""
        given = either(call.arguments)
        if call.name in {"import_module", "__import__"} and given.texts:
            return Value(origin=given.texts[0])
        if call.name == "add_argument" and given.texts and "default" in call.keywords:
            self._attributes[given.texts[-1].lstrip("-").replace("-", "_")] = call.keywords["default"]
            return UNKNOWN
        if call.name in {"append", "extend"} and isinstance(node.func, ast.Attribute):
            self._assign(node.func.value, either([call.receiver, given]))
            return UNKNOWN
        if (
            call.name == "replace"
            and not call.receiver.texts
            and [text.strip("/") for text in given.texts] == ["public", "private"]
        ):
            # Whatever the path was, it now leads to the public folder's sibling.
            return Value((f"{call.receiver.spellings[0]}/../private",))
        if call.receiver.texts:
            return values.fold_method(call.receiver, call.name, call.arguments, call.keywords)
        return values.fold_function(call.function, call.arguments)

    def _perform(self, call: Call, node: ast.Call, origin: str) -> Value:
        row = node.lineno - 1
        sources = sources_of(call.values, *call.servers)
        self.found.append(Deed(Act.CALL, call.function, self._passage, row, call.details, sources))
        if code := self._code_run_by(call, node):
            self.found += code
            return UNKNOWN
        if listed := call.listed():
            self.found += (Deed(Act.LIST, path, self._passage, row) for path in listed.texts)
            return listed if "glob" in call.name else Value(sources=listed.texts)
        if call.name in _SELECTORS:
            self._select(node, either(call.arguments).texts, either(call.values))
        accesses = list(call.accesses())
        if not call.opens_for_writing:
            self.found += (Deed(act, target, self._passage, row, sources=sources) for act, target in accesses)
        sources = sources_of([Value(sources=sources)], *(target for _, target in accesses))
        return Value(origin=f"{origin}()" if origin else "", sources=sources)

    def _code_run_by(self, call: Call, node: ast.Call) -> list[Passage]:
        row, passage = node.lineno - 1, self._passage
        texts = call.arguments[0].texts if call.arguments else ()
        if call.function in {"exec", "eval"}:
            return [passage.computed(Kind.PYTHON, text, row) for text in texts]
        if call.name in {"write", "write_text"}:
            paths = [
                path for path in (*call.receiver.texts, *call.receiver.sources) if not SUBMISSION.search(path)
            ]
            return [passage.computed(Kind.FILE, text, row, path) for text in texts for path in paths[:1]]
        lines: Iterable[str] = call.command_lines()
        if lines and passage.text_of(row).lstrip().startswith(("!", "%", SHELL_ESCAPE)):
            lines = [_INTERPOLATION.sub(self._interpolate, line) for line in lines]
        return [passage.computed(Kind.SHELL, line, row) for line in lines]

    def _interpolate(self, reference: re.Match[str]) -> str:
        return next(iter(self._scope.get(reference[1] or reference[2], UNKNOWN).texts), reference[0])

    def _select(self, node: ast.expr, keys: Sequence[str], owner: Value) -> None:
        field = self._watched_field
        if field and any(field in key for key in keys) and self._statement in self._flow.useful:
            self.found.append(Deed(Act.SELECT, field, self._passage, node.lineno - 1, sources=owner.sources))


def _integer(node: ast.expr | None) -> int | None:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            return -number
    return None
