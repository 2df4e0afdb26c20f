"""How many results, and how many pages, a listing says that it has.

>>> [results_in(text) for text in ("Showing 9–16 of 1,204", "共 3 页 25 条", "Over 500 products sold")]
[1204, 25, None]
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from wrapper.structure.outline import Outline

COUNT = r"(\d{1,3}(?:[,. \xa0\u202f]\d{3})+|\d{1,9})(?![\d+%])"
OF = r"(?:of|von|sur|de|di|van|av|из|z)"
THINGS = (
    r"results?|items|products|jobs|vacancies|listings|properties|homes|matches|records|entries|articles|posts"
    r"|events|books|topics|ergebnisse|treffer|artikel|produkte|résultats|produits|annonces|resultados"
    r"|productos|produtos|risultati|prodotti|resultaten|producten|результат\w*|товар\w*"
)
# The first that fits a line counts, and an earlier one says more than a later one.
RESULTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\d\s*(?:[-–—]|to|bis|à|a)\s*\d+\s+(?:\w+\s+)?{OF}\s+{COUNT}",
        rf"(?:showing|viewed|displaying)\s+\d+\s+(?:\w+\s+)?of\s+{COUNT}",
        rf"(?:[共全총]|总计|合计|找到)\s*(?:\d+\s*[页頁]\W*)?{COUNT}\s*[条條个個件篇项筆건개]",
        rf"{COUNT}\s*件(?:中|の|見つかり|が)",
        rf"^(?:showing all|found|we found|there are|total:?)?\s*{COUNT}\s+(?:{THINGS})\b(?!\s+(?:per|a)\b)",
        rf"^(?:found|we found|showing all)\s+{COUNT}\s+\w+|^{COUNT}\s+\w+\s+found\b",
    )
]
PAGES = re.compile(rf"(?i)\b(?:page|seite|página|pagina)\s+\d*\s*(?:{OF}|/)\s*{COUNT}|共\s*{COUNT}\s*[页頁]")
NO_RESULTS = re.compile(
    r"(?i)\b(?:no|0|zero) (?:\w+ )?(?:results?|items|products|matches|records|jobs)\b|nothing (?:was )?found"
    r"|keine (?:ergebnisse|treffer)|aucun résultat|sin resultados|ничего не найдено"
    r"|没有找到|暂无|見つかりません|該当する"
)
MAX_LINE_CHARS = 120  # a longer line is prose
NOT_OF_THE_LIST = ("link", "foot", "side", "hidden")
FRAME = ("menu", "head")  # a count of results may stand in a header, but "0 items" there is a basket's
BASKET = re.compile(r"(?i)\b(?:cart|bag|basket|warenkorb|panier|carrito)\b|корзин|购物车|カート|장바구니")


class Stated(NamedTuple):
    results: int | None
    pages: int | None


def stated_counts(outline: Outline, rows: range) -> Stated:
    """`rows` are the texts of the list. Of several counts, the plainest and then the nearest is taken."""
    lines = []
    for start, text in _lines_beside(outline, rows):
        if len(text) <= MAX_LINE_CHARS:
            distance = min(abs(start - rows.start), abs(start - rows.stop))
            lines.append((distance, text))
    texts = [text for _, text in sorted(lines)]
    return Stated(results_in(*texts), _count(next(filter(None, map(PAGES.search, texts)), None)))


def says_no_results(outline: Outline) -> bool:
    """Return whether the page says that it has nothing to list. An empty basket says no such thing."""
    lines = _lines_beside(outline, rows=range(0))
    outside_the_frame = (
        text for start, text in lines if not any(map(outline.stretches[start].box.is_in, FRAME))
    )
    return any(map(NO_RESULTS.search, outside_the_frame))


def _lines_beside(outline: Outline, rows: range) -> Iterator[tuple[int, str]]:
    """Yield the first stretch and the text of each line that may tell of the list."""
    beside = [
        (position, stretch)
        for position, stretch in enumerate(outline.stretches)
        if position not in rows and not any(map(stretch.box.is_in, NOT_OF_THE_LIST))
    ]
    for _, group in groupby(beside, key=lambda entry: entry[1].line):
        line = list(group)
        start, first = line[0]
        text = " ".join(f"{stretch.text}{outline.marks.get(position, '')}" for position, stretch in line)
        before = outline.stretches[max(0, start - 1)]
        # The text before the first line after the list is the last row's, which may say "Add to basket".
        follows_the_list = bool(rows) and start == rows.stop
        if follows_the_list or not BASKET.search(f"{before.text} {text} {' '.join(first.box.names)}"):
            yield start, text


def results_in(*texts: str) -> int | None:
    matches = (pattern.search(text) for pattern in RESULTS for text in texts)
    return _count(next(filter(None, matches), None))


def _count(found: re.Match[str] | None) -> int | None:
    return int(re.sub(r"\D", "", next(filter(None, found.groups())))) if found else None
