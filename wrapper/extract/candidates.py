"""The candidates for one field or cell: what its locators find, and what could stand in their stead."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from msgspec.structs import replace

from wrapper.extract import evidence
from wrapper.extract.evidence import Evidence
from wrapper.extract.locate import items_of, locate, read_items
from wrapper.extract.reading import Candidate, Found
from wrapper.extract.weigh import (
    closer_evidence,
    form_evidence,
    form_measures,
    is_struck_out,
    label_evidence,
    like_next,
    own_evidence,
)
from wrapper.match.exact_walk import Match, Matcher, Scope
from wrapper.match.features import class_marks, marks_of
from wrapper.match.tolerant_walk import TolerantMatch
from wrapper.model.locators import (
    USUAL_SEPARATORS,
    AtNode,
    Context,
    InColumn,
    InScript,
    Locator,
    UnderLabel,
    is_page_wide,
    is_plain,
    pick_of,
)
from wrapper.model.rules import Field
from wrapper.page.items import BLOCKS, GROUP, Item, Run, has_blocks, holder, spot
from wrapper.page.parse import Document
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text, is_hidden, text_of
from wrapper.structure.label_search import pairs_labelled
from wrapper.values.form import counts_another_thing, shared_kind

MAX_RIVALS = 12  # look-alikes of one place that are read; more are a list, whose first few say as much
EXCERPT_CHARS = 60  # two texts that start alike for so long are one


class PlacedLocator:
    """One locator of a field, with what the template says of its place."""

    def __init__(self, locator: Locator, matcher: Matcher, within: int) -> None:
        self.locator = locator
        self.context = locator.context or Context()
        lineage = matcher.lineage(locator.node)
        self.node = node = lineage[0]
        self.lineage = lineage[: next((at for at, each in enumerate(lineage) if each.id == within), 0)]
        self.column = next((each.id for each in lineage if each.header), None)
        siblings = [each for each in lineage[1].children if each is not node] if lineage[1:] else []
        self.marks = frozenset(() if node.marks_optional else node.marks)
        self.has_own_marks = bool(self.marks.difference(*(each.marks for each in siblings)))
        in_one_row = within != matcher.template.id and not any(each.repeats for each in self.lineage)
        self.is_named = (
            is_page_wide(locator) or node.unique or node.tag == "title" or (in_one_row and self.has_own_marks)
        )
        self.evidence = [evidence.SELECTED if is_page_wide(locator) else evidence.AT_PLACE]
        self.evidence = [evidence.IN_SCRIPT] if isinstance(locator, InScript) else self.evidence
        is_sole = node.tag not in BLOCKS and not node.repeats and not any(each.extent for each in siblings)
        is_text = isinstance(locator, AtNode) and not (locator.attribute or locator.without)
        in_a_list = any(each.repeats for each in lineage) and node.id != within
        self.sole_in = (
            lineage[1].id if is_sole and is_text and in_a_list else None
        )  # the only text of its parent
        self.evidence += [evidence.UNDER_HEADER] * (self.column is not None)
        self.evidence += [evidence.UNDER_LABEL] * isinstance(locator, InColumn)

    def has_own_markup(self, item: Item | None) -> bool:
        if not isinstance(self.locator, AtNode) or self.node.header or item is None:
            return True
        return item.tag == self.node.tag and not (
            self.marks and self.marks.isdisjoint(_marks(item, self.marks))
        )

    def has_all_marks(self, item: Item | None) -> bool:
        return not isinstance(self.locator, AtNode) or item is None or self.marks <= _marks(item, self.marks)


class FieldLocator:
    """Finds and weighs the candidates for one field. `within` is the place of the page or the row."""

    def __init__(self, field: Field, matcher: Matcher, within: int) -> None:
        self.field = field
        self.places = [PlacedLocator(locator, matcher, within) for locator in field.locators]
        self.is_cell = within != matcher.template.id
        first = self.places[0] if self.places and not field.joined else None
        self._is_simple = bool(
            first
            and isinstance(first.locator, AtNode)
            and not (
                first.locator.without
                or first.locator.pick is not None
                or first.context.label
                or first.context.among > 1
            )
        )

    def undoubted(self, row: Scope, match: Match) -> Candidate | None:
        """A cell that stands alone at its place, in its usual markup. Most do, and weighing them is slow."""
        if not self._is_simple or row.contests or not match.is_exact:
            return None
        place = self.places[0]
        items = row.items.get(place.node.id, ())
        if len(items) != 1 or not place.has_own_markup(items[0]):
            return None
        found = read_items(items, place.locator, match.document)
        is_usual = len(found) == 1 and not self._counts_another_thing(found)
        return Candidate(found, place.evidence, place.locator.attribute) if is_usual else None

    def _counts_another_thing(self, found: Sequence[Found]) -> bool:
        form = self.field.form
        return form is not None and not self.field.many and counts_another_thing(found[0][0], form)

    def candidates(self, scope: Scope, match: Match) -> list[Candidate]:
        if self.field.joined:
            found = [each for place in self.places for each in locate(place.locator, scope, match.document)]
            place = next((each for each in self.places if scope.at(each.node.id)), self.places[0])
            return [self._weighed(found, place, match, [])] if found else []
        candidates: list[Candidate] = []
        for rank, place in enumerate(self.places):
            own = self._at(place, scope, match)
            for each in own if rank and not self.field.own_rule else ():
                each.evidence += self._as_fallback(place, scope, match)
            candidates += own
            if rank + 1 < len(self.places) and any(each.support > 0 for each in own):
                break
        if len(candidates) > 1:
            _compare(candidates)
        return candidates

    def _at(self, place: PlacedLocator, scope: Scope, match: Match) -> list[Candidate]:
        locator, document, many = place.locator, match.document, self.field.many
        found = locate(locator, scope, document)
        if self.field.own_rule:
            return [Candidate(found if many else found[:1], [evidence.OWN_RULE], locator.attribute)] * bool(
                found
            )
        if isinstance(locator, InScript) and place.context.among == 1 and len(dict(found)) > 1:
            return [self._weighed(found, place, match, [evidence.SEVERAL_IN_SCRIPT])]
        if place.sole_in is not None and not (found and place.has_own_markup(found[0][1])):
            found = self._whole_of_parent(place, scope, document) or found
        if place.context.goes_on and found and not many and (more := list(like_next(found[0][1]))):
            whole = " ".join(filter(None, (found[0][0], *map(text_of, more))))
            return [self._weighed([(whole, found[0][1])], place, match, [])]
        rivals, is_open, is_disturbed = self._rivals(found, place, scope, match)
        # A wrapper that knows nothing of the value's surroundings has only its position to go by.
        doubts = [evidence.DISTURBED] * (is_disturbed and locator.context is not None)
        candidates = [self._weighed(found, place, match, doubts, is_open)] if found else []
        candidates += (
            _unfolded(candidates[0], locator, found[1:MAX_RIVALS]) if candidates and not many else ()
        )
        candidates += [each for own in candidates[:1] for each in self._in_its_stead(own, place, match)]
        if not (found or rivals) and match.is_exact:
            return self._in_new_layers(place, scope, match)
        taken = {_where(found)}
        for each in rivals if locator.context else ():
            if each and _where(each) not in taken:
                taken.add(_where(each))
                candidates.append(self._weighed(each, place, match, doubts, True, is_beside=True))
        return candidates

    def _rivals(
        self, found: list[Found], place: PlacedLocator, scope: Scope, match: Match
    ) -> tuple[list[list[Found]], bool, bool]:
        """The look-alikes to weigh; whether the place has any; whether their number is not the samples'."""
        locator, document, many = place.locator, match.document, self.field.many
        rivals: list[list[Found]] = []
        is_open = is_disturbed = False
        if not many and (len(found) > 1 or place.context.among > 1 or pick_of(locator) is not None):
            peers = (
                found if pick_of(locator) is None else locate(replace(locator, pick=None), scope, document)
            )
            is_open = True
            is_disturbed = place.context.among not in (0, len(peers)) and not isinstance(locator, InScript)
            if is_disturbed and not locator.split:
                rivals += [[each] for each in peers[:MAX_RIVALS]]
        for node in place.lineage if scope.contests else ():
            if (contest := scope.contests.get(node.id)) and not (many and self._is_in_a_row(place, node.id)):
                is_open, is_disturbed = True, is_disturbed or contest.is_disturbed
                others = contest.items[:MAX_RIVALS] if contest.is_disturbed or not match.is_exact else ()
                rivals += [locate(locator, match.inside(node, item).found, document) for item in others]
        return rivals, is_open, is_disturbed

    def _whole_of_parent(self, place: PlacedLocator, scope: Scope, document: Document) -> list[Found]:
        """A cell's link or emphasis may be gone or another, with the text still there."""
        items = [item for item in scope.at(place.sole_in or 0) if isinstance(item, Element)]
        is_phrase = not any(map(has_blocks, items))
        return read_items(items, place.locator, document) if is_phrase else []

    def _in_new_layers(self, place: PlacedLocator, scope: Scope, match: Match) -> list[Candidate]:
        """The elements with the place's own class, inside unknown blocks that stand where it stood."""
        if (
            self.is_cell
            or not (place.node.unique or (place.has_own_marks and self.field.usual))
            or place.node.id in match.seen
            or not is_plain(place.locator)
        ):
            return []
        lost = list(takewhile(lambda node: node.id not in match.seen, place.lineage))
        if any(node.keyed or node.after for node in lost):
            return []
        blocks = match.unplaced.get(match.matcher.parents[lost[-1].id].id, ())
        inside = (
            each for block in blocks if isinstance(block, Element) for each in block.iter(place.node.tag)
        )
        found = read_items(
            [each for each in inside if place.marks <= marks_of(each)], place.locator, match.document
        )
        groups = [found] * bool(found) if self.field.many else [[each] for each in found[:MAX_RIVALS]]
        return [self._weighed(each, place, match, [evidence.IN_NEW_LAYER], is_beside=True) for each in groups]

    def _is_in_a_row(self, place: PlacedLocator, number: int) -> bool:
        outer = place.lineage[[each.id for each in place.lineage].index(number) :]
        return any(each.repeats for each in outer)

    def _weighed(
        self,
        found: Sequence[Found],
        place: PlacedLocator,
        match: Match,
        doubts: list[Evidence],
        is_open: bool = False,
        is_beside: bool = False,
    ) -> Candidate:
        found = found if self.field.many else found[:1]
        weighed = [evidence.BESIDE_PLACE] if is_beside else list(place.evidence)
        is_moved = isinstance(match, TolerantMatch) and place.column is None and bool(place.node.id)
        is_named = False
        if isinstance(match, TolerantMatch) and is_moved:
            weighed[0] = evidence.moved(match.quality_of(place.node.id), match.scorer.restyled)
            is_other = (
                not match.scorer.restyled and found[0][1] is not None and found[0][1].tag != place.node.tag
            )
            weighed += [evidence.OTHER_MARKUP] * (is_other and not place.has_own_markup(found[0][1]))
        elif not place.has_own_markup(found[0][1]):
            weighed.append(evidence.OTHER_MARKUP)
            is_open = True
        elif is_named := place.is_named and place.has_all_marks(found[0][1]):
            weighed.append(evidence.NAMED)
        if (
            doubts and evidence.UNDER_HEADER in weighed
        ):  # in a short row, a cell may stand under another's header
            weighed.remove(evidence.UNDER_HEADER)
        weighed += doubts + [evidence.COUNTS_ANOTHER] * (
            (self.is_cell or not is_named) and self._counts_another_thing(found)
        )
        is_searched = isinstance(place.locator, UnderLabel)
        weighed += (
            [evidence.UNDER_LABEL] if is_searched else label_evidence(found[0], place.context, is_named)
        )
        # One odd cell, such as "n/a", is usual in a list; its column is judged as a whole.
        unlike = [] if self.is_cell and not (is_open or is_moved) else form_evidence(found, self.field.form)
        if is_open or is_moved or unlike:
            weighed += closer_evidence(
                found, self.field.form, place.context, match.document, is_moved or not is_open
            )
        if not self.is_cell:
            weighed += own_evidence(found[0], self.field.form, place.context, match.document)
        # That the samples all had a digit says little, against a label and an undisturbed place.
        is_labelled = evidence.UNDER_LABEL in weighed and not (is_open or is_moved)
        is_mere_quantity = self.field.form is not None and self.field.form.kind == "quantity"
        if unlike and evidence.IN_HEAD not in weighed and not (is_labelled and is_mere_quantity):
            weighed += unlike + [evidence.UNLIKE_AND_MOVED] * is_moved
        measures = None if self.is_cell else self._measures(found[0][0], place, match)
        return Candidate(found, weighed, place.locator.attribute, measures=measures)

    def _measures(self, text: str, place: PlacedLocator, match: Match) -> dict[str, float]:
        return form_measures(text, self.field.form) | {
            "lost_fit": 1 - match.fit,
            "is_cut": bool(place.locator.pattern),
            "is_attribute": bool(place.locator.attribute),
            "is_picked": pick_of(place.locator) is not None,
        }

    def _in_its_stead(self, struck: Candidate, place: PlacedLocator, match: Match) -> Iterator[Candidate]:
        """On a sale page the taught place may hold the old price, with the new one beside it."""
        item, form = struck.found[0][1], self.field.form
        if evidence.STRUCK in struck.evidence and isinstance(item, Element) and form and form.kind != "words":
            around = (item, *islice(item.iterancestors(), 1))
            beside = (other for each in around for other in (each.getnext(), each.getprevious()))
            for other in (each for each in beside if each is not None and not is_struck_out(each)):
                found = read_items([other], place.locator, match.document)
                if found and form.kind and shared_kind([found[0][0]]) == shared_kind(struck.values[:1]) != "":
                    yield Candidate(found[:1], [evidence.BESIDE_PLACE, evidence.REPLACES_STRUCK])
                    return

    def _as_fallback(self, place: PlacedLocator, scope: Scope, match: Match) -> list[Evidence]:
        """An element of the same name is the value at its other place. Anything else has to earn it."""
        first = self.places[0]
        items = items_of(first.locator, scope, match.document)
        weighed = [evidence.LEFT_EMPTY] * bool(
            items and not (first.locator.attribute or any(map(first_text, items)))
        )
        if is_page_wide(first.locator) and not is_page_wide(place.locator):  # it is there for a restyled page
            return weighed + [evidence.CLASS_GONE] * (match.is_exact and not place.is_named)
        if place.marks and place.marks == first.marks:
            return []
        weighed.append(evidence.FALLBACK)
        if self.field.usual and isinstance(first.locator, AtNode) and is_page_wide(place.locator):
            weighed.append(evidence.ELSEWHERE)
        return weighed

    def by_label(self, match: Match) -> Iterator[Candidate]:
        """The value under its label: in the label's own row if the walk found that, or else anywhere."""
        place, document = self.places[0], match.document
        locator, context = place.locator, place.context
        rows = (node for node in place.lineage if context.label in (node.after, node.label * node.keyed))
        own = {holder(item) for node in rows for item in match.found.at(node.id)}
        for pair in islice(pairs_labelled(context.label, document), MAX_RIVALS):
            if own and own.isdisjoint((holder(pair.items[0]), *holder(pair.items[0]).iterancestors())):
                continue
            steps = replace(locator, split=locator.split or USUAL_SEPARATORS * self.field.many)
            if found := read_items([Run(GROUP, pair.items)], steps, document):
                found = found if self.field.many else found[:1]
                weighed = [evidence.AWAY_FROM_PLACE, *form_evidence(found, self.field.form)]
                yield Candidate(found, weighed + label_evidence(found[0], context, False))


