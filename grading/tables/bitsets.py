"""Sets of positions in a text, one bit for each byte, so that one operation looks at 64 bytes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

_WORD = np.dtype("<u8")
_ONE = np.uint64(1)
TILE_BYTES = 2**18
"""A text is searched in pieces that stay in the processor's cache from one byte's search to the next."""


@dataclass(frozen=True, slots=True)
class BitSet:
    words: NDArray[np.uint64]
    """Lowest bit first, with room for the position after the text's last."""

    @classmethod
    def empty(cls, text: bytes) -> Self:
        return cls(np.zeros(len(text) // 64 + 1, _WORD))

    @classmethod
    def of_each(cls, text: bytes, wanted: bytes) -> dict[int, Self]:
        """Mark the positions of each wanted byte. One that does not occur is left out."""
        raw, found = np.frombuffer(text, np.uint8), dict[int, Self]()
        for start in range(0, len(text), TILE_BYTES):
            stop = start + TILE_BYTES
            for byte in wanted:
                if text.find(byte, start, stop) < 0:
                    continue
                if byte not in found:
                    found[byte] = cls.empty(text)
                packed = np.packbits(raw[start:stop] == byte, bitorder="little")
                found[byte].words.view(np.uint8)[start // 8 :][: len(packed)] = packed
        return found

    @classmethod
    def of(cls, text: bytes, byte: int) -> Self:
        """Mark the positions that hold `byte`."""
        found = cls.of_each(text, bytes([byte]))
        return found[byte] if found else cls.empty(text)

    def __or__(self, other: Self) -> Self:
        return type(self)(self.words | other.words)

    def __and__(self, other: Self) -> Self:
        return type(self)(self.words & other.words)

    def __sub__(self, other: Self) -> Self:
        words = ~other.words
        words &= self.words
        return type(self)(words)

    def __bool__(self) -> bool:
        return bool(self.words.max())

    def __len__(self) -> int:
        return int(np.bitwise_count(self.words).sum(dtype=np.uint32))

    def last(self) -> int:
        """Return the highest position, or -1 if there is none."""
        word = (self.words != 0).tobytes().rfind(1)
        return -1 if word < 0 else 64 * word + int(self.words[word]).bit_length() - 1

    def positions(self) -> NDArray[np.intp]:
        occupied = np.flatnonzero(self.words != 0)
        bits = np.unpackbits(self.words[occupied].view(np.uint8), bitorder="little")
        found = np.flatnonzero(bits.view(np.bool_))
        positions: NDArray[np.intp] = (occupied[found >> 6] << 6) | (found & 63)
        return positions

    def count_before(self, positions: NDArray[np.intp]) -> NDArray[np.int64]:
        """Count the members that are lower than each of `positions`."""
        word = positions >> 6
        from_there_on = self.words[word] >> (positions & 63).astype(np.uint64)
        totals = np.cumsum(np.bitwise_count(self.words), dtype=np.int64)
        counts: NDArray[np.int64] = totals[word] - np.bitwise_count(from_there_on)
        return counts

    def following(self) -> Self:
        """Mark the position after each member."""
        words = self.words << _ONE
        words[1:] |= self.words[:-1] >> np.uint64(63)
        return type(self)(words)

    def between_pairs(self) -> Self:
        """Mark from the first member up to the second, from the third up to the fourth, and so on."""
        words = self.words.copy()
        for shift in (1, 2, 4, 8, 16, 32):
            words ^= words << np.uint64(shift)
        # Each bit is now the parity within its word. An odd count in the words before inverts it.
        words[1:] ^= -np.bitwise_xor.accumulate(words[:-1] >> np.uint64(63))
        return type(self)(words)
