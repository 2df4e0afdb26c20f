"""The sort of value that a name promises, and whether a text is of that sort.

>>> promised = promised_by("telefon")
>>> max(promised, key=promised.get), sorts_of("+49 30 1234567")["phone"]
('phone', True)
"""

import re
from functools import lru_cache

from wrapper.meaning.vectors import nearness
from wrapper.page.class_words import words_in
from wrapper.values.spot import dates, prices

UNRELATED = 0.4  # two words that have nothing in common are seldom nearer

# For each sort, names that have it and the form of its values. Other languages are reached by the vectors.
SORTS = {
    "title": ("title name headline model subject", r"(?=.*[^\W\d]).{2,250}"),
    "name": (
        "author company publisher brand manufacturer team seller director user artist source category "
        "genre type",
        r"\D{2,60}",
    ),
    "place": ("address location city country region district place", r"(?=.*[^\W\d]{2})[^!?]{2,120}"),
    "prose": (
        "description summary synopsis text content requirements comment",
        r"(?s).{60,}|[^\x00-\x7f]{20}.*",
    ),
    "count": (
        "count number votes reviews ratings views comments points rank total quantity level age rooms pages",
        r"\D{0,12}\d[\d.,' ]*\D{0,20}",
    ),
    "rating": ("rating score stars", r"\D{0,12}(?:\d|10)(?:[.,]\d\d?)?(?:\D{1,12}(?:5|10)\D{0,12}|\D{0,12})"),
    "measure": (
        "height weight area size distance mileage length speed duration",
        r"\D{0,4}\d[\d.,' ]*(?:[^\d\s.,]|[-.,]\d).{0,24}",
    ),
    "year": ("year", r"\D{0,12}(?:1[5-9]|20)\d\d\D{0,4}"),
    "code": ("id code isbn sku number", r"\D{0,16}[\w./-]*\d[\w./-]*"),
    "phone": ("phone telephone fax", r"\D{0,12}\d{1,5}(?:[ ().\-/]{1,2}\d{2,8}){1,5}.{0,12}"),
    "email": ("email", r".{0,12}\S+@\S+"),
    "url": ("url link website", r"(?!.*\.(?:jpe?g|png|webp|gif|avif))(?:https?://|www\.|/)\S+"),
    "image": ("image photo picture thumbnail", r"(?i)\S+\.(?:jpe?g|png|webp|gif|avif)\S*"),
    "date": (
        "date time published updated posted born started ends deadline",
        r".{0,30}(?:\d[:/.\-月]\d|\w ago|\d.{1,3}前).{0,30}",
    ),
    "price": ("price cost salary fee rent value", r"\D{0,4}\d[\d.,]*\s?[万億亿]\D{0,6}"),
}
NUMERIC = ("count", "rating", "measure", "year", "code", "phone", "date", "price")
_FORMS = {sort: re.compile(pattern) for sort, (_, pattern) in SORTS.items()}
MAX_SPOTTED_CHARS = 80


@lru_cache(maxsize=1024)
def promised_by(name: str) -> dict[str, float]:
    """From 0 to 1 for each sort."""
    words = [name, *words_in(name)]
    near = {
        sort: max(nearness(word, name) for word in words for name in names.split())
        for sort, (names, _) in SORTS.items()
    }
    return {sort: max(0, (closeness - UNRELATED) / (1 - UNRELATED)) for sort, closeness in near.items()}


@lru_cache(maxsize=4096)
def sorts_of(text: str) -> dict[str, bool]:
    sorts = {sort: bool(form.fullmatch(text[:300])) for sort, form in _FORMS.items()}
    if len(text) <= MAX_SPOTTED_CHARS and any(map(str.isdigit, text)):
        is_price, is_date = any(not price.is_guess for price in prices(text)), any(dates(text, ""))
        sorts |= dict.fromkeys(NUMERIC, False) if is_price or is_date else {}
        sorts |= {"price": is_price or sorts["price"], "date": is_date or sorts["date"]}
    return sorts
