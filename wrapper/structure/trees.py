"""Fitted models: boosted decision trees that are stored as plain numbers and run with numpy.

numpy is slow to load, and most taught wrappers run no model, so it is imported where it is used.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

WEIGHTS = Path(__file__).parent.parent / "weights"
UNKNOWN = float("nan")  # the value of a feature that can't be told, such as one that needs other pages

Features = Mapping[str, float]

_folder = WEIGHTS


class Trees:
    """All trees' nodes in flat lists. A leaf is its own child, so every row takes `depth` steps."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        import numpy as np

        self.features: list[str] = stored["features"]
        self._base, self._depth = float(stored["base"]), int(stored["depth"])
        self._roots, self._feature = (np.array(stored[key], np.int32) for key in ("roots", "feature"))
        self._children = np.array([stored["right"], stored["left"]], np.int32).T.ravel()
        # The limit of a split, or the value of a leaf.
        self._number = np.array(stored["number"], np.float32)
        # A split that sends unknown values left reads a second copy of the row, in which they are -inf.
        self._feature += len(self.features) * np.array(stored["unknown_left"], np.int32)

    def likelihoods(self, rows: Sequence[Features]) -> list[float]:
        import numpy as np

        if not rows:
            return []
        table = np.array(list(map(itemgetter(*self.features), rows)), np.float32)
        return list(self.of_table(table).tolist())

    def of_columns(self, columns: Mapping[str, NDArray[np.float32]]) -> NDArray[np.float32]:
        import numpy as np

        if not columns:
            return np.zeros(0, np.float32)
        return self.of_table(np.array([columns[name] for name in self.features], np.float32).T)

    def of_table(self, table: NDArray[np.float32]) -> NDArray[np.float32]:
        import numpy as np

        cells = np.hstack([table, np.nan_to_num(table, nan=-np.inf)]).ravel()
        starts = np.arange(len(table), dtype=np.int32)[:, None] * (2 * table.shape[1])
        nodes = np.tile(self._roots, (len(table), 1))
        for _ in range(self._depth):
            goes_left = cells.take(starts + self._feature.take(nodes)) <= self._number.take(nodes)
            nodes = self._children.take(2 * nodes + goes_left)
        return np.asarray(1 / (1 + np.exp(-self._base - self._number.take(nodes).sum(axis=1))), np.float32)


def use_weights(folder: Path) -> None:
    """Read all models from another folder, such as one that was trained without some sites."""
    global _folder
    _folder = folder
    stored.cache_clear()
    fitted.cache_clear()


@cache
def stored(name: str) -> Any:
    return json.loads((_folder / f"{name}.json").read_bytes())


@cache
def fitted(name: str) -> Trees:
    """The model of one finder. `make weights` fits them."""
    return Trees(stored.__wrapped__(name))
