"""Finds a competition's grader. Every module in `families` adds its own through a `GRADERS` mapping."""

import importlib
import pkgutil
from collections.abc import Mapping
from typing import Any

from grading.graders import families
from grading.graders.grader import Grader

__all__ = ["Grader", "UnknownGrader", "grader_for", "has_grader"]


class UnknownGrader(LookupError):
    """No grader is built in for the competition, and none was declared."""


def grader_for(competition_id: str, declaration: Mapping[str, Any] | None = None) -> Grader:
    if declaration is not None:
        from grading.graders.custom import Declaration  # Pydantic is slow to import, and only this needs it.

        return Declaration.model_validate(declaration).grader()
    if not has_grader(competition_id):
        raise UnknownGrader(f"There is no grader for {competition_id!r}.")
    return _BUILT_IN[competition_id]


def has_grader(competition_id: str) -> bool:
    return competition_id in _BUILT_IN


def _collect_families() -> dict[str, Grader]:
    graders: dict[str, Grader] = {}
    for module in pkgutil.iter_modules(families.__path__, prefix=f"{families.__name__}."):
        family: Mapping[str, Grader] = importlib.import_module(module.name).GRADERS
        if repeated := graders.keys() & family.keys():
            raise ValueError(f"{module.name} declares {sorted(repeated)} a second time.")
        graders |= family
    return graders


# Collected on import, so that the sandbox's fork server pays for it once rather than each child.
_BUILT_IN = _collect_families()
