"""Long columns with few different values, gathered block by block in little memory."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tailaudit.base.data_limits import BLOCK_CELLS, check_count

_FEWEST_ROWS_MERGED = 2**16


class Codes:
    """A column that arrives in blocks, held as its distinct values and a number for each row."""

    def __init__(self, name: str, what: str) -> None:
        self._name, self._what = name, what
        self._known: list[pa.Array] = []
        self._codes = bytearray()  # It grows in place, where joining blocks would need a copy.
        self._waiting: list[pa.DictionaryArray] = []
        self._values_waiting = self._rows_waiting = 0

    def add(self, block: pa.DictionaryArray) -> None:
        self._waiting.append(block)
        self._values_waiting += len(block.dictionary)
        self._rows_waiting += len(block)
        # Merging goes through all known values, so it waits until there are as many new ones.
        known = sum(map(len, self._known))
        if self._values_waiting >= known and self._rows_waiting >= _FEWEST_ROWS_MERGED:
            self._merge()

    def distinct(self) -> pa.Array:
        self._merge()
        return self._known[0]

    def ranked(self, meanings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """Given what each distinct value means: those meanings sorted, and each row's place."""
        rank = pc.rank(meanings, tiebreaker="dense").to_numpy().astype(np.int32) - 1
        ordered = meanings.take(np.unique(rank, return_index=True)[1])
        codes = np.frombuffer(self._codes, np.int32)
        for start in range(0, len(codes), BLOCK_CELLS):
            block = codes[start : start + BLOCK_CELLS]
            block[:] = rank[block]
        return ordered.to_numpy(zero_copy_only=False), codes

    def _merge(self) -> None:
        if not self._waiting:
            return
        # Values are numbered as they first appear, so the known ones keep their numbers.
        parts = [*self._known, *(block.dictionary for block in self._waiting)]
        merged = pc.dictionary_encode(pa.concat_arrays(parts))
        check_count(self._name, len(merged.dictionary), self._what)
        numbers = np.split(merged.indices.to_numpy(), np.cumsum([len(part) for part in parts]))
        for block, own in zip(self._waiting, numbers[len(self._known) :], strict=False):
            self._codes += own[block.indices.to_numpy()].tobytes()
        self._known, self._waiting = [merged.dictionary], []
        self._values_waiting = self._rows_waiting = 0
