"""How a label, a header, a property or a unit is spelled as a name."""

import re
from collections.abc import Sequence

from wrapper.page.class_words import words_in
from wrapper.page.labels import as_key, spelled_as_label
from wrapper.page.plain_words import is_data_word

MUTE_LABELS = frozenset({"a", "an", "the", "and", "of", "at", "on", "in", "to", "for", "with", "le", "am"})
BY = frozenset({"by", "par", "von", "por", "door", "posted by", "written by"})
SCHEMA_NAMES = {"headline": "title", "ratingValue": "rating", "datePublished": "published",
                "itemreviewed": "title", "dateModified": "modified", "average": "rating",
                "published_time": "published", "updated_time": "modified",
                "article_published_time": "published",
                "article_modified_time": "modified",
                "modified_time": "modified",
                "addressLocality": "city", "mainEntityOfPage": "url", "reviewCount": "reviews",
                "articleSection": "section", "articleBody": "text"}  # fmt: skip
MAX_NAME_WORDS = 4
MAX_UNIT_BYTES = 18  # longer words around a number are a sentence
MIN_STEM = 5  # letters that the singular and the plural of a unit share


def slug(text: str) -> str:
    if text.lower() in BY:
        return "author"
    words = re.findall(r"[^\W_]+", as_key(text))
    return "" if len(words) > MAX_NAME_WORDS or text.lower() in MUTE_LABELS else "_".join(words).lower()


def is_numbered(name: str) -> bool:
    return bool(re.search(r"_\d+$", name))


def header_name(header: str) -> str:
    """All the words of a header path, and the signs that tell "FG%" from "FG".

    >>> header_name("2024 / Q1"), header_name("FG %"), header_name("#2")
    ('2024_q1', 'fg%', '')
    """
    text = re.sub(r"(?:^| )#\d+$", "", spelled_as_label(header) or header)
    return re.sub(r"_(?=%)", "", "_".join(re.findall(r"[^\W_]+|%", text))).lower()


def schema_name(name: str) -> str:
    name = name.split()[-1].rpartition(":")[2].rpartition("/")[2] if name.strip() else ""
    return SCHEMA_NAMES.get(name) or "_".join(words_in(name.removeprefix("address") or name))


def unit_name(values: Sequence[str]) -> str:
    """The words around each number: "12 points" and "1 point" are points, and "(20% off)" is off."""
    units = [
        " ".join(re.findall(r"[^\W\d]+", re.sub(r"\d[kK]\b", "", each))) if re.search(r"\d", each) else ""
        for each in values
    ]
    common = max(sorted(units), key=lambda unit: (units.count(unit), len(unit)), default="")
    alike = sum(unit[:MIN_STEM] == common[:MIN_STEM] for unit in units)
    is_steady = 2 * alike > len(units) and len(set(values)) > 1 and len(common.encode()) <= MAX_UNIT_BYTES
    return slug(common) if is_steady and (len(common.rpartition(" ")[2]) > 2 or not common.isascii()) else ""


def plural_of(name: str) -> str:
    if not name.isascii() or name.endswith("s") or not is_data_word(name.rpartition("_")[2]):
        return name
    return f"{name[:-1]}ies" if re.search("[^aeiou]y$", name) else f"{name}s"
