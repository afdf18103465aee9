from typing import Any

from django.utils.translation import gettext as _
from rest_framework import parsers
from rest_framework.exceptions import ParseError

_DEEPEST = 32


class JSONParser(parsers.JSONParser):
    """Refuses nesting that would overflow the stack, here or in whatever reads the value next."""

    def parse(self, *args: Any, **kwargs: Any) -> Any:
        too_deep = ParseError(_("The JSON is nested too deeply."))
        try:
            data = super().parse(*args, **kwargs)
        except RecursionError:
            raise too_deep from None
        if _nests_deeper(data, _DEEPEST):
            raise too_deep
        return data


def _nests_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_nests_deeper(item, levels - 1) for item in inner)
