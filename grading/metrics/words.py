"""Texts taken as words, split where Python's `str.split()` does."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from grading.metrics.text_batches import cut_at_spaces, row_batches

# Unicode's white space, and the four separators that Python also splits on.
SPACE = r"[\s\x1c-\x1f]"
WORD = r"[^\s\x1c-\x1f]+"
_RARE_SPACE = f"[{SPACE}--[ ]]"


def words(texts: pl.Series) -> pl.Series:
    """Split each text into a list.

    That can take ten times the memory, so use `word_batches` on submissions.
    """
    if not is_single_spaced(texts):
        return texts.str.extract_all(WORD)
    # Splitting at one character is several times as fast as matching each word.
    text = pl.lit(texts)
    split = pl.when(text == "").then(pl.lit([], pl.List(pl.String))).otherwise(text.str.split(" "))
    return pl.select(split.alias(texts.name)).to_series()


def count_words(texts: pl.Series) -> pl.Series:
    return count_pieces(texts) if is_single_spaced(texts) else texts.str.count_matches(WORD)


def count_pieces(texts: pl.Series) -> pl.Series:
    """How many pieces each text has when it is cut at every space. An empty text has none."""
    return texts.str.count_matches(" ", literal=True) + (texts != "")


def is_single_spaced(texts: pl.Series) -> bool:
    """Whether all white space in the texts is one plain space between two words."""
    for rows in row_batches(texts):
        batch = texts[rows]
        codes = _printable_ascii(batch.filter(batch != ""))
        if codes is None:
            if batch.str.contains(f"^ |  | $|{_RARE_SPACE}").any():
                return False
            continue
        is_space = codes == ord(" ")
        if is_space[0] or is_space[-1] or (is_space[1:] & is_space[:-1]).any():
            return False
    return True


def _printable_ascii(batch: pl.Series) -> NDArray[np.uint8] | None:
    """Join texts with spaces, if they have only ASCII from the space upwards, and so no rare white space.

    That takes a fifth of the time of a search with a pattern. A single text may be huge, so it is not copied.
    """
    if len(batch) < 2:
        return None
    codes = np.frombuffer(batch.str.join(" ").cast(pl.Binary).item(), np.uint8)
    # As signed bytes, those beyond ASCII are negative.
    return codes if codes.view(np.int8).min() >= ord(" ") else None


def word_batches(texts: pl.Series) -> Iterator[pl.DataFrame]:
    """The `row` and `word` of every word, in reading order and in small frames, however long a text is."""
    for rows in row_batches(texts):
        spaced = texts[rows]
        if _printable_ascii(spaced) is None:
            spaced = spaced.str.replace_all(_RARE_SPACE, " ")
        for pieces in cut_at_spaces(spaced) if len(spaced) == 1 else [spaced]:
            frame = pl.DataFrame({"word": pieces.str.split(" ")}).with_row_index("row", rows.start)
            yield frame.explode("word").filter(pl.col("word") != "")


def word_jaccard(truth: pl.Series, predicted: pl.Series) -> pl.Series:
    """For each row, the lower-cased words in both texts over those in either. NaN if neither has any."""
    true_words, predicted_words = _fingerprints(truth), _fingerprints(predicted)
    true, guessed, either = (
        np.bincount(frame["row"].filter(frame["fingerprint"].is_first_distinct()), minlength=len(truth))
        for frame in (true_words, predicted_words, pl.concat([true_words, predicted_words]))
    )
    return pl.Series(true + guessed - either) / pl.Series(either)


def _fingerprints(texts: pl.Series) -> pl.DataFrame:
    """A 64-bit hash of each row and lower-cased word, as sets of the words themselves can take gigabytes."""
    return pl.concat(
        batch.select("row", fingerprint=batch.hash_rows()).unique("fingerprint")
        for batch in word_batches(texts.str.to_lowercase())
    )