def _marks(item: Item, wanted: frozenset[str]) -> frozenset[str]:
    """The classes alone, which are quick to get, if they are all that is wanted."""
    classes = class_marks(item.get("class") or "")
    return classes if wanted <= classes else marks_of(item)


def _where(found: Sequence[Found]) -> object:
    return spot(found[0][1]) if found and found[0][1] is not None else None


def _unfolded(candidate: Candidate, locator: Locator, later: Sequence[Found]) -> list[Candidate]:
    """The whole of a text that the page shows cut short, if it lies hidden inside it or comes later."""
    text, item = candidate.found[0]
    if len(text) <= EXCERPT_CHARS or not isinstance(item, Element) or locator.attribute or locator.pattern:
        return []
    hidden = ((text_of(each), each) for each in filter(is_hidden, item.iterdescendants("div", "span", "p")))
    whole = (each for each in (*hidden, *later) if is_excerpt(text, each[0]))
    return [Candidate([each], list(candidate.evidence)) for each in whole][:1]


def _compare(candidates: Sequence[Candidate]) -> None:
    """Add the evidence that only shows when candidates are held side by side."""
    texts = [each.found[0][0] for each in candidates]
    excerpts = [any(is_excerpt(text, other) for other in texts) for text in texts]
    retracted = [_is_retracted(each.found[0][1]) for each in candidates]
    for candidate, is_cut, is_retracted in zip(candidates, excerpts, retracted):
        if is_cut:
            candidate.evidence.append(evidence.EXCERPT)
        elif is_retracted and not all(retracted) and not any(excerpts):
            candidate.evidence.append(evidence.RETRACTED)


def is_excerpt(short: str, whole: str) -> bool:
    """A page that folds a long text has it twice: cut short, and whole behind "more"."""
    return EXCERPT_CHARS < len(short) < len(whole) and whole.startswith(short[:EXCERPT_CHARS])


def _is_retracted(item: Item | None) -> bool:
    if not isinstance(item, Element):
        return False
    return is_struck_out(item) or any(map(is_hidden, (item, *islice(item.iterancestors(), 1))))
