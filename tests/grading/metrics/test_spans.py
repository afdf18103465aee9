import numpy as np

from grading.metrics.spans import ranges, spans


def test_spans_fill_the_budget_and_set_a_larger_item_apart():
    sizes = np.array([2, 3, 0, 1, 9, 0, 5])

    assert [sizes[span].tolist() for span in spans(sizes, 5)] == [[2, 3, 0], [1], [9], [0, 5]]


def test_ranges_are_joined():
    assert ranges(np.array([7, 3, 1]), np.array([2, 0, 3])).tolist() == [7, 8, 1, 2, 3]
