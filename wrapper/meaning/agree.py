"""Finding a field on several pages of one template, where the same slot must win on all of them."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from wrapper.meaning.clues import Clues
from wrapper.meaning.find import Finding, MeaningSearch, Scored
from wrapper.meaning.mentions import Mention
from wrapper.page.parse import Document
from wrapper.structure.outline import outline_of, slot_of

UNTEACHABLE = ("script", "address")  # a wrapper has no way to these
WORTH_A_VOTE = 0.01


def searches_for(documents: Sequence[Document]) -> list[MeaningSearch]:
    outlines = list(map(outline_of, documents))
    return [MeaningSearch(each, [other for other in outlines if other is not each]) for each in outlines]


def agreed(searches: Sequence[MeaningSearch], clues: Clues, many: bool) -> tuple[float, list[Finding | None]]:
    """How likely the field was found, and its value on each page."""
    if clues.shape == "lines":
        found = [next(iter(search.find(clues, many)), None) for search in searches]
        return fmean([each.likelihood for each in found if each] or [0]), found
    scored = [search.scored(clues) for search in searches]
    votes: dict[object, dict[int, Scored]] = defaultdict(dict)
    for page, (search, entries) in enumerate(zip(searches, scored)):
        for entry in entries:
            if entry.likelihood >= WORTH_A_VOTE and entry.mention.source not in UNTEACHABLE:
                votes[_slot(search, entry.mention)].setdefault(page, entry)
    if not votes:
        return 0, [None] * len(searches)
    best = max(votes.values(), key=lambda pages: sum(each.likelihood for each in pages.values()))
    # A page may lack the field, so the pages without the slot count only half against it.
    likelihood = 2 * sum(each.likelihood for each in best.values()) / (len(best) + len(searches))
    return likelihood, [
        search.finding(best[page], scored[page], clues, many) if page in best else None
        for page, search in enumerate(searches)
    ]


def _slot(search: MeaningSearch, mention: Mention) -> object:
    """The rows of a table of facts are marked up alike, so the label before a value is part of its slot."""
    if not mention.box or not mention.is_shown:
        return mention.source, mention.name, bool(mention.before), bool(mention.after)
    before = search.outline.spellings[mention.start - 1] if mention.start else ""
    label = before if all(before in each.counts for each in search.others) else ""
    is_alone = search.outline.twins[slot_of(mention.box)] == 1 and len(mention.box.element) < 2
    return slot_of(mention.box), "" if is_alone else label, bool(mention.before), bool(mention.after)
