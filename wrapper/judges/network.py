"""A fitted model that scores rivals against each other: a few small neural networks, whose mean counts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from wrapper.judges.nearness import Numbers


def as_inputs(table: Numbers) -> Numbers:
    """Return the features with large counts flattened, and with -1 for what is not known."""
    return np.asarray(np.nan_to_num(np.sign(table) * np.log1p(np.abs(table)), nan=-1), np.float32)


class Network:
    """Each member has one hidden layer. The inputs' means and spreads are part of its weights."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.features: list[str] = stored["features"]
        self._hidden, self._bias, self._output, self._direct = (
            np.array(stored[key], np.float32) for key in ("hidden", "bias", "output", "direct")
        )
        self._base = float(stored["base"])

    def scores(self, columns: Mapping[str, Numbers]) -> Numbers:
        """Return the logarithm of each row's odds against choosing none."""
        inputs = as_inputs(np.array([columns[name] for name in self.features], np.float32).T)
        hidden = np.maximum(inputs @ self._hidden + self._bias, 0)
        return np.asarray(hidden @ self._output + inputs @ self._direct + self._base)
