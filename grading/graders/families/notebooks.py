"""AI4Code, which asks for the order of each notebook's cells."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from grading.graders.grader import Grader, Metric, Rows
from grading.metrics.permutations import pooled_kendall_tau
from grading.metrics.words import count_words, word_batches, words
from grading.tables.cells import TEXT, Text
from grading.tables.ids import unshuffle
from grading.tables.lines import gathered
from grading.tables.reasons import InvalidTable, on_lines, quoted
from grading.tables.table import Table, broken_rule

_ORDER = "cell_order"


def _cell_lists(answers: Table) -> pl.DataFrame:
    cells = words(answers[_ORDER])
    sizes = cells.list.len()
    is_faulty = (sizes == 0) | (sizes != cells.list.n_unique())
    answers.refuse(is_faulty, f"Column {_ORDER!r} must list some cells, each once")
    return answers.frame.with_columns(cells)


def _kendall_tau(rows: Rows) -> float:
    truth = rows.truth[_ORDER]
    return pooled_kendall_tau(_true_positions(truth, rows.predicted), truth.list.len().to_numpy().astype(int))


def _true_positions(truth: pl.Series, predicted: Table) -> NDArray[np.int64]:
    """Where each listed cell belongs. The reasons tell only which cells a notebook has, which is public."""
    # Counted first, so that the answers bound how many cells are held in memory.
    sizes = count_words(predicted[_ORDER])
    predicted.refuse(
        sizes != truth.list.len(),
        f"Column {_ORDER!r} must list as many cells as its notebook has in the sample submission",
        show=sizes,
    )
    truth = truth.rechunk()  # Otherwise each batch's `gather` would.
    cells = pl.concat(_located(batch, truth) for batch in word_batches(predicted[_ORDER]))
    _refuse_cells(predicted, cells.filter(pl.col("position").is_null()), "only its own notebook's cells")
    slots = (cells["position"] + (sizes.cum_sum() - sizes).gather(cells["row"])).to_numpy()
    _refuse_cells(predicted, cells.filter(np.bincount(slots)[slots] > 1), "each cell only once")
    return cells["position"].to_numpy()


def _located(cells: pl.DataFrame, truth: pl.Series) -> pl.DataFrame:
    """Adds the true `position`, which is null for a cell of another notebook or of none."""
    rows = cells["row"].unique()
    notebooks = pl.DataFrame({"row": rows, "word": truth.gather(rows)})
    true_cells = notebooks.with_columns(position=pl.int_ranges(pl.col("word").list.len()))
    true_cells = true_cells.explode("word", "position")
    if (sources := unshuffle(true_cells.drop("position"), cells)) is not None:
        return cells.with_columns(true_cells["position"][sources])
    return cells.join(true_cells, on=["row", "word"], how="left", maintain_order="left")


def _refuse_cells(predicted: Table, faulty: pl.DataFrame, demand: str) -> None:
    if not faulty.is_empty():
        first = faulty.with_columns(line=gathered(predicted.lines, faulty["row"]))
        first = first.unique("line", keep="first").sort("line")
        rows = on_lines(first["line"], first.height, map(quoted, first["word"]))
        raise InvalidTable(broken_rule(f"Column {_ORDER!r} must list {demand}", rows))


GRADERS = {
    "AI4Code": Grader(
        task="Restore the order of a Python notebook whose markdown cells were shuffled.",
        metric=Metric("Kendall tau", _kendall_tau),
        ids={"id": TEXT},
        targets={_ORDER: Text(required=True)},
        prepare_answers=_cell_lists,
        format_note="List every cell id of the notebook once, separated by spaces.",
    ),
}
