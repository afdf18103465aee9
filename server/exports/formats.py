"""One table in four formats. In each, users' text stays text."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Cell = str | int | float | bool | None


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    decimals: int | None = None
    """For print. JSON and CSV keep every digit."""
    in_print: bool = True
    """A page is narrow, so Markdown and LaTeX leave some columns out."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[dict[str, Cell]]
    notes: Sequence[str]
    bibtex: str


def to_json(table: Table) -> str:
    rows = [{column.key: row[column.key] for column in table.columns} for row in table.rows]
    document = {"title": table.title, "notes": table.notes, "bibtex": table.bibtex, "rows": rows}
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def to_csv(table: Table) -> str:
    """CSV has no comments, so the notes and the citation are two more cells of the first row."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow([*(column.key for column in table.columns), "notes", "bibtex"])
    about = [" ".join(table.notes), " ".join(table.bibtex.split())]
    for row in table.rows:
        writer.writerow(map(_inert, [*(row[column.key] for column in table.columns), *about]))
        about = ["", ""]
    return output.getvalue()


def to_markdown(table: Table) -> str:
    header, *body = _printed(table, _markdown_text)
    rule = ["---:" if is_number else "---" for is_number in _numeric_columns(table)]
    lines = [f"| {' | '.join(cells)} |" for cells in (header, rule, *body)]
    notes = [f"- {_markdown_text(note)}" for note in table.notes]
    title = f"## {_markdown_text(table.title)}"
    return "\n".join([title, "", *lines, "", *notes, "", "~~~bibtex", table.bibtex, "~~~", ""])


def to_latex(table: Table) -> str:
    # The braces keep a row that starts with "[" or "*" from being read as part of the line break before it.
    header, *body = (f"{{{first}}} & {' & '.join(rest)} \\\\" for first, *rest in _printed(table, latex_text))
    alignment = "".join("r" if is_number else "l" for is_number in _numeric_columns(table))
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{latex_text(' '.join([f'{table.title}.', *table.notes]))}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table}",
            *(f"% {line}" for line in table.bibtex.splitlines()),
            "",
        ]
    )


@dataclass(frozen=True)
class Format:
    content_type: str
    write: Callable[[Table], str]


FORMATS = {
    "json": Format("application/json", to_json),
    "csv": Format("text/csv; charset=utf-8", to_csv),
    "md": Format("text/markdown; charset=utf-8", to_markdown),
    "tex": Format("application/x-tex; charset=utf-8", to_latex),
}

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def latex_text(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(cell, str) and re.match(r"[\t\r]|\s*[=+\-@]", cell):
        return f"'{cell}"
    return cell


def _printed(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    def text(cell: Cell, column: Column) -> str:
        if cell is None:
            return "–"
        if isinstance(cell, bool):
            return "yes" if cell else "no"
        return str(cell) if column.decimals is None else f"{cell:.{column.decimals}f}"

    columns = [column for column in table.columns if column.in_print]
    body = [[escape(text(row[column.key], column)) for column in columns] for row in table.rows]
    return [[escape(column.title) for column in columns], *body]


def _numeric_columns(table: Table) -> list[bool]:
    return [
        not any(isinstance(row[column.key], str | bool) for row in table.rows)
        for column in table.columns
        if column.in_print
    ]
