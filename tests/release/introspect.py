"""Print the installed version's public surface as JSON: {subject: facts}.

`surface.read` runs it with that version's own Python, so it imports nothing from the tests.
"""

import ast
import dataclasses
import hashlib
import inspect
import json
import os
import pkgutil
import re
import sys
import tomllib
from contextlib import suppress
from enum import EnumType
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path

import django
import typer.main
from django.core.management import BaseCommand, get_commands, load_command_class
from django.db.migrations.loader import MigrationLoader
from django.urls import URLResolver, get_resolver

CLIENT_MODULES = ["cli.client", "medalboard.client"]
"""All that these export is public."""
DOCUMENTED = {
    "grading.answers": "Answers.read PREPARED_FORMAT",
    "grading.audit": "AttemptAudit.from_dict audit_attempt",
    "grading.audit.sandboxed": "audit_files",
    "grading.engine": "check_against_sample grade grade_against prepare_labels",
    "grading.graders": "Grader grader_for",
    "grading.graders.groups": "Groups",
    "grading.graders.masks": "",
    "grading.sandbox": "Limits MemoryLimitExceeded Protections.describe Sandbox Sandbox.measure Sandbox.run "
    "SandboxCrashed SandboxError SandboxKilled SandboxUnavailable TimeLimitExceeded protections",
    "grading.tables.cells": "Boolean Cells.describe Cells.finish Cells.read Number Text WholeNumber",
}
"""What the docs tell a reader to import. Their pointers into `server` are to internals."""
VARYING_DEFAULTS = {"--concurrency", "version"}
"""The first follows the machine, and the second rises when graders are corrected."""


def routes(patterns, prefix="/"):
    """Every route's methods and form fields. Only a path parameter's type is public, not its name."""
    for entry in patterns:
        path = prefix + re.sub(r"<(\w+):\w+>", r"<\1>", str(entry.pattern))
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, path)
        else:
            form = getattr(getattr(entry.callback, "view_class", None), "form_class", None)
            fields = getattr(form, "base_fields", {})
            required = [f"!{name}" for name, field in fields.items() if field.required]
            yield f"route {path}", [*methods_of(entry.callback), *fields, *required]


def methods_of(view):
    if view_class := getattr(view, "view_class", None):
        methods = [name.upper() for name in view_class.http_method_names if hasattr(view_class, name)]
        return methods + ["HEAD"] * ("GET" in methods)
    while inspect.isfunction(view):  # Django's `require_safe` and its like keep their list in a closure.
        if methods := inspect.getclosurevars(view).nonlocals.get("request_method_list"):
            return methods
        view = getattr(view, "__wrapped__", None)
    return ["GET", "HEAD", "POST"]


def api_operations():
    from drf_spectacular.generators import SchemaGenerator  # It reads the settings on import.

    document = SchemaGenerator().get_schema(public=True)
    components = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            subject = f"api {method.upper()} {path}"
            yield f"{subject} takes", [fact.removesuffix("?") for fact in api_inputs(operation, components)]
            errors = []
            for status, response in operation["responses"].items():
                if status < "400":
                    yield f"{subject} answers {status}", content_facts(response, components)
                else:
                    errors += content_facts(response, components)
            yield f"{subject} refuses with", errors


def api_inputs(operation, components):
    body = operation.get("requestBody", {})
    yield from content_facts(body, components)
    for parameter in operation.get("parameters", []):
        name = f"{parameter['in']}.{parameter['name']}"
        yield from schema_facts(parameter["schema"], name, components)
        if parameter.get("required"):
            yield f"!{name}"
    for content in body.get("content", {}).values():
        yield from (f"!{name}" for name in resolved(content["schema"], components).get("required", []))


def content_facts(message, components):
    contents = message.get("content", {})
    fields = (schema_facts(content["schema"], "", components) for content in contents.values())
    return [*contents, *(fact for facts in fields for fact in facts)]


def resolved(schema, components):
    return components[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def schema_facts(schema, name, components, *, nullable=False):
    """A schema's fields, flattened, because the names of components never reach a client."""
    schema = resolved(schema, components)
    nullable = nullable or schema.get("nullable", False)
    for part in (part for key in ("allOf", "anyOf", "oneOf") for part in schema.get(key, [])):
        yield from schema_facts(part, name, components, nullable=nullable)
    if name and not schema.keys() & {"allOf", "anyOf", "oneOf", "enum"}:
        yield f"{name}:{schema.get('type', 'any')}{'?' * nullable}"
    yield from (f"{name}={word(choice)}{'?' * nullable}" for choice in schema.get("enum", []) if choice)
    if "default" in schema:
        yield f"{name}~{word(schema['default'])}"
    for key, inner in schema.get("properties", {}).items():
        yield from schema_facts(inner, f"{name}.{key}".lstrip("."), components)
    for key, suffix in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(key), dict):
            yield from schema_facts(schema[key], name + suffix, components)


def word(value):
    return str(value).replace(" ", "%20")


