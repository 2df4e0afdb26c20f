"""Which slots of a table lie inside which, by the texts of the page that they cover."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from wrapper.slots.overlap import stretches_of
from wrapper.slots.slot import Slot, SlotTable

COMPARED_UNITS = 24  # more rows cost time, and say the same
INSIDE = 0.8  # of a slot's text; if another slot has so much of it, the first lies inside that one


class Nesting:
    """Each matrix has a row and a column for each slot. `is_in[a, b]` says that a is a part of b."""

    def __init__(self, table: SlotTable, slots: Sequence[Slot]) -> None:
        self._texts: dict[tuple[int, int], int] = {}  # a number for each covered text, by unit and stretch
        covered = [self._covered(table, slot) for slot in slots]
        self._covers = np.zeros((len(slots), len(self._texts)), np.float32)
        for row, texts in zip(self._covers, covered):
            row[texts] = 1
        is_inside = self._shares(table) >= INSIDE
        np.fill_diagonal(is_inside, False)
        self.is_in: NDArray[np.bool_] = is_inside & ~is_inside.T
        self.is_same: NDArray[np.bool_] = np.zeros_like(is_inside)
        # Slots that are cut from one text cover the same, so their values tell which holds which.
        for one, other in zip(*np.nonzero(is_inside & is_inside.T)):
            both = zip(slots[one].spellings, slots[other].spellings)
            spelling, theirs = next(filter(all, both), ("", ""))
            self.is_in[one, other] = spelling != theirs and spelling in theirs
            self.is_same[one, other] = spelling == theirs
        self.overlaps: NDArray[np.bool_] = self.is_in | self.is_in.T | self.is_same

    def _covered(self, table: SlotTable, slot: Slot) -> list[int]:
        return [
            self._texts.setdefault((unit, at), len(self._texts))
            for unit, stretches in islice(stretches_of(table, slot), COMPARED_UNITS)
            for at in stretches
        ]

    def _shares(self, table: SlotTable) -> NDArray[np.float32]:
        """Return the share of each slot's text that each other slot has, on the units that have both."""
        sizes = [len(table.units[unit].sample.outline.stretches[at].text) for unit, at in self._texts]
        masses = self._covers * np.sqrt(sizes, dtype=np.float32)
        is_of_unit = np.eye(len(table.units), dtype=np.float32)[[unit for unit, _ in self._texts]]
        by_unit = masses @ is_of_unit
        compared = by_unit @ (by_unit > 0).T
        return np.asarray((masses @ self._covers.T) / compared.clip(min=1e-6), np.float32)
