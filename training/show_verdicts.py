"""Print what the untaught judge says of the likeliest slots of some samples, and of their lists' cells.

python training/show_verdicts.py FILE...
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from wrapper.judges.verdict import Verdict
from wrapper.learning.learner import read_samples
from wrapper.learning.without_examples import judge_samples

SLOTS, NAMES, VALUE_CHARS = 20, 3, 30  # so many fit on a screen


def show(verdicts: Sequence[Verdict], indent: str = "") -> None:
    for verdict in verdicts[:SLOTS]:
        outcome = f"kept as {verdict.name}" if verdict.is_kept else "not kept"
        value = next(filter(None, verdict.slot.texts), "")[:VALUE_CHARS]
        likeliest = sorted(verdict.names, key=verdict.names.get, reverse=True)[:NAMES]
        names = ", ".join(f"{name} {verdict.names[name]:.2f}" for name in likeliest)
        print(f"{indent}{verdict.likelihood:.2f} {value!r} {outcome} ({names})")
        show(verdict.cells, indent + "    ")


if __name__ == "__main__":
    show(judge_samples(read_samples([Path(page) for page in sys.argv[1:]], [])).verdicts)
