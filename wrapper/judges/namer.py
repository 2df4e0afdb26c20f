"""The one namer. A column is named by the page's label, or by its markup, or by what it seems to be."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

from wrapper.judges.spell_names import header_name, plural_of, schema_name, slug
from wrapper.judges.standard_names import NONE
from wrapper.judges.verdict import Verdict
from wrapper.model.template import Node
from wrapper.page.class_words import MUTE_WORDS
from wrapper.page.items import holder
from wrapper.page.plain_words import QUALIFIERS, SPELLED_OUT, is_data_word
from wrapper.slots.slot import Slot

# The strength of a claim to a name, by where the name comes from. That of a standard name is its likelihood.
FIXED = 4  # a pair is called by its label, and the main text `content`, whatever else wants that name
BY_HEADER = 3  # a table's header, or a label as the page spells it
BY_LABEL = 2  # a label that is spelled as a name
BY_MARKUP = 1.5  # an `itemprop`
GROUP_HEADING = 1.4  # the claim of the heading over some rows to the name `heading`
PAGE_HEADING = 0.8  # the claim of a page's own heading to the name `title`
HINTED = 0.5  # the word beside a part of a text names it, unless a standard name is so likely
OF_A_LIST, NEXT_BEST = 0.5, 0.01  # the claim to a list's best name, and how much less each further one has
SURE_NAME = 0.25  # a standard name that is so likely says more than a class or a heading does
POSSIBLE = 0.1  # a less likely one would mislead
ON_THE_CARD = 0.9  # of a claim; `listed_date` is the next best name for a card's date
PICTURES = ("image", "logo", "avatar")
WORTH_A_NUMBER = 0.6  # a column that nothing names is kept only if users want it with this likelihood
# These name data in "product-color", and style in "max-width" or "color-neutral".
ALSO_OF_STYLE = frozenset("color height order page position size style weight width group theme".split())
# A list is called after the first of these names that one of its columns has.
LISTS_WITH = {
    "salary": "jobs",
    "job_type": "jobs",
    "mileage": "vehicles",
    "rooms": "properties",
    "venue": "events",
    "price": "products",
    "content": "posts",
}


def name_kept(
    verdicts: Sequence[Verdict], twins: Mapping[Verdict, Verdict] = {}, taken: Collection[str] = ()
) -> None:
    """Give each kept verdict a name that no other has. One that nothing names may be dropped.

    A verdict may have a twin, which is the same column on a card. The two get the best name of either.
    """
    for verdict in verdicts:
        name_kept(verdict.cells)
    kept = [verdict for verdict in verdicts if verdict.is_kept and verdict not in twins.values()]
    _Namer(kept, twins, taken).name()
    for verdict, twin in twins.items():
        twin.name, twin.is_kept = verdict.name, verdict.is_kept


def name_of(verdict: Verdict) -> str:
    """Return the name that a verdict has, or the best one for it if it was not kept."""
    return verdict.name or _Namer([verdict], {}, ()).options(verdict)[0][1]


class _Namer:
    def __init__(
        self, verdicts: Sequence[Verdict], twins: Mapping[Verdict, Verdict], taken: Collection[str]
    ) -> None:
        self.verdicts, self.twins, self.taken = verdicts, twins, set(taken)

    def name(self) -> None:
        """Where two columns want one name, the one with the better claim gets it."""
        links = [verdict for verdict in self.verdicts if verdict.slot.source == "link"]
        self._name_by_claims([verdict for verdict in self.verdicts if verdict not in links])
        self._name_by_claims(links)

    def _name_by_claims(self, verdicts: Sequence[Verdict]) -> None:
        claims = [(claim, name, verdict) for verdict in verdicts for claim, name in self.options(verdict)]
        for claim, name, verdict in sorted(claims, key=lambda claim: -claim[0]):
            is_free = name.casefold() not in self.taken or verdict.slot.source == "pair"
            if claim > 0 and is_free and not verdict.name:
                self._give(verdict, name)
        for verdict in (verdict for verdict in verdicts if not verdict.name):
            name = self.options(verdict)[0][1]
            numbered = (name if number == 1 else f"{name}_{number}" for number in count(1))
            self._give(verdict, next(name for name in numbered if name.casefold() not in self.taken))
            verdict.is_kept = verdict.likelihood >= WORTH_A_NUMBER

    def _give(self, verdict: Verdict, name: str) -> None:
        verdict.name = name
        self.taken.add(name.casefold())

    def options(self, verdict: Verdict) -> list[tuple[float, str]]:
        """Return the names that would do, the best first, each with the strength of its claim."""
        sides = filter(None, (verdict, self.twins.get(verdict)))
        options = [option for side in sides for option in self._options_alone(side)]
        options.sort(key=lambda option: -option[0])
        if verdict.table.is_list and not all(other.table.is_list for other in self.verdicts):
            claim, name = options[0]  # the item's page may have another value of that name
            options.insert(1, (min(claim, SURE_NAME) * ON_THE_CARD, f"listed_{name}"))
        return options

    def _options_alone(self, verdict: Verdict) -> Iterator[tuple[float, str]]:
        """Yield the names that would do, with no regard to its twin."""
        slot = verdict.slot
        if slot.source == "pair":
            yield FIXED, slot.label
            return
        if verdict.is_content and not slot.label:
            yield FIXED, "content"
            return
        if slot.is_labelled and not verdict.table.is_list:
            yield BY_HEADER, slot.label
        if slot.rows:
            for rank, name in enumerate(_list_names(verdict)):
                if name:
                    yield OF_A_LIST - rank * NEXT_BEST, name
            return
        for claim, name in self._claims(verdict):
            if name:
                yield claim, self._spelled(verdict, name)

    def _claims(self, verdict: Verdict) -> Iterator[tuple[float, str]]:
        """Yield each name that a value could have, with its claim. Some of the names may be empty."""
        slot, words = verdict.slot, verdict.words
        if slot.is_column:
            yield BY_HEADER, header_name(slot.label)
        if slot.source == "part":
            yield HINTED, self._label(slot)
        else:
            yield BY_LABEL, self._label(slot)
        if slot.source != "markup":
            yield BY_MARKUP, schema_name(slot.markup_name)
        if slot.source == "heading":
            yield GROUP_HEADING, "heading"
        if slot.source == "text" and verdict.features["is_title"] > 0.5 and not verdict.table.is_list:
            yield PAGE_HEADING, "title"
        likelihoods = {
            name: likelihood for name, likelihood in verdict.names.items() if _may_name(name, verdict)
        }
        best = max(likelihoods, key=likelihoods.__getitem__)
        for name, likelihood in likelihoods.items():
            if likelihood >= POSSIBLE:
                yield likelihood, plural_of(name) if slot.many and name in ("image", "author") else name
        noun = _noun_in(words.classes)
        if slot.source == "link":
            subjects = (self._text_under(verdict), slug(words.before), _short(words.values), noun)
            yield from ((SURE_NAME, f"{subject}_url") for subject in subjects if subject)
        else:
            yield from ((SURE_NAME, name) for name in (slug(words.heading), noun))
            yield from ((POSSIBLE, name) for name in (slug(words.before), _noun_in(words.icon)))
        qualifiers = (noun, _noun_in(words.outer), _short(words.values), slug(words.after))
        yield from ((POSSIBLE / 2, f"{word}_{best}") for word in qualifiers if word and word not in best)
        yield 0, best

    def _label(self, slot: Slot) -> str:
        label = slug(slot.label)
        return f"{label}_url" if label and slot.source == "link" else label

    def _spelled(self, verdict: Verdict, name: str) -> str:
        """A part of a data table's cell says which column it is of."""
        slot = verdict.slot
        if name == "content" and not (slot.content or verdict.table.is_list):
            return "body"  # a page's `content` is its main text
        if slot.is_column or not slot.locators:
            return name
        column = next((node for node in verdict.table.columns if _holds(node, slot)), None)
        header = header_name(column.header) if column and slot.source != "heading" else ""
        return name if not header or name.startswith(header) or name == "url" else f"{header}_{name}"

    def _text_under(self, link: Verdict) -> str:
        """Return the name of the column whose text the link lies on."""
        named = [other for other in self.verdicts if other.name and other.table is link.table]
        for number, item in link.slot.first_items():
            outline = link.table.units[number].sample.outline
            inside = set(outline.inside(holder(item)))
            for verdict in (verdict for verdict in named if not verdict.slot.rows):
                texts = [text for _, text in verdict.slot.found[number][:1] if text is not None]
                if texts and inside.intersection(outline.inside(texts[0])):
                    return slug(verdict.name)
            break
        return ""


