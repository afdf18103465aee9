"""Numbers in cells that stay text, where no integer is too large."""

import polars as pl

INTEGER = "[+-]?[0-9]+"
DECIMAL = r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:inf|infinity))"
"""What the reference grader, through pandas, takes for a number."""


def all_match(cells: pl.Series, pattern: str) -> bool:
    """Whether each cell is a match and nothing else, spaces around it aside."""
    whole_cell = f"^[[:space:]]*(?:{pattern})[[:space:]]*$"
    # The first cell usually settles it, which saves a pass over a million others.
    return all(part.str.contains(whole_cell).all() for part in (cells.head(1), cells))


def plainly_spelled(integers: pl.Expr) -> pl.Expr:
    """Matches of `INTEGER` without a plus sign or leading zeros."""
    digits = integers.str.strip_chars_start("+-0")
    signed = pl.when(integers.str.starts_with("-")).then("-" + digits).otherwise(digits)
    return pl.when(digits == "").then(pl.lit("0")).otherwise(signed)
