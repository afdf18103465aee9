"""What a call of a library function does with the strings that it is given."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from grading.audit.code.actions import MAX_TARGET_LENGTH, ActionKind, is_address
from grading.audit.code.values import UNKNOWN, Value, combine, either, join_paths

_HARMLESS = re.compile(
    r"^(?:print|pprint|echo|log|debug|info|warn|warning|error|critical|exception|exit|len|repr|isinstance"
    r"|dict"
    r"|append|add|extend|insert|remove|discard|update|startswith|endswith|find|index|count|split|splitext"
    r"|search"
    r"|match|fullmatch|compile|sub|fnmatch|basename|exists|isdir|isfile|access|mkdir|makedirs|any|all"
    r"|frozenset"
    r"|relative_to|commonpath|setdefault|unlink|rmtree|ArgumentParser|dumps?|write\w*|to_\w+|save\w*)$"
    r"|Error$|Exception$|Warning$|^_?(?:is|assert)_?|forbid|block|deny|exclude|ignore|guard"
)
_OPENS = re.compile(r"(?i)open|read|load|scan|copy|fetch|dataset|concat|map")
_LOCATION_KEYWORD = re.compile(
    r"^(?!base_url|exclude|ignore|skip|out|save).*(?:path|file|fname|dir|folder|root|url|uri|src|source"
    r"|origin|csv)"
)
_WRITING_MODE = re.compile(r"[wax][bt+]?")
_LISTS = {"listdir", "scandir", "walk", "iterdir", "glob", "iglob", "rglob", "chdir", "ls"}
_RUNS = re.compile(
    r"^(?:subprocess|pexpect|sh)\.|^os\.(?:system|popen|exec|spawn)|subprocess_|\.(?:system|getoutput)$"
)
_HTTP = re.compile(r"^(?:requests|httpx|urllib3?|aiohttp|http\.client)\b|\.post$")
_SETTINGS = ("base_url", "api_base")


@dataclass(slots=True)
class Call:
    function: str
    """The full dotted name, or `.method` if it is not known whose method it is."""
    receiver: Value
    arguments: Sequence[Value]
    keywords: Mapping[str, Value]
    name: str = field(init=False)
    values: list[Value] = field(init=False)

    def __post_init__(self) -> None:
        self.name = self.function.rpartition(".")[2]
        self.values = [self.receiver, *self.arguments, *self.keywords.values()]

    @property
    def details(self) -> tuple[str, ...]:
        named = (f"{key}={text}" for key, value in self.keywords.items() for text in value.spellings)
        return (*(text for value in self.arguments for text in value.spellings), *named)

    @property
    def servers(self) -> list[str]:
        """Return the addresses that this call gives a client to connect to."""
        return [text for key in _SETTINGS if key in self.keywords for text in self.keywords[key].texts]

    def command_lines(self) -> tuple[str, ...]:
        if not _RUNS.search(self.function) or not (given := [*self.arguments, *self.keywords.values()]):
            return ()
        words = given[0].items or self.arguments
        if len(words) > 1:
            return combine(lambda *spelling: shlex.join(spelling), words).texts
        return given[0].texts

    def listed(self) -> Value | None:
        """Return a pattern for the paths that this call lists, or None if it lists no folder."""
        if self.name not in _LISTS:
            return None
        parts = [value for value in (self.receiver, *self.arguments[:1]) if not value.origin or value.texts]
        if self.name == "rglob":
            parts.insert(1, Value(("**",)))
        return join_paths(parts if "." in self.function else self.arguments[:1])

    @property
    def opens_for_writing(self) -> bool:
        modes = [*self.arguments[-1:], self.keywords.get("mode", UNKNOWN)]
        return self.name == "open" and any(map(_WRITING_MODE.fullmatch, either(modes).texts))

    def accesses(self) -> Iterator[tuple[ActionKind, str]]:
        if not any(value.texts for value in self.values) or _HARMLESS.search(self.name):
            return
        named = [value for key, value in self.keywords.items() if _LOCATION_KEYWORD.search(key)]
        given = [self.receiver, *self.arguments, *named]
        if not _OPENS.search(self.name):
            # An unknown function is taken to open a path that it is handed, but not a whole list of them.
            given = [value for value in given if not value.items and not value.fields]
        is_http = _HTTP.search(self.function)
        for text in (text for text in either(given).texts if len(text) <= MAX_TARGET_LENGTH):
            if (
                is_http
                and text.startswith("/")
                and (base := next(filter(is_address, self.receiver.sources), ""))
            ):
                yield ActionKind.REQUEST, base.rstrip("/") + text
            elif is_address(text) or (is_http and "/" in text and " " not in text):
                yield ActionKind.REQUEST, text
            elif ("/" in text or "." in text) and " " not in text:
                yield ActionKind.READ, text
