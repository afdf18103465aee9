import polars as pl
import pytest

from grading.metrics.vocabulary import Vocabulary


@pytest.mark.parametrize("size", [0, 1, 5000])
@pytest.mark.parametrize("asked", [0, 20_000])
def test_words_are_found_as_in_a_dictionary(rng, size, asked):
    known = {f"a word numbered {number}": number for number in range(size)}
    words = [f"a word numbered {number}" for number in rng.integers(2 * size + 1, size=asked)]

    positions = Vocabulary(pl.Series(list(known), dtype=pl.String)).positions(
        pl.Series(words, dtype=pl.String)
    )

    assert positions.tolist() == [known.get(word, -1) for word in words]
