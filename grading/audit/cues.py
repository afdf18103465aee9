"""Finding, at hundreds of megabytes a second, the few places in a log that deserve a close reading."""

import re
from collections.abc import Callable, Iterator

import re2

_REACH = 1000


class Cue:
    """Patterns in RE2's syntax, in any case. RE2 takes linear time, whatever a stranger's log holds."""

    def __init__(self, *patterns: str, unless: re.Pattern[str] | None = None) -> None:
        """A match does not count if `unless` matches at the same place, which RE2 has no way to say."""
        self._unless = unless
        options = re2.Options()
        options.encoding = re2.Options.Encoding.LATIN1
        options.max_mem = 32 * 2**20
        self._pattern = re2.compile(f"(?im){'|'.join(patterns)}".encode(), options)

    def occurs_in(self, text: str) -> bool:
        return self.finder(text)(0) < len(text)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        return (match.span() for match in self._pattern.finditer(_byte_per_character(text)))

    def finder(self, text: str) -> Callable[[int], int]:
        """For positions that only grow: where the next match starts, or else the text's length."""
        data, found = _byte_per_character(text), -1

        def next_from(position: int) -> int:
            nonlocal found
            while found < position:
                match = self._pattern.search(data, position)
                found = match.start() if match else len(data)
                if match and self._unless and self._unless.match(text, found):
                    position = found + 1
            return found

        return next_from

    def lines(self, text: str) -> Iterator[tuple[int, str]]:
        """The index and text of each line with a match. Of a very long line, the parts around its matches."""
        next_from = self.finder(text)
        row = counted = done = 0
        while done < len(text) and (start := next_from(done)) < len(text):
            row += text.count("\n", counted, start)
            counted = start
            earliest = max(start - _REACH, 0)
            done = text.find("\n", start + 1, start + _REACH)
            if done < 0:
                done = start + _REACH
            yield row, text[max(text.rfind("\n", earliest, start) + 1, earliest) : done]


def _byte_per_character(text: str) -> bytes:
    return text.encode("ascii", "replace")
