"""How a file was saved."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Dialect:
    """The defaults are the only form that is valid. Any other is read only to give `score_if_repaired`."""

    gzipped: bool = False
    encoding: str = "utf-8"
    separator: str = ","
    title_lines: int = 0
    loose_header: bool = False
    """Column names match whatever their case and the spaces around them."""
    decimal_comma: bool = False
    empty_rows: bool = False
    """Rows of separators alone, as spreadsheets leave behind, are skipped."""
