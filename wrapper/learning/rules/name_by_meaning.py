"""Names for untaught values, where the model of meaning is sure what they are."""

from collections.abc import Iterable, Mapping, Sequence

from wrapper.meaning.clues import standard_clues
from wrapper.meaning.find import Finding, MeaningSearch
from wrapper.page.parse import Document
from wrapper.page.spelling import letters
from wrapper.page.trees import Element
from wrapper.structure.outline import Outline

SURE_OF_A_NAME = 0.8  # a wrong name misleads more than a plain one
IN_ROWS = ("author", "price", "brand", "sku", "availability", "yields", "total_time")
MIN_OWN_SHARE = 0.6  # of a text, which the value must be for the text to take its name

Names = Mapping[str, str]  # by the letters of a value


def names_in_row(document: Document, row: Element) -> Names:
    """A row may be about anything, so a label or a class must speak for the name too."""
    search = MeaningSearch(Outline(document, row))
    return by_value(
        (name, search.find(clues))
        for name, clues in ((name, standard_clues(name)) for name in IN_ROWS)
        if search.outline.having(clues.labels) or search.outline.named(clues.classes)
    )


def by_value(found: Iterable[tuple[str, Sequence[Finding]]]) -> Names:
    return {
        letters(text): name
        for name, findings in found
        for each in findings[:1]
        if each.likelihood >= SURE_OF_A_NAME
        and name not in ("title", "name")  # the heading is always `title`
        for text, _ in each.values
    }


def name_of(text: str, names: Names) -> str:
    own = letters(text)
    near = (name for value, name in names.items() if value in own and len(value) >= MIN_OWN_SHARE * len(own))
    return names.get(own) or next(near, "")
