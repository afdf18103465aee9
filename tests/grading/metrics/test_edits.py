import polars as pl
import pytest

from grading.metrics.edits import label_error_rate, total_edit_distance

pytestmark = pytest.mark.usefixtures("any_batch_size")


def plain_distance(first, second):
    above = list(range(len(second) + 1))
    for row, ours in enumerate(first, 1):
        costs = [row]
        for column, theirs in enumerate(second):
            costs.append(min(costs[-1] + 1, above[column + 1] + 1, above[column] + (ours != theirs)))
        above = costs
    return above[-1]


def test_total_edit_distance_agrees_with_the_textbook_table(rng):
    truth, predicted = (
        ["".join(rng.choice(list("abA é😀"), rng.choice([0, 1, 3, 90]))) for _ in range(30)] for _ in range(2)
    )

    distance = total_edit_distance(pl.Series(truth), pl.Series(predicted)) / len(truth)

    assert distance == sum(map(plain_distance, truth, predicted)) / 30


def test_label_error_rate_agrees_with_the_textbook_table(rng):
    truth = [rng.choice([1, 2, 12], rng.integers(9)).tolist() for _ in range(10)]
    predicted = [rng.choice([0, 1, 2, 12, -1], rng.integers(14)).tolist() for _ in range(10)]

    rate = label_error_rate(
        pl.Series([" ".join(map(str, labels)) for labels in truth]),
        pl.Series(["\t".join(f"{label:+03}" for label in labels) for labels in predicted]),
    )

    assert rate == sum(map(plain_distance, truth, predicted)) / sum(map(len, truth))
