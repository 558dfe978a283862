"""Long columns with few different values, gathered block by block in little memory."""

import numpy as np
import pandas as pd

from tailaudit.base.data_limits import BLOCK_CELLS, check_count


class Codes:
    """A column that arrives in blocks, held as its distinct values and a number for each row."""

    def __init__(self, name: str, what: str) -> None:
        self._name, self._what = name, what
        self._values: list[pd.Index] = []  # The first holds those of earlier merges.
        self._codes = bytearray()  # It grows in place, where joining blocks would need a copy.
        self._merged = self._count = 0  # rows, and values

    def add(self, values: pd.Index, codes: np.ndarray) -> None:
        """Rows that hold `values[codes]`."""
        self._codes += (codes + np.int32(self._count)).astype(np.int32, copy=False).tobytes()
        self._values.append(values)
        self._count += len(values)
        # Merging goes through all known values, so it waits until there are as many new ones.
        if self._count >= 2 * len(self._values[0]):
            self.distinct()

    def distinct(self) -> pd.Index:
        # Values are numbered as they first appear, so the known ones keep their numbers.
        numbers, values = self._values[0].append(self._values[1:]).factorize()
        check_count(self._name, len(values), self._what)
        self._merged += len(self._renumbered(numbers, self._merged))
        self._values, self._count = [values], len(values)
        return values

    def ranked(self, meanings: pd.Index) -> tuple[pd.Index, np.ndarray]:
        """Given what each distinct value means: those meanings sorted, and each row's place."""
        rank, ordered = meanings.factorize(sort=True)
        return ordered, self._renumbered(rank, 0)

    def _renumbered(self, numbers: np.ndarray, first_row: int) -> np.ndarray:
        codes = np.frombuffer(self._codes, np.int32)[first_row:]
        for block in np.split(codes, range(BLOCK_CELLS, len(codes), BLOCK_CELLS)):
            block[:] = numbers[block]
        return codes
