import os
from pathlib import Path

import pytest
from django.utils import translation

pytest.register_assert_rewrite("tests.support")
pytest_plugins = [
    "tests.support.fixtures",
    "tests.support.world",
    "tests.support.skips",
    "tests.support.stack",
]


@pytest.fixture(scope="session")
def real():
    """Real labels, submissions and reports, which may not be distributed with the project."""
    shared = os.environ.get("MEDALBOARD_SHARED")
    if not shared:
        pytest.skip("MEDALBOARD_SHARED is not set, so the real Kaggle data is not available")
    return Path(shared).resolve() / "real"


@pytest.fixture(autouse=True)
def _default_language():
    """A request leaves its language active on the thread that served it."""
    yield
    translation.deactivate()
