import json
import subprocess
import sys

import pytest

from grading.sandbox import Limits, Sandbox, protections
from tests.grading.sandbox import probes


@pytest.fixture(scope="session")
def complete_protections():
    if not protections().complete:
        pytest.skip(protections().describe())


@pytest.fixture(scope="module")
def sandbox():
    sandbox = Sandbox([probes.__name__, "polars"])
    yield sandbox
    sandbox.close()


@pytest.fixture
def new_sandbox():
    made = []

    def make(*preload):
        made.append(Sandbox([probes.__name__, *preload]))
        return made[-1]

    yield make
    for sandbox in made:
        sandbox.close()


@pytest.fixture
def confined(sandbox):
    def call(name, /, *, readable=(), limits=None, sandbox=sandbox, **arguments):
        function = f"{probes.__name__}:{name}"
        return sandbox.run(function, arguments, readable=readable, limits=limits or Limits(seconds=60))

    return call


@pytest.fixture
def unconfined(pytestconfig):
    """The control: the same probe in an ordinary process."""

    def call(name, /, **arguments):
        code = f"import json, {probes.__name__} as p; print(json.dumps(p.{name}(**{arguments!r})))"
        command = [sys.executable, "-c", code]
        return json.loads(subprocess.check_output(command, cwd=pytestconfig.rootpath, timeout=60))

    return call
