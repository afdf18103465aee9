from statistics import fmean

import polars as pl
import pytest

from grading.metrics.guesses import mean_average_precision


@pytest.mark.parametrize("ranks", [1, 5, 12])
def test_mean_average_precision_agrees_with_a_plain_loop(rng, ranks):
    labels = [str(label) for label in range(16)]
    truth = [rng.choice(labels, rng.integers(1, 16), replace=False).tolist() for _ in range(60)]
    predicted = [" ".join(rng.choice([*labels, "", "01", "1\t2"], rng.integers(16))) for _ in range(60)]

    def plainly(relevant, text):
        found, total = set(), 0
        for rank, guess in enumerate(text.split(" ")[:ranks], 1):
            if guess in relevant and guess not in found:
                found.add(guess)
                total += len(found) / rank
        return total / min(len(relevant), ranks)

    score = mean_average_precision(pl.Series(truth), pl.Series(predicted), ranks=ranks)

    assert score == pytest.approx(fmean(map(plainly, truth, predicted)), rel=1e-12)
