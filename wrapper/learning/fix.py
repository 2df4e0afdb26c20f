"""Teaching a wrapper some fields anew, while its template and its other rules stay as they are.

The named fields are taught on the given pages, and their places are grafted on to the wrapper's template.
There are a few ways to combine a new rule with the old one. The first that gives every example, and changes
no other value on the given pages, is taken.
"""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from typing import Any

from msgspec.json import encode
from msgspec.structs import replace

from wrapper.errors import LearnError
from wrapper.extraction.extractor import Extractor
from wrapper.extraction.result import Notice, Result
from wrapper.extraction.to_result import result_of
from wrapper.learning.check import differences
from wrapper.learning.export_xpath import add_xpaths
from wrapper.learning.from_examples.examples import paths_in, with_paths
from wrapper.learning.from_examples.teach import teach_from
from wrapper.learning.graft import Graft
from wrapper.learning.samples import Sample
from wrapper.model import edit
from wrapper.model.history import merged
from wrapper.model.locators import Locator, is_page_wide
from wrapper.model.rules import Field, Key, Model, Records, TaughtPage
from wrapper.model.value_form import MAX_PATTERNS, Form

Given = Mapping[int, Mapping[str, Any]]
REDESIGNED = ("mismatch", "moved", "missing")
SHOWN_PAGES = 3


@dataclass
class Fix:
    old: Model
    samples: list[Sample]
    known: Mapping[Sample, Result]  # what the old wrapper reads
    stated: Given  # the new examples
    at_hand: Given  # the earlier examples of the given pages
    absent: Sequence[TaughtPage]  # the earlier examples of other pages

    def __post_init__(self) -> None:
        self.named = list(dict.fromkeys(path for values in self.stated.values() for path in paths_in(values)))
        self.given = {
            position: values
            for position in {**self.stated, **self.at_hand}
            if (values := with_paths(self._all_examples(position), self.named))
        }

    def _all_examples(self, position: int) -> dict[str, Any]:
        return merged(self.at_hand.get(position, {}), self.stated.get(position, {}))

    def fixed(self, warnings: list[Notice]) -> Model | None:
        """None if the pages have another layout, which has to be learned."""
        self._refuse_other_names()
        if self._is_redesigned():
            return None
        for number, version in enumerate((self.old, *self.old.earlier)):
            samples = [Sample(s.name, s.position, s.document.parsed_by(version.parser)) for s in self.samples]
            lesson = teach_from(samples, self._teaching(), self.old.name, [], quick=True)
            for strict, order in product((True, False), ("safest", "new first", "new only")):
                model = deepcopy(self.old)
                stock = (model, *model.earlier)[number]
                graft = Graft(
                    stock.template, lesson.model.template, [each.document for each in samples], strict
                )
                attempt = _Attempt(self, graft, order)
                if attempt.merge(stock, lesson.model, "") and self._holds(model):
                    add_xpaths(stock, samples, only=attempt.changed)
                    warnings += lesson.warnings + attempt.warnings
                    return model
        return None

    def _refuse_other_names(self) -> None:
        for entry in (each for each in edit.entries(self.old) if each.path in self.named):
            if isinstance(entry.part, Key) and all(each.name != entry.path for each in self.old.fields):
                raise LearnError(
                    f"{entry.path} is read under its label, not from examples. To add a label, use "
                    f"edit --rename pairs.LABEL={entry.path}; or teach the value under another name."
                )

    def _is_redesigned(self) -> bool:
        """Have values moved that the examples don't name?"""
        return any(
            each["code"] in REDESIGNED and each["field"] not in self.named
            for sample, result in self.known.items()
            if result.status != "mismatch" or sample.position in self.stated
            for each in result.warnings
        )

    def _teaching(self) -> Given:
        """If the examples only say where a field is absent, the old rule shows it on the other pages."""
        shown = {name for values in self.given.values() for name, value in values.items() if value}
        lacking = [name for values in self.given.values() for name in values if name not in shown]
        teaching = dict(self.given)
        for sample, result in self.known.items():
            if read := {name: result.fields[name] for name in lacking if result.fields.get(name)}:
                teaching[sample.position] = read | dict(self.given.get(sample.position, {}))
        if not any(value for values in teaching.values() for value in values.values()):
            raise LearnError(
                f"The examples only say where {lacking[0]} is absent. Give a page that has it too, "
                "so that the two can be told apart."
            )
        return teaching

    def faults(self, result: Result, sample: Sample, path: str) -> list[str]:
        example = with_paths(self.given.get(sample.position, {}), [path])
        return list(differences(example, [result], sample.document))

    def _holds(self, model: Model) -> bool:
        extractor = Extractor(model)
        for sample, before in self.known.items():
            after = result_of(extractor.read(sample.document), typed=False)
            if any(self.faults(after, sample, path) for path in self.named):
                return False
            if self._rest(before) != self._rest(after):
                return False
            if sample.position in self.given and any(each["code"] in REDESIGNED for each in after.warnings):
                return False
        return True

    def _rest(self, result: Result) -> object:
        """All that must not change."""
        values = result.fields | result.records
        others = [
            path
            for path in paths_in(values)
            if not any(f"{each}.".startswith(f"{path}.") for each in self.named)
        ]
        problems = {(each["field"], each["code"]) for each in result.warnings if each["field"] in others}
        return with_paths(values, others), result.pairs, result.content, problems


