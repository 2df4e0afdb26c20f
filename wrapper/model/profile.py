"""What a field is, wherever it stands. A locator says where a value is; a profile outlasts a redesign."""

from typing import Literal

from wrapper.part import Part
from wrapper.values.form import Form

Shape = Literal[
    "text", "title", "name", "code", "state", "date", "duration", "price", "count", "image", "lines"
]


class Profile(Part):
    shape: Shape = "text"  # which parts of a page could be its value
    standard: str = ""  # the field of meaning/fields.toml that it is, whose cues count too
    labels: list[str] = []  # and headings
    not_labels: list[str] = []  # of values that look like it
    classes: list[str] = []  # the words of classes, ids and other attributes
    not_classes: list[str] = []
    marks: list[str] = []  # the class words that stood around it, whatever they mean
    properties: list[str] = []  # of JSON-LD, microdata and meta tags, such as "offers.price"
    types: list[str] = []  # of the items that had those properties
    words: list[str] = []  # that its values often have
    values: list[str] = []  # a few short ones; a site's author or brand often stays the same
    form: Form | None = None
    had_label: bool = False
    is_cut: bool = False  # it was part of a longer text
    is_prose: bool = False  # its lines are sentences
    in_title: bool = False  # the page's <title> had the value too
    is_heading: bool = False  # it was the page's heading, or part of it


class Site(Part):
    """By which a page is known to be of the same site and kind after a redesign."""

    names: list[str] = []  # its domain, and what it calls itself
    kind: str = ""  # a key of meaning/kinds.toml
    link_share: float = 0  # of the pages' text; a listing has far more
