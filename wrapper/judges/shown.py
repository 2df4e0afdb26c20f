"""The judge that goes by values which are known to be wanted."""

from collections.abc import Callable, Collection, Mapping, Sequence

from wrapper.judges.untaught import judge_likely_lists
from wrapper.judges.verdict import Verdict
from wrapper.page.spelling import letters
from wrapper.slots.slot import Slot

MOST_VALUES = 0.6  # of a slot's, for it to be the column that they came from


def keep_known(verdicts: Sequence[Verdict], known: Collection[str]) -> None:
    """Keep each slot that has these values too, beside those that are kept already."""
    if not (spellings := set(map(letters, known))):
        return
    judge_likely_lists(verdicts)
    for verdict in verdicts:
        keep_known(verdict.cells, known)
        values = verdict.slot.values
        if verdict.slot.rows:
            verdict.is_kept |= any(cell.is_kept and cell.likelihood == 1 for cell in verdict.cells)
        elif values and sum(letters(value) in spellings for value in values) >= MOST_VALUES * len(values):
            verdict.is_kept, verdict.likelihood = True, 1


def most_agreed(
    verdicts: Sequence[Verdict], tests: Mapping[int, Callable[[str], bool]]
) -> tuple[Slot | None, int]:
    """Return the slot whose text passes the tests of most units, and how many those are.

    Of equals, it is the one that users would likeliest want untaught.
    """
    best, most = None, 0
    for verdict in sorted(verdicts, key=lambda verdict: -verdict.likelihood):
        found = verdict.slot.found
        count = sum(test(found[unit][0][0]) for unit, test in tests.items() if len(found[unit]) == 1)
        if count > most and not verdict.slot.rows:
            best, most = verdict.slot, count
    return best, most
