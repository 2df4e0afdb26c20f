"""A rule as other tools can use it: an XPath, and a regular expression to apply to what that selects."""

from wrapper.model.edit import entries
from wrapper.model.rules import Field, Key, Model, Records


def all_exported(model: Model) -> dict[str, dict[str, str | None]]:
    """Labels that share a name share an XPath, if they can share a regex."""
    found = {}
    for entry in entries(model):
        rule = exported(entry.part)
        for key in (
            key for key in model.keys if isinstance(entry.part, Key) and key.joins == entry.part.label
        ):
            can_join = (
                rule["xpath"] and key.xpath and key.xpath_regex == getattr(entry.part, "xpath_regex", None)
            )
            rule = rule | {"xpath": f"{rule['xpath']} | {key.xpath}"} if can_join else dict.fromkeys(rule)
        found[entry.path] = rule
    return found


def exported(part: Field | Key | Records) -> dict[str, str | None]:
    if isinstance(part, Records):
        return {"xpath": part.xpath or None, "regex": None}
    learned = part.xpath_regex
    if learned is None:
        learned = part.locators[0].pattern if isinstance(part, Field) and part.locators else ""
    if not part.xpath or (learned and part.regex):  # one expression can't do the work of two
        return {"xpath": None, "regex": None}
    return {"xpath": part.xpath, "regex": learned or part.regex or None}
