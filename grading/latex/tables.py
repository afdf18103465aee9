"""Lays a table out so that it fits the page: text columns wrap, and a long table goes on over more floats."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import ascii_letters

from grading.latex.text import latex_text, text_width

# A plain article's text block is 345 by 550 pt. These are in ems and lines of \footnotesize, with some spare.
_PAGE_EMS = 40.0
_PAGE_LINES = 52
_GAP_EMS = 1.0
_CAPTION_SCALE = 1.3
_LONGEST_WORD_EMS = 20.0


@dataclass(frozen=True)
class _Column:
    heading: tuple[str, ...]
    """Its one or two lines."""
    is_number: bool
    width: float
    """In ems."""
    wraps: bool


class _Marked(str):
    """A cell with footnote marks. As a string it holds them too, so that they count towards its width."""

    text: str
    marks: str

    def __new__(cls, text: str, letters: Sequence[str]) -> "_Marked":
        cell = super().__new__(cls, f"{text} {''.join(letters)}" if letters else text)
        cell.text, cell.marks = text, ",".join(letters)
        return cell


def latex_table(
    caption: str,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    *,
    numeric: Sequence[bool],
    notes: Sequence[str] = (),
    remarks: Sequence[Sequence[str]] = (),
) -> str:
    """Write one or more `table` floats from plain text. `numeric` tells which columns are set flush right.

    `remarks` has a few stock phrases for each row. They become lettered footnotes on its first text cell.
    """
    rows = [
        [_with_minus_signs(cell) if is_number else cell for cell, is_number in zip(row, numeric, strict=True)]
        for row in rows
    ]
    letters = dict(zip(dict.fromkeys(one for row in remarks for one in row), ascii_letters, strict=False))
    if letters:
        marked = list(numeric).index(False)
        rows = [
            [
                _Marked(cell, [letters[one] for one in own]) if at == marked else cell
                for at, cell in enumerate(row)
            ]
            for row, own in zip(rows, remarks, strict=True)
        ]
    legend = " ".join(
        rf"$^{{\mathrm{{{letter}}}}}$\,{latex_text(remark)}." for remark, letter in letters.items()
    )
    columns = _fit(header, rows, numeric)
    heading_lines = max(_height(header, columns), *(len(one.heading) for one in columns))
    note = " ".join(notes)
    room = _PAGE_LINES - _CAPTION_SCALE * _lines(f"Table 99: {caption}", _PAGE_EMS / _CAPTION_SCALE)
    room -= _lines(" ".join(f"a {remark}." for remark in letters), _PAGE_EMS)
    parts = list(_parts(rows, columns, room - heading_lines, _lines(note, _PAGE_EMS)))
    lines = [r"% Needs \usepackage{booktabs}."]
    for number, part in enumerate(parts):
        title = latex_text(f"{caption} (continued)." if number else f"{caption}.", _LONGEST_WORD_EMS)
        if number:  # LaTeX holds only so many floats at once.
            lines += [r"\clearpage", r"\addtocounter{table}{-1}"]
        lines += [
            r"\begin{table}[htbp]",
            rf"\caption{{\protect\raggedright {title}}}",
            rf"\smallskip\centering\footnotesize\setlength{{\tabcolsep}}{{{_GAP_EMS / 2}em}}",
            *_tabular(part, columns),
        ]
        if legend:
            lines.append(rf"\par\smallskip\raggedright {legend}\par")
        if note and part is parts[-1]:
            lines.append(rf"\par\smallskip\raggedright {latex_text(note, _LONGEST_WORD_EMS)}\par")
        lines.append(r"\end{table}")
    return "\n".join([*lines, ""])


def _with_minus_signs(figures: str) -> str:
    return re.sub(r"(?<!\S)-(?=\d)", "\N{MINUS SIGN}", figures)


def _fit(header: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[bool]) -> list[_Column]:
    """Size the columns. Before any text wraps, the headings that widen columns of numbers take two lines."""
    widths = [max((text_width(row[at]) for row in rows), default=0) for at in range(len(header))]
    columns = _share_page([(one,) for one in header], widths, numeric)
    if not any(one.wraps for one in columns):
        return columns
    headings = [
        _in_two_lines(one) if is_number and text_width(one) > width else (one,)
        for one, width, is_number in zip(header, widths, numeric, strict=True)
    ]
    return _share_page(headings, widths, numeric)


def _in_two_lines(heading: str) -> tuple[str, ...]:
    """Break a heading at the space that makes it narrowest, if it has one."""
    breaks = [(heading[:at], heading[at + 1 :]) for at, character in enumerate(heading) if character == " "]
    return min([(heading,), *breaks], key=lambda lines: max(map(text_width, lines)))


def _share_page(
    headings: Sequence[tuple[str, ...]], widths: Sequence[float], numeric: Sequence[bool]
) -> list[_Column]:
    """Give numbers their full width, and share the rest among the text columns, the narrowest first."""
    wanted = [max(width, *map(text_width, lines)) for lines, width in zip(headings, widths, strict=True)]
    left = _PAGE_EMS - _GAP_EMS * (len(wanted) - 1)
    columns: dict[int, _Column] = {}
    for at in sorted(range(len(wanted)), key=lambda at: (not numeric[at], wanted[at])):
        share = left / (len(wanted) - len(columns))
        wraps = not numeric[at] and wanted[at] > share
        columns[at] = _Column(headings[at], numeric[at], share if wraps else wanted[at], wraps)
        left -= columns[at].width
    return [columns[at] for at in range(len(wanted))]


def _parts(
    rows: Sequence[Sequence[str]], columns: Sequence[_Column], room: float, note_lines: int
) -> Iterator[list[Sequence[str]]]:
    """Split the rows into pages. The last row goes with the notes."""
    part: list[Sequence[str]] = []
    used = 0
    for number, row in enumerate(rows, 1):
        height = _height(row, columns) + (note_lines if number == len(rows) else 0)
        if part and used + height > room:
            yield part
            part, used = [], 0
        part.append(row)
        used += height
    yield part


def _height(row: Sequence[str], columns: Sequence[_Column]) -> int:
    return max(_lines(cell, one.width) if one.wraps else 1 for cell, one in zip(row, columns, strict=True))


def _lines(text: str, width: float) -> int:
    lines, used = 1, 0.0
    for word in text.replace("-", "- ").split():
        needed = text_width(word)
        if used and used + needed > width:
            lines, used = lines + 1, 0.0
        whole_lines, rest = divmod(needed, width)
        lines, used = lines + int(whole_lines), used + rest + text_width("i")
    return lines


def _tabular(rows: Sequence[Sequence[str]], columns: Sequence[_Column]) -> list[str]:
    def heading(column: _Column) -> str:
        if len(column.heading) == 1:
            return cell(column.heading[0], column)
        first, second = map(latex_text, column.heading)
        return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{first}\\{{}}{second}\end{{tabular}}"

    def cell(content: str, column: _Column) -> str:
        text, marks = (content.text, content.marks) if isinstance(content, _Marked) else (content, "")
        source = rf"\raggedright {latex_text(text, column.width)}" if column.wraps else latex_text(text)
        return rf"{source} $^{{\mathrm{{{marks}}}}}$" if marks else source

    def line(sources: Iterable[str]) -> str:
        cells = " & ".join(sources)
        # Without the braces, "[" or "*" at the start would be read as part of the line break before it.
        return rf"{'{}' if cells.startswith(('[', '*')) else ''}{cells} \tabularnewline"

    kinds = (f"p{{{one.width:.1f}em}}" if one.wraps else "r" if one.is_number else "l" for one in columns)
    body = (line(map(cell, row, columns)) for row in rows)
    return [
        rf"\begin{{tabular}}{{@{{}}{''.join(kinds)}@{{}}}}",
        *(r"\toprule", line(map(heading, columns)), r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
    ]
