from datetime import date

import pytest

from frontend.charts.axes import date_axis, linear_axis, log_axis


def labels(axis):
    return [tick.label for tick in axis.ticks]


@pytest.mark.parametrize(
    ("values", "ticks"),
    [
        ((0, 100), "0 20 40 60 80 100"),
        ((0.9991, 1.0), "0.999 0.9992 0.9994 0.9996 0.9998 1"),
        ((-0.3, 0.1), "-0.3 -0.2 -0.1 0 0.1"),
        ((5, 5), "5 6"),
    ],
)
def test_a_linear_axis_has_round_ticks_around_its_values(values, ticks):
    assert labels(linear_axis("", values)) == ticks.split()


def test_a_descending_axis_puts_what_lies_beyond_it_at_its_ends():
    axis = linear_axis("", (0, 100), descending=True)

    assert list(map(axis.position, (500, 75, -1e308))) == [0, 25, 100]


def test_a_log_axis_spans_whole_powers_of_ten():
    axis = log_axis("", (0.4, 30))

    assert labels(axis) == ["0.1", "1", "10", "100"]
    assert axis.position(1) == 33.33


def test_a_date_axis_spans_whole_months():
    assert labels(date_axis("", [date(2025, 12, 3), date(2026, 1, 31)])) == [
        "Dec 2025",
        "Jan 2026",
        "Feb 2026",
    ]
