"""One table in five formats. In each, users' text stays text."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from grading.latex import latex_table
from grading.markdown import markdown_text
from grading.medals import SCORE_DECIMALS

Cell = str | int | float | bool | None

REMARKS = "remarks"
"""The key of a row's warnings, joined by "; ". LaTeX sets them as footnotes."""
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    decimals: int | None = None
    """For print. JSON and CSV keep every digit."""
    in_print: bool = True
    """A page is narrow, so Markdown and LaTeX leave some columns out."""
    in_data: bool = True
    """False for one that only words others for print."""
    is_number: bool = False
    folds: bool = False
    """Where every row has the same value, print says it once, under the table."""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[dict[str, Cell]]
    notes: Sequence[str]
    bibtex: str

    @property
    def keys(self) -> list[str]:
        return [column.key for column in self.columns if column.in_data]


def to_json(table: Table) -> str:
    keys = table.keys
    rows = [{key: row[key] for key in keys} for row in table.rows]
    document = {"title": table.title, "notes": table.notes, "bibtex": table.bibtex, "rows": rows}
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def to_csv(table: Table) -> str:
    """Write a table as CSV.

    CSV has no comments, so the notes and the citation are two more cells of the first row.
    """
    output = io.StringIO()
    writer = csv.writer(output)
    keys = table.keys
    writer.writerow([*keys, "notes", "bibtex"])
    about = [_inert(" ".join(table.notes)), _inert(" ".join(table.bibtex.split()))]
    inert = cache(_inert)  # Most texts repeat.
    for row in table.rows:
        cells = map(row.__getitem__, keys)
        writer.writerow([inert(cell) if isinstance(cell, str) else cell for cell in cells] + about)
        about = ["", ""]
    return output.getvalue()


def to_markdown(table: Table) -> str:
    table = _for_print(table)
    columns, notes = table.columns, table.notes
    header = [markdown_text(column.title) for column in columns]
    rule = ["---:" if column.is_number else "---" for column in columns]
    body = [[markdown_text(_printed(row, column)) for column in columns] for row in table.rows]
    lines = [f"| {' | '.join(cells)} |" for cells in (header, rule, *body)]
    title, listed = f"## {markdown_text(table.title)}", [f"- {markdown_text(note)}" for note in notes]
    return "\n".join([title, "", *lines, "", *listed, "", "~~~bibtex", table.bibtex, "~~~", ""])


def to_latex(table: Table) -> str:
    table = _for_print(table)
    columns = [column for column in table.columns if column.key != REMARKS]
    remarks = [str(row[REMARKS] or "") for row in table.rows]
    floats = latex_table(
        table.title,
        [column.title for column in columns],
        [[_printed(row, one) for one in columns] for row in table.rows],
        numeric=[column.is_number for column in columns],
        notes=table.notes,
        remarks=[[one[0].upper() + one[1:] for one in joined.split("; ") if one] for joined in remarks],
    )
    return floats + "".join(f"% {line}\n" for line in table.bibtex.splitlines())


def to_bibtex(table: Table) -> str:
    return f"{table.bibtex}\n"


@dataclass(frozen=True)
class Format:
    content_type: str
    write: Callable[[Table], str]


FORMATS = {
    "json": Format("application/json", to_json),
    "csv": Format("text/csv; charset=utf-8", to_csv),
    "md": Format("text/markdown; charset=utf-8", to_markdown),
    "tex": Format("application/x-tex; charset=utf-8", to_latex),
    "bib": Format("application/x-bibtex; charset=utf-8", to_bibtex),
}


def _inert(text: str) -> str:
    """Escape text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def _for_print(table: Table) -> Table:
    """Keep the columns that say something, and move to the notes what is the same in every row."""
    remarks = [str(row.get(REMARKS) or "").split("; ") for row in table.rows]
    shared = [one for own in remarks[:1] for one in own if one and all(one in other for other in remarks)]
    rows = [
        row | {REMARKS: "; ".join(one for one in own if one not in shared) or None}
        for row, own in zip(table.rows, remarks, strict=True)
    ]
    columns, notes = [], [f"Every row: {'; '.join(shared)}."] if shared else []
    for column in (one for one in table.columns if one.in_print):
        values = {_printed(row, column) for row in rows if row[column.key] is not None}
        if column.folds and len(values) == 1:
            where = "where known" if any(row[column.key] is None for row in rows) else "in every row"
            notes.append(f"{column.title}: {values.pop()}, {where}.")
        elif values or not rows:
            columns.append(column)
    return replace(table, columns=columns, rows=rows, notes=[*notes, *table.notes])


def _printed(row: dict[str, Cell], column: Column) -> str:
    cell = row[column.key]
    if cell is None:
        return "–"
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if column.decimals is not None:
        return f"{cell:.{column.decimals}f}"
    if isinstance(cell, float):
        return f"{cell:.{SCORE_DECIMALS}f}" if abs(cell) < 100 else f"{cell:.7g}"
    return str(cell)
