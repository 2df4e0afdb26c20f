"""A rule as other tools can use it: an XPath, and a regular expression to apply to what that selects."""

from wrapper.model.rules import Field, Key, Records


def exported(part: Field | Key | Records) -> dict[str, str | None]:
    if isinstance(part, Records):
        return {"xpath": part.xpath or None, "regex": None}
    learned = part.xpath_regex
    if learned is None:
        learned = part.locators[0].pattern if isinstance(part, Field) and part.locators else ""
    if not part.xpath or (learned and part.regex):  # one expression can't do the work of two
        return {"xpath": None, "regex": None}
    return {"xpath": part.xpath, "regex": learned or part.regex or None}
