"""Where the data that the product ships is found."""

from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent

# A wheel renames the folder, so that it cannot collide with another distribution's "fixtures".
_PACKAGED = _ROOT / "medalboard_fixtures"
FIXTURES = _PACKAGED if _PACKAGED.is_dir() else _ROOT / "fixtures"