def _may_name(name: str, verdict: Verdict) -> bool:
    """An address gets the name of an address, and a text gets that of a text."""
    is_address = verdict.slot.source in ("link", "picture") or verdict.features["is_url"] > 0.5
    if name == "website":
        return verdict.slot.source != "picture"
    return name != NONE and is_address == (name.endswith("url") or name in PICTURES)


def _holds(column: Node, slot: Slot) -> bool:
    return any(node.id == slot.locators[0].node for node in column.walk())


def _short(words: str) -> str:
    """Return the words that the values share, if they are so few that they say what the values are."""
    return slug(words) if words.count(" ") < 2 and len(words.encode()) > 2 else ""


def _noun_in(classes: str) -> str:
    """Return the last plain noun among the words of some classes, with a word such as "old" before it."""
    words = [
        SPELLED_OUT.get(word, word) for word in classes.split() if word not in MUTE_WORDS | ALSO_OF_STYLE
    ]
    for position in reversed(range(len(words))):
        if is_data_word(words[position]):
            is_qualified = position and words[position - 1] in QUALIFIERS
            return "_".join(words[position - 1 : position + 1]) if is_qualified else words[position]
    return ""


def _list_names(verdict: Verdict) -> Iterator[str]:
    words, columns = verdict.words, {cell.name for cell in verdict.cells if cell.is_kept}
    yield slug(words.heading)
    yield plural_of(schema_name(verdict.slot.markup_name))
    yield from (plural_of(_noun_in(classes)) for classes in (words.classes, *words.outer.split()))
    yield from (name for column, name in LISTS_WITH.items() if column in columns)
    yield from ("rows", "entries")
    headers = (
        [header_name(column.header) for column in verdict.slot.rows.columns] if verdict.slot.rows else []
    )
    yield from ("_".join(filter(None, headers[:count])) for count in range(1, len(headers) + 1))
