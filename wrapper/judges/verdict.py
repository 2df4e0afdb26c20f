"""What a judge says of a slot, and the likelihood that a slot needs to be kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from wrapper.judges.standard_names import name_likelihoods
from wrapper.slots.describe import Features
from wrapper.slots.slot import Slot, SlotTable
from wrapper.slots.words import Words

# These gave the best tables in folds. A wrong column about the subject costs a user little, and a missing
# one much, so such a slot needs less.
WANTED = 0.5
WANTED_CELL = 0.14
WANTED_FACT = 0.15  # of a text about the page's subject, and of the page's likeliest list
WANTED_PAIR = 0.08  # of a labelled value about the subject
SURELY_WANTED = 0.8
IN_SUBJECT, NEAR_SUBJECT = 0.7, 0.5  # likelihoods that a text is about the page's subject


@dataclass(eq=False)
class Verdict:
    table: SlotTable
    slot: Slot
    features: Features
    words: Words
    likelihood: float = 0  # that users want it
    is_kept: bool = False
    name: str = ""
    cells: "list[Verdict]" = field(default_factory=list)  # of a list, in the order of a row
    is_content: bool = False

    @cached_property
    def names(self) -> dict[str, float]:
        """The likelihood of each standard name."""
        return name_likelihoods(self.features, self.words)


def needed(table: SlotTable, verdict: Verdict, kept: Sequence[Slot]) -> float:
    """Return the likelihood that a slot needs, beside the likelier ones that are kept."""
    slot, subject = verdict.slot, verdict.features["subject"]
    if table.is_list:
        is_number_in_cell = bool(table.columns) and slot.form in (
            "number",
            "count",
        )  # the whole cell is kept anyway
        return WANTED if is_number_in_cell else WANTED_CELL
    if slot.pairs and subject >= NEAR_SUBJECT:
        return WANTED_PAIR
    if slot.rows and not any(other.rows for other in kept):
        return WANTED_FACT
    if subject >= IN_SUBJECT and slot.source != "picture":
        return WANTED_FACT
    return WANTED
