import math
import sys

import polars as pl
import pytest

from grading.metrics.words import word_batches, word_jaccard, words


def test_words_split_where_python_does_over_all_of_unicode():
    text = "x".join(chr(code) for code in range(sys.maxunicode + 1) if not 0xD800 <= code <= 0xDFFF)

    assert words(pl.Series([text])).to_list() == [text.split()]
    assert pl.concat(word_batches(pl.Series([text])))["word"].to_list() == text.split()


@pytest.mark.usefixtures("any_batch_size")
def test_word_batches_keep_the_reading_order(rng):
    texts = ["".join(rng.choice(list("ab😀 \t\xa0"), rng.choice([0, 2, 40]))) for _ in range(20)]

    assert pl.concat(word_batches(pl.Series(texts))).rows() == [
        (row, word) for row, text in enumerate(texts) for word in text.split()
    ]


def test_word_jaccard_agrees_with_python_sets(rng):
    pieces = ["a", "A", "b.", "ß", "SS", "ΟΔΟΣ", "οδος", "İ", " ", " ", "\xa0", "\x1c", "\u200b"]
    truth, predicted = (["".join(rng.choice(pieces, rng.integers(8))) for _ in range(200)] for _ in range(2))

    def plainly(*texts):
        first, second = (set(text.lower().split()) for text in texts)
        return len(first & second) / len(first | second) if first | second else math.nan

    assert word_jaccard(pl.Series(truth), pl.Series(predicted)).to_list() == pytest.approx(
        list(map(plainly, truth, predicted)), nan_ok=True
    )
