"""What a user sets for one name: a selector, a regex, a type, checks, and whether it is required."""

from collections.abc import Mapping
from typing import Annotated

import msgspec

from wrapper.errors import WrapperError
from wrapper.meaning.kinds import kinds
from wrapper.model import edit
from wrapper.model.history import later_path
from wrapper.model.rules import Field, Key, Model, Records


class RuleSettings(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    xpath: str | None = None
    css: str | None = None
    many: bool = msgspec.field(default=False, name="list")
    regex: str = ""
    type: str = ""
    check: str | list[str] = []
    required: bool = False
    confidence: Annotated[float, msgspec.Meta(gt=0, le=1)] = 1  # of a field that no example has confirmed


def listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def settings_of(model: Model) -> dict[str, RuleSettings]:
    """For each name that has any."""
    found = {}
    seen = set()
    kind = kinds().get(model.kind) if model.kind else None
    # Learning gives these a type, so "text" is a decision too.
    dates = (
        {later_path(model, name) for name in kind.fields if kind.profile(name).shape == "date"}
        if kind
        else ()
    )
    for entry in edit.entries(model):
        part, settings = entry.part, RuleSettings(required=entry.part.required)
        if not isinstance(part, Records):
            settings.type = part.type * (part.type != "text" or entry.path in dates)
            settings.regex = part.regex
            settings.check = part.checks[0] if len(part.checks) == 1 else part.checks
        settings.confidence = part.confidence if isinstance(part, Field) else 1
        if isinstance(part, Field) and part.own_rule:
            settings.css, settings.xpath = (part.css, None) if part.css else (None, part.xpath)
            settings.many, settings.regex = part.many, part.locators[0].pattern
        if settings != RuleSettings():
            found["pairs." * (isinstance(part, Key) and entry.path in seen) + entry.path] = settings
        seen.add(entry.path)
    return found


def with_settings(model: Model, fields: Mapping[str, RuleSettings], decimal: str) -> Model:
    for path, own in fields.items():
        if own.xpath is not None or own.css is not None:
            model = edit.defined(model, path, own.xpath, own.css, own.regex, own.many)
        elif own.many:
            raise WrapperError(f"{path}: list = true goes with an xpath or a css of your own.")
        elif own.regex:
            model = edit.with_regex(model, path, own.regex)
        if own.type:
            model = edit.typed(model, path, own.type)
        if own.check:
            model = edit.with_checks(model, path, listed(own.check))
        model = edit.required(model, [path], own.required)
        if own.confidence < 1 and isinstance(field := edit.find(model, path).part, Field):
            field.confidence = own.confidence
    return edit.with_decimal(model, decimal)
