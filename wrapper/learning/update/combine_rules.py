"""Putting newly taught rules into a copy of a wrapper, beside its old rules or in their stead."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from enum import Enum, auto
from typing import NamedTuple

from msgspec.json import encode
from msgspec.structs import replace

from wrapper.errors import LearnError
from wrapper.extract.result import Notice
from wrapper.learning.learner import Lesson
from wrapper.learning.update.keep_names import lists_in_old_order
from wrapper.learning.update.merge_templates import TemplateMerge
from wrapper.model.locators import Locator, is_page_wide
from wrapper.model.rules import Field, Model, Records, TaughtPage
from wrapper.values.form import MAX_PATTERNS, Form

SHOWN_PAGES = 3


class Order(Enum):
    """How a field's new locators are combined with its old ones. They are tried in this order."""

    SAFEST = auto()  # the old come first, unless they gave a wrong value
    NEW_FIRST = auto()
    NEW_ONLY = auto()  # a list's rows are replaced too


class Standing(NamedTuple):
    """How a field's old rule fares on the examples."""

    is_right: bool
    is_wrong: bool  # it gave another value, which is worse than none
    is_settled: bool  # two or more examples show the new rule, and no earlier one is left untried
    untried: list[TaughtPage]  # earlier examples whose pages were not given


class Attempt:
    """One way to do it. `version` counts the wrapper's layouts, from the latest."""

    def __init__(
        self,
        old: Model,
        version: int,
        lesson: Lesson,
        standing: Callable[[str], Standing],
        order: Order,
        strict: bool,
    ) -> None:
        self.lesson, self.standing, self.order = lesson, standing, order
        self.model = deepcopy(old)
        self.target = (self.model, *self.model.earlier)[version]
        documents = [sample.document for sample in lesson.survey.samples]
        self.merged = TemplateMerge(self.target.template, lesson.model.template, documents, strict)
        self.changed: list[Field | Records] = []
        self.warnings: list[Notice] = []

    def merge(self, old: Model | Records, new: Model | Records, parent: str) -> bool:
        """False if a name changes between field and list, or a list between markup and JSON."""
        (fields, lists), (new_fields, new_lists) = _parts(old), _parts(new)
        for field in new_fields:
            previous = next((other for other in fields if other.name == field.name), None)
            if any(records.name == field.name for records in lists):
                return False
            if previous is None:
                position = sum(not field.own_rule or field.overrides for field in fields)
                fields.insert(position, self.merged.field(field))
                self.changed.append(fields[position])
            elif not self.standing(parent + field.name).is_right:
                self._combine(previous, field, parent + field.name)
        for records in new_lists:
            known = next((other for other in lists if other.name == records.name), None)
            if any(field.name == records.name for field in fields):
                raise LearnError(
                    f"{parent}{records.name} is a field. Drop it first, or give the list another name."
                )
            path = parent + records.name
            if known is None or (self.order is Order.NEW_ONLY and _names(known) <= _names(records)):
                self._put_list(lists, known, self.merged.records(records), path)
            elif known.path != records.path or not self.merge(known, records, f"{path}."):
                return False
        return True

    def _put_list(self, lists: list[Records], old: Records | None, new: Records, path: str) -> None:
        if old:
            new = lists_in_old_order([old], [new], [])[0]
            lists[lists.index(old)] = new
            self._warn_if_untried(path)
        else:
            lists.append(new)
        for inner in new.walk():
            self.changed += [inner, *(column for column in inner.columns if not column.own_rule)]

    def _combine(self, old: Field, taught: Field, path: str) -> None:
        placed = [locator for locator in taught.locators if not is_page_wide(locator)]
        # Behind a selector that finds nothing, the old place would count as restyled and give no value.
        new = self.merged.field(replace(taught, locators=placed or taught.locators))
        _, is_wrong, is_settled, _ = self.standing(path)
        if old.xpath and old.xpath_regex is None:  # it was that of the first locator, which may change
            old.xpath_regex = old.locators[0].pattern
        can_share = bool(old.locators) and not (old.joined or new.joined)
        if self.order is Order.SAFEST and can_share and not is_wrong:
            old.locators = _distinct([*old.locators, *new.locators])
        elif can_share and (self.order is Order.NEW_FIRST or (self.order is Order.SAFEST and not is_settled)):
            old.locators = _distinct([*new.locators, *old.locators])
            self._warn_if_untried(path)
        else:
            old.locators, old.joined, old.samples = new.locators, new.joined, new.samples
            old.xpath = ""
            self._warn_if_untried(path)
        old.many, old.usual = old.many or new.many, old.usual and new.usual
        old.form = _both_forms(old.form, new.form)
        self.changed.append(old)

    def _warn_if_untried(self, path: str) -> None:
        if untried := self.standing(path).untried:
            pages = ", ".join(example.page or "a page with no name" for example in untried[:SHOWN_PAGES])
            message = (
                f"{path}: its new rule comes first, and could not be tried on the earlier examples "
                f"({pages}). Give those pages too, or run check on them."
            )
            self.warnings.append({"code": "untried", "field": path, "message": message})


def _parts(holder: Model | Records) -> tuple[list[Field], list[Records]]:
    return (holder.fields, holder.records) if isinstance(holder, Model) else (holder.columns, holder.nested)


def _names(records: Records) -> set[str]:
    """Of the learned columns and the nested lists."""
    learned = [column for column in records.columns if not column.own_rule]
    return {other.name for other in learned} | {inner.name for inner in records.nested}


def _distinct(locators: Sequence[Locator]) -> list[Locator]:
    kept: dict[bytes, Locator] = {}
    for locator in locators:
        kept.setdefault(encode(replace(locator, context=None)), locator)
    return list(kept.values())


def _both_forms(old: Form | None, new: Form | None) -> Form | None:
    if old is None or new is None:
        return old or new
    patterns = list(dict.fromkeys([*new.patterns[: MAX_PATTERNS // 2], *old.patterns]))[:MAX_PATTERNS]
    return Form(
        sorted(patterns, key=lambda pattern: (len(pattern), pattern)),
        min(old.shortest, new.shortest),
        max(old.longest, new.longest),
        old.kind if old.kind == new.kind else "",
    )
