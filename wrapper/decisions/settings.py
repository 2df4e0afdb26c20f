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
            settings.type = part.type if part.type != "text" or entry.path in dates else ""
            settings.regex = part.regex
            settings.check = part.checks[0] if len(part.checks) == 1 else part.checks
        settings.confidence = part.confidence if isinstance(part, Field) else 1
        if isinstance(part, Field) and part.own_rule:
            settings.css, settings.xpath = (part.css, None) if part.css else (None, part.xpath)
            settings.many, settings.regex = part.many, part.locators[0].pattern
        if settings != RuleSettings():
            shares_its_name = isinstance(part, Key) and entry.path in seen
            found[f"pairs.{entry.path}" if shares_its_name else entry.path] = settings
        seen.add(entry.path)
    return found


def with_settings(model: Model, fields: Mapping[str, RuleSettings], decimal: str) -> Model:
    for path, settings in fields.items():
        if settings.xpath is not None or settings.css is not None:
            model = edit.defined(model, path, settings.xpath, settings.css, settings.regex, settings.many)
        elif settings.many:
            raise WrapperError(f"{path}: list = true goes with an xpath or a css of your own.")
        elif settings.regex:
            model = edit.with_regex(model, path, settings.regex)
        if settings.type:
            model = edit.typed(model, path, settings.type)
        if settings.check:
            model = edit.with_checks(model, path, listed(settings.check))
        model = edit.required(model, [path], settings.required)
        if settings.confidence < 1 and isinstance(field := edit.find(model, path).part, Field):
            field.confidence = settings.confidence
    return edit.with_decimal(model, decimal)
