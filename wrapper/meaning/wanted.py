"""What a user wants from a site, as a schema, a kind of page or another site's wrapper describes it."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from wrapper.meaning.clues import Clues, standard_clues
from wrapper.meaning.kinds import Kind, standard_called
from wrapper.meaning.profiles import merged, named
from wrapper.model.profile import Profile, Shape
from wrapper.model.rules import Field, Model, Records
from wrapper.model.value_checks import fault
from wrapper.values.convert import convert
from wrapper.values.form import ValueType

SHAPE_OF_TYPE: dict[str, Shape] = {"date": "date", "duration": "duration", "price": "price"}


@dataclass(eq=False)
class Wanted:
    """A field, a column, or with `columns` a list of records."""

    name: str
    many: bool = False
    description: str = ""
    type: ValueType = "text"
    checks: list[str] = dataclasses.field(default_factory=list)
    required: bool = False
    is_optional: bool = False  # nobody has said that the site shows it
    profile: Profile | None = None  # how other sites show it
    columns: "list[Wanted]" = dataclasses.field(default_factory=list)

    @cached_property
    def clues(self) -> Clues:
        standard = standard_called(self.name)
        shape = standard_clues(standard).shape if standard else SHAPE_OF_TYPE.get(self.type, "text")
        return Clues(self.profile or named(Profile(shape), self.name, standard))

    def accepts(self, text: str) -> bool:
        """Is it of the wanted type, and within its limits?"""
        kinds: Sequence[ValueType] = ("date-dmy", "date-mdy") if self.type == "date" else (self.type,)
        for kind in kinds:
            try:
                convert(text, kind)
            except ValueError:
                continue
            return not any(fault(text, check, kind, "") for check in self.checks)
        return False


def of_kind(kind: Kind) -> list[Wanted]:
    """A kind is a built-in schema."""
    profiles = {name: standard_clues(standard, kind.name).profile for name, standard in kind.fields.items()}
    return [
        Wanted(
            name,
            name in kind.lists,
            type="date" if profile.shape == "date" else "text",
            is_optional=True,
            profile=profile,
        )
        for name, profile in profiles.items()
    ]


def like(models: Sequence[Model]) -> list[Wanted]:
    """The fields and lists that these wrappers have. Those of one name are one."""
    lists: dict[str, list[Records]] = {}
    for records in (records for model in models for records in model.records if records.columns):
        lists.setdefault(records.name, []).append(records)
    wanted = like_fields([field for model in models for field in model.fields])
    for name, listed in lists.items():
        columns = [column for records in listed for column in records.columns]
        wanted.append(Wanted(name, columns=like_fields(columns)))
    return wanted


def like_fields(fields: Sequence[Field]) -> list[Wanted]:
    by_name: dict[str, list[Field]] = {}
    for field in fields:
        by_name.setdefault(field.name, []).append(field)
    return [_like_all(name, of_this_name) for name, of_this_name in by_name.items()]


def _plain_profile(field: Field) -> Profile:
    """For a field that has none: a column, one of format 1, an untaught one, or one with an own selector."""
    standard = standard_called(field.name)
    labels = [
        locator.context.label for locator in field.locators if locator.context and locator.context.label
    ]
    shape = standard_clues(standard).shape if standard else "text"
    profile = Profile(shape, labels=labels, form=field.form, values=field.samples, had_label=bool(labels))
    profile.is_heading = standard == "title"
    return named(profile, field.name, standard)


def _like_all(name: str, fields: Sequence[Field]) -> Wanted:
    """Return one wanted field for the fields that have this name in several wrappers."""
    types = [field.type for field in fields if field.type != "text"]
    profiles = [field.profile for field in fields if field.profile]
    return Wanted(
        name,
        any(field.many for field in fields),
        type=types[0] if types else "text",
        profile=merged(profiles or list(map(_plain_profile, fields))),
    )
