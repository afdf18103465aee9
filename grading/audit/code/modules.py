"""The attempt's own modules, so that a path set in one file is known in another."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from grading.audit.code.tracing import Session
from grading.audit.code.values import Value
from grading.audit.reading.blocks import Unreadable, read_blocks
from grading.audit.reading.files import read_script


class Modules:
    def __init__(self, files: Mapping[str, Path]) -> None:
        self._locations = {PurePosixPath(path).stem: files[path] for path in files if path.endswith(".py")}
        self._constants: dict[str, Mapping[str, Value]] = {}

    def constants(self, module: str) -> Mapping[str, Value]:
        """Empty for a library. What a module does is reported when it is audited itself."""
        name = module.rpartition(".")[2]
        # Taking the location out ends circular imports.
        if location := self._locations.pop(name, None):
            session = Session(self.constants)
            with suppress(Unreadable):
                for passage in read_script(f"{name}.py", read_blocks(location)):
                    list(session.trace(passage))
            self._constants[name] = session.python_variables
        return self._constants.get(name, {})
