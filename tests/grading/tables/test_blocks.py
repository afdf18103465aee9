import random
import re

from grading.tables.blocks import Block

CELL = r'(?:"(?:[^"]|"")*"|[^",\r\n]*)'
RECORD = re.compile(rf"(?:{CELL},)*{CELL}\r?\n")
UNFINISHED = re.compile(rf'(?:{CELL},)*(?:{CELL}\r?|"(?:[^"]|"")*)')


def records_by_the_grammar(text):
    """The whole records and what is left over, or None if the text does not follow RFC 4180."""
    if re.search(r"\r[^\n]", text):
        return None
    records = []
    while found := RECORD.match(text):
        records.append(found[0])
        text = text[found.end() :]
    return (records, text) if UNFINISHED.fullmatch(text) else None


def test_records_are_those_of_the_grammar():
    rng = random.Random(0)
    sound = ["a,", ",", "b" * 61 + ",", '"x,y",', '"x\n\ny"\n', '"""",', '""\r\n', "c\n", "\n", "d\r\n"]
    refused = 0
    for _ in range(2000):
        pieces = rng.choices([*sound, '"', "\r", "e"], [5] * len(sound) + [1] * 3, k=rng.randrange(20))
        text = "".join(pieces)[: rng.choice([64, 128, None])]
        expected = records_by_the_grammar(text)

        block = Block.scan(f"0\n{text}".encode(), ",", first_line=5)

        if expected is None:
            assert block is None, text
            refused += 1
            continue
        records, rest = expected
        lines = [5 + "".join(records[:count]).count("\n") for count in range(len(records) + 1)]
        assert (block.text.decode(), block.rest.decode()) == ("".join(["0\n", *records]), rest)
        assert [*block.lines, block.next_line] == lines
        for piece, record, line in zip(block.split(1), records, lines[:-1], strict=True):
            assert (piece.text.decode(), list(piece.lines)) == (f"0\n{record}", [line])
            assert piece.has_width(re.sub('"[^"]*"', "", record).count(",") + 1)
    assert 200 < refused < 1800
