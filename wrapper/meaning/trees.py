"""The weights of the model of meaning."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from wrapper.structure.trees import Trees


class Weights:
    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.value, self.line = Trees(stored["value"]), Trees(stored["line"])
        self.kinds: dict[str, dict[str, float]] = stored.get("kinds", {})


@cache
def shipped_weights() -> Weights:
    return Weights(json.loads((files("wrapper.meaning") / "weights.json").read_bytes()))
