import polars as pl

from grading.metrics import text_batches


def test_batches_are_filled_by_bytes_and_a_long_text_is_alone(monkeypatch):
    monkeypatch.setattr(text_batches, "BATCH_BYTES", 4)
    texts = pl.Series(["ab", "é", "", "c", "too long", "", "d"])

    batches = [texts[rows].to_list() for rows in text_batches.row_batches(texts)]

    assert batches == [["ab", "é", ""], ["c"], ["too long"], ["", "d"]]


def test_a_long_text_is_cut_only_at_spaces(monkeypatch):
    monkeypatch.setattr(text_batches, "BATCH_BYTES", 4)

    pieces = text_batches.cut_at_spaces(pl.Series(["a b ééé cd e f"]))

    assert [piece.item() for piece in pieces] == ["a b ééé", " cd e", " f"]
