import math
import sys
from itertools import product

import polars as pl
import pytest

from grading.metrics.words import count_words, is_single_spaced, word_batches, word_jaccard, words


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


@pytest.mark.parametrize("texts", [["a b c", "", "d"], [" a  b", "\t", "c\xa0d\x1ce"]])
def test_words_are_counted_as_python_splits_them(texts):
    assert count_words(pl.Series(texts)).to_list() == [len(text.split()) for text in texts]


def test_word_jaccard_agrees_with_python_sets(rng):
    pieces = ["a", "A", "b.", "ß", "SS", "ΟΔΟΣ", "οδος", "İ", " ", " ", "\xa0", "\x1c", "\u200b"]
    truth, predicted = (["".join(rng.choice(pieces, rng.integers(8))) for _ in range(200)] for _ in range(2))

    def plainly(*texts):
        first, second = (set(text.lower().split()) for text in texts)
        return len(first & second) / len(first | second) if first | second else math.nan

    assert word_jaccard(pl.Series(truth), pl.Series(predicted)).to_list() == pytest.approx(
        list(map(plainly, truth, predicted)), nan_ok=True
    )


@pytest.mark.usefixtures("any_batch_size")
def test_every_kind_of_gap_is_seen_among_plain_texts():
    gaps = [chr(code) for code in (*range(0x22), 0x7F, 0x85, 0xA0, 0xE9, 0x2003)] + ["  "]
    for gap, form, position in product(gaps, ["a{}b", "{}a", "a{}", "{}"], [0, 1, 3]):
        texts = ["c d", "", "e"]
        texts.insert(position, form.format(gap))

        assert is_single_spaced(pl.Series(texts)) == all(text == " ".join(text.split()) for text in texts)
        assert pl.concat(word_batches(pl.Series(texts)))["word"].to_list() == " ".join(texts).split()