class _Attempt:
    """One way to put the taught rules into a copy of the wrapper."""

    def __init__(self, fix: Fix, graft: Graft, order: str) -> None:
        self.fix, self.graft, self.order = fix, graft, order
        self.changed: list[Field | Records] = []
        self.warnings: list[Notice] = []

    def merge(self, old: Model | Records, new: Model | Records, parent: str) -> bool:
        """False if a list's rows are others than before, so that its other columns would be lost."""
        (fields, lists), (new_fields, new_lists) = _parts(old), _parts(new)
        for field in new_fields:
            previous = next((each for each in fields if each.name == field.name), None)
            if any(each.name == field.name for each in lists):
                return False
            if previous is None:
                position = sum(not each.own_rule or each.overrides for each in fields)
                fields.insert(position, self.graft.field(field))
                self.changed.append(fields[position])
            elif not self._is_right(parent + field.name):
                self._combine(previous, field, parent + field.name)
        for records in new_lists:
            known = next((each for each in lists if each.name == records.name), None)
            if any(each.name == records.name for each in fields):
                raise LearnError(
                    f"{parent}{records.name} is a field. Drop it first, or give the list another name."
                )
            if known is None:
                lists.append(self.graft.records(records))
                for inner in lists[-1].walk():
                    self.changed += [inner, *inner.columns]
            elif known.path != records.path or not self.merge(known, records, f"{parent}{records.name}."):
                return False
        return True

    def _is_right(self, path: str) -> bool:
        return not any(self.fix.faults(result, sample, path) for sample, result in self.fix.known.items())

    def _combine(self, old: Field, taught: Field, path: str) -> None:
        fix = self.fix
        if old.own_rule:
            raise LearnError(
                f"{path} is set by your own selector. Change it with edit, or drop it and then teach it."
            )
        placed = [each for each in taught.locators if not is_page_wide(each)]
        # Behind a selector that finds nothing, the old place would count as restyled and give no value.
        new = self.graft.field(replace(taught, locators=placed or taught.locators))
        untried = [each for each in fix.absent if _shows(each.values, path)]
        is_wrong = any(
            fix.faults(result, sample, path) and _has_value(result, path)
            for sample, result in fix.known.items()
        )
        is_settled = not untried and sum(_shows(values, path) for values in fix.given.values()) > 1
        can_share = bool(old.locators) and not (old.joined or new.joined)
        if self.order == "safest" and can_share and not is_wrong:
            old.locators = _distinct([*old.locators, *new.locators])
            untried = []
        elif can_share and (self.order == "new first" or (self.order == "safest" and not is_settled)):
            old.locators = _distinct([*new.locators, *old.locators])
        else:
            old.locators, old.joined, old.samples = new.locators, new.joined, new.samples
        old.many, old.usual = old.many or new.many, old.usual and new.usual
        old.form = _both_forms(old.form, new.form)
        self.changed.append(old)
        if untried:
            pages = ", ".join(each.page or "a page with no name" for each in untried[:SHOWN_PAGES])
            message = (
                f"{path}: its new rule comes first, and could not be tried on the earlier examples "
                f"({pages}). Give those pages too, or run check on them."
            )
            self.warnings.append({"code": "untried", "field": path, "message": message})


def _parts(holder: Model | Records) -> tuple[list[Field], list[Records]]:
    return (holder.fields, holder.records) if isinstance(holder, Model) else (holder.columns, holder.nested)


def _shows(values: Mapping[str, Any], path: str) -> bool:
    return any(with_paths(values, [path]).values())


def _has_value(result: Result, path: str) -> bool:
    """Did the old rule give something here? For a column, empty cells may be the only fault."""
    return "." not in path and bool(result.fields.get(path))


def _distinct(locators: Sequence[Locator]) -> list[Locator]:
    kept: dict[bytes, Locator] = {}
    for each in locators:
        kept.setdefault(encode(replace(each, context=None)), each)
    return list(kept.values())


def _both_forms(old: Form | None, new: Form | None) -> Form | None:
    if old is None or new is None:
        return old or new
    patterns = list(dict.fromkeys([*new.patterns[: MAX_PATTERNS // 2], *old.patterns]))[:MAX_PATTERNS]
    return Form(
        sorted(patterns, key=lambda each: (len(each), each)),
        min(old.shortest, new.shortest),
        max(old.longest, new.longest),
        old.kind * (old.kind == new.kind),
    )