def choices_of(parameter):
    if not hasattr(parameter, "type_descriptor"):  # The lowest Typer that we allow has Click's types.
        return getattr(parameter.type, "choices", None)
    kind = parameter.type_descriptor.annotation
    return [member.value for member in kind] if isinstance(kind, EnumType) else None


def commands():
    [entry_point] = entry_points(group="console_scripts", name="medalboard")
    app = import_module(f"{entry_point.module.partition('.')[0]}.main").app
    for name, command in typer.main.get_command(app).commands.items():
        facts = []
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        for one in command.params:
            names = [f"<{arguments.index(one)}>"] if one in arguments else [*one.opts, *one.secondary_opts]
            is_switch = getattr(one, "is_flag", False)
            facts += argument_facts(names, is_switch, choices_of(one), one.default, one.required)
        yield f"command {name}", facts


def management_commands(packages):
    def parser_arguments(command):
        return command.create_parser("medalboard", "name")._actions

    common = {action.dest for action in parser_arguments(BaseCommand())}
    for name, app in get_commands().items():
        if app.partition(".")[0] in packages:
            facts = []
            own = [one for one in parser_arguments(load_command_class(app, name)) if one.dest not in common]
            arguments = [one for one in own if not one.option_strings]
            for one in own:
                names = one.option_strings or [f"<{arguments.index(one)}>"]
                facts += argument_facts(names, one.nargs == 0, one.choices, one.default, one.required)
            yield f"manage {name}", facts


def argument_facts(names, is_switch, choices, default, is_required):
    if is_required:
        yield f"!{names[0]}"
    yield from (f"{name}:{'switch' if is_switch else 'value'}" for name in names)
    yield from (f"{names[0]}={word(choice)}" for choice in choices or [])
    if default and isinstance(default, str | int | float) and names[0] not in VARYING_DEFAULTS:
        yield f"{names[0]}~{word(default)}"


def settings(checkout, packages):
    """The variables that the source names in a string of their own, so not in a message or a comment."""
    sources = (path.read_text() for package in packages for path in (checkout / package).rglob("*.py"))
    name = re.compile(r"MEDALBOARD_\w+|DATABASE_URL|REDIS_URL")
    nodes = (node for source in sources if name.search(source) for node in ast.walk(ast.parse(source)))
    strings = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    yield "settings", [string for string in strings if name.fullmatch(string)]


def python_names():
    """A name that cannot be imported is left out, and so is reported if a release had it."""
    for module, names in DOCUMENTED.items():
        for name in [module, *(f"{module}:{name}" for name in names.split())]:
            with suppress(ImportError, AttributeError):
                yield from python_facts(name, pkgutil.resolve_name(name))
    for module in CLIENT_MODULES:
        with suppress(ImportError):
            for name in pkgutil.resolve_name(module).__all__:
                yield from python_class(f"{module}:{name}", pkgutil.resolve_name(f"{module}:{name}"))


def python_class(name, thing):
    """An exported name, with its public methods and properties."""
    yield from python_facts(name, thing)
    for member, value in vars(thing).items():
        is_public = not member.startswith("_") or member in ("__enter__", "__exit__")
        if is_public and (inspect.isfunction(value) or isinstance(value, property)):
            yield from python_facts(f"{name}.{member}", value)


def python_facts(name, thing):
    facts = []
    if inspect.isclass(thing) and issubclass(thing, Exception):
        facts += [f"is:{base.__name__}" for base in thing.__mro__[1:-2]]
    with suppress(TypeError, ValueError):  # It is not callable, or is an exception with no `__init__`.
        signature = inspect.signature(thing)
        for position, parameter in enumerate(signature.parameters.values()):
            facts += parameter_facts(position, parameter)
        if dataclasses.is_dataclass(result := signature.return_annotation):
            facts += [f"result.{field.name}" for field in dataclasses.fields(result)]
    yield f"python {name}", facts


def parameter_facts(position, parameter):
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        yield "*" if parameter.kind is parameter.VAR_POSITIONAL else "**"
        return
    yield parameter.name if parameter.kind is parameter.KEYWORD_ONLY else f"{position}:{parameter.name}"
    if parameter.default is parameter.empty:
        yield f"!{parameter.name}"
    elif isinstance(parameter.default, str | int | float) and parameter.name not in VARYING_DEFAULTS:
        yield f"{parameter.name}~{word(parameter.default)}"


def migrations(packages):
    for (app, name), migration in MigrationLoader(None).disk_migrations.items():
        if migration.__module__.partition(".")[0] in packages:
            content = Path(sys.modules[migration.__module__].__file__).read_bytes()
            yield f"migration {app}.{name}", [hashlib.sha256(content).hexdigest()]


def main(checkout):
    project = tomllib.loads((checkout / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    os.environ["DJANGO_SETTINGS_MODULE"] = "server.settings"
    django.setup()
    surface = {}
    for subject, facts in (
        *routes(get_resolver().url_patterns),
        *api_operations(),
        *commands(),
        *management_commands(packages),
        *settings(checkout, packages),
        *python_names(),
        *migrations(packages),
    ):
        surface.setdefault(subject, list(facts))  # Of two routes with one path, the first answers.
    json.dump(surface, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
