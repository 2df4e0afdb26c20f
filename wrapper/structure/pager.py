"""The one finder of the next page. Every address that a page links to is scored by a fitted model.

>>> from wrapper.page.parse import Page, parse
>>> html = '<p class="pages"><a href="?p=1">1</a> <b>2</b> <a href="?p=3">3</a> <a href="?p=4">4</a></p>'
>>> next_page(parse(Page(html, url="https://shop.example.test/tents?p=2")))
'https://shop.example.test/tents?p=3'
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter
from os.path import commonprefix
from urllib.parse import unquote

from wrapper.page.parse import Document
from wrapper.page.targets import may_lead_somewhere, target_of
from wrapper.page.trees import Element, whole_text
from wrapper.structure.trees import UNKNOWN, fitted

MIN_PAGER_LIKELIHOOD = 0.4
PAGER_LEVELS = 4  # of elements around a link, among which its pager is
MAX_PAGER_ELEMENTS = 150  # a larger block is no pager
MAX_LINKS = 4  # to one address; the last are taken, since a pager follows its list
MAX_NUMBERS = 8  # of an address; a page's number is among the last
DAYS_A_WEEK = 7  # more numbers in the cells of a table are a calendar
MAX_WORDED_CHARS = 40  # a longer text is a title that happens to hold the word
NUMBER = re.compile(r"(?<!\d)(\d{1,9})(?!\d)")
WORD = re.compile(r"[^\W\d_]+")
PAGE_NUMBER = re.compile(r"(?i)\W*(?:page|seite|第)?\s*(\d{1,5})\s*[页頁]?\W*")
PARAMETER = re.compile(
    r"(?i)(?:\b|_)(?:pa?ge?\w*|p|pn|seite|strona|start\w*|offset|from|skip|index|list)[\W_]*$"
)
CURRENT = re.compile(r"(?i)active|current|selected|\b(?:cur|on|now|this\w*)\b")
# What a link's text, its title or its picture says.
WORDS = {
    "next": r"\bnext\b|weiter\b|nächste|\bvor\b|suivant|siguiente|seguinte|pr[oó]xim|successiv|avanti"
    r"|volgende|nästa|neste|næste|seuraava|nast[eę]pn|dalej|další|ďal[sš]|következő|sonraki|ileri|următo"
    r"|επόμεν|след|далее|дальше|впер[её]д|наступн|далі|[下后後]一?[页頁]|次[のへペ頁]|^次\b|다음"
    r"|ถัดไป|ต่อไป|tiếp|\bsau\b|berikut|selanjut|التالي|بعدی|הבא|अगल",
    "older": r"older|earlier|ältere|ancien|antigu|starsze|更早|[较較][旧舊早]|過去の|古い"
    r"|(?:load|show) more|^more\W*$",
    "previous": r"\bprev|\bback\b|newer|zurück|vorherig|précédent|anterior|precedent|vorige|poprzedni"
    r"|předchoz|önceki|пред|назад|попередн|上一?[页頁]|前[のへペ頁一页]|이전|^\W*[<‹«←◀]+\W*$",
    "end": r"\b(?:last|first|end)\b|letzte|derni|[uú]ltim|ostatni|послед|конец|[末尾首][页頁]"
    r"|最[後后初]|마지막|맨끝|>\||\|<",
    "arrow": r"^\W*[>›→▶►❯⟩〉＞]\W*$",
    "arrows": r"»|>>|≫|››",
    "other_thing": r"thread|topic|\bpost\b|article|story|chapter|product|month|week|\bday\b|year|slide"
    r"|photo|image|[篇章条條月]|記事|글",
}
# What the classes and ids of a link and the elements around it say.
NAMES = {
    "next": r"next|forward|nxt|older",
    "previous": r"prev|back|newer",
    "end": r"last|first",
    "pager": r"pag(?:er|ina|ing|enav|es\b)|page[-_]?(?:n|l|item|bar)|fenye",
    "other_thing": r"calendar|datepick|month|carousel|slide|swiper|gallery|owl-|slick|post-nav",
    "disabled": r"disabled|inactive",
}
_WORDS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in WORDS.items()}
_NAMES = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in NAMES.items()}
# An address with none of the first features is not scored. The second are also compared with rivals'.
SIGNS = "rel_next is_number says_next says_older says_arrow says_arrows named_next inside_pager".split()
RIVALLED = ("rel_next", "says_next", "says_arrow", "named_next", "follows_current")


def next_page(document: Document) -> str | None:
    """Return the next page's absolute address. If the page's is unknown, only an absolute link gives one."""
    features = pager_features(document)
    scored = zip(fitted("pager").likelihoods(list(features.values())), features)
    likelihood, address = max(scored, key=itemgetter(0), default=(0, ""))
    if likelihood >= MIN_PAGER_LIKELIHOOD and re.match("(?i)https?://", address):
        return address
    return None


def pager_features(document: Document) -> dict[str, dict[str, float]]:
    """Return the features of each address that could be the next page's. One link speaks for all."""
    this_page = (document.url or "").partition("#")[0]
    links = _links_by_address(document)
    links.pop(this_page, None)
    series = _Series(this_page, list(links))
    by_address = {}
    for address, elements in links.items():
        of_links = [_of_link(element, document, this_page) for element in elements[-MAX_LINKS:]]
        merged = {name: float(max(link[name] for link in of_links)) for name in of_links[0]}
        if any(merged[name] for name in SIGNS):
            by_address[address] = merged | series.features(address) | {"links": len(elements)}
    for features in by_address.values():
        rivals = [other for other in by_address.values() if other is not features]
        for name in RIVALLED:
            features[f"rival_{name}"] = max((rival[name] for rival in rivals), default=0)
    return by_address


def _links_by_address(document: Document) -> dict[str, list[Element]]:
    links: dict[str, list[Element]] = defaultdict(list)
    for link in may_lead_somewhere(document.root):
        is_declared = link.tag == "link" and "next" in link.get("rel", "").lower()
        target = link.get("href", "").strip() if is_declared else target_of(link)
        if target:
            links[document.absolute(target).partition("#")[0]].append(link)
    return links


def _names(element: Element) -> str:
    return " ".join(element.get(name, "") for name in ("class", "id", "aria-label", "data-testid", "src"))


def _of_link(link: Element, document: Document, this_page: str) -> dict[str, float]:
    text = " ".join(whole_text(link).split())
    inner = list(islice(link.iter(), PAGER_LEVELS))
    around = list(islice(link.iterancestors(), PAGER_LEVELS))
    titles = (element.get(name, "") for element in inner for name in ("title", "alt", "aria-label"))
    said = [words for words in (text, *titles) if 0 < len(words) <= MAX_WORDED_CHARS]
    wrapper = [parent for parent in around[:1] if len(parent) == 1]
    near = " ".join(map(_names, inner + wrapper))
    far = " ".join(_names(element) for element in (link, *around) if element.tag != "body")
    number = PAGE_NUMBER.fullmatch(text)
    numbers, current = (
        numbers_beside(around, document, this_page) if len(text) <= MAX_WORDED_CHARS else ((), ())
    )
    return {
        **{f"says_{name}": any(map(pattern.search, said)) for name, pattern in _WORDS.items()},
        **{f"named_{name}": bool(pattern.search(near)) for name, pattern in _NAMES.items()},
        **{f"inside_{name}": bool(_NAMES[name].search(far)) for name in ("pager", "other_thing")},
        "rel_next": "next" in link.get("rel", "").lower(),
        "is_number": bool(number),
        "chars": len(text),
        "numbers_beside": len(numbers),
        "has_current": bool(current),
        "follows_current": bool(number and int(number[1]) - 1 in current),
        "current_is_last": bool(current) and min(current) == max(numbers) > 1,
        "in_table": len(numbers) > DAYS_A_WEEK and around[0].tag == "td",
    }


def numbers_beside(around: list[Element], document: Document, this_page: str) -> tuple[list[int], list[int]]:
    """Return the numbers in the nearest block that has several, and those that are shown as this page's."""
    for block in around:
        key = block, "numbers"
        if key not in document.views:
            document.views[key] = list(_numbers_in(block, document, this_page))
        found = document.views[key]
        if len(found) > 1:
            return [number for number, _ in found], [number for number, is_current in found if is_current]
    return [], []


def _numbers_in(block: Element, document: Document, this_page: str) -> Iterator[tuple[int, bool]]:
    if next(islice(block.iter(), MAX_PAGER_ELEMENTS, None), None) is not None:
        return
    for text in block.xpath(".//text()[normalize-space()]"):
        number = PAGE_NUMBER.fullmatch(text)
        if not number:
            continue
        owner = text.getparent().getparent() if text.is_tail else text.getparent()
        around = (owner, *islice(owner.iterancestors(), PAGER_LEVELS))
        target = next(filter(None, map(target_of, around)), "#")
        leads_here = target.startswith("#") or document.absolute(target) == this_page
        yield int(number[1]), leads_here or any(map(_is_marked_current, around[:2]))


def _is_marked_current(element: Element) -> bool:
    return bool(element.get("aria-current") or CURRENT.search(element.get("class", "")))


class _Series:
    """Addresses that differ only in one number, as those of a listing's pages do."""

    def __init__(self, this_page: str, addresses: list[str]) -> None:
        self.this_page = unquote(this_page)
        self.present_numbers = dict(cuts(this_page))
        self.numbers: dict[tuple[str, str], set[int]] = defaultdict(set)
        for address in addresses:
            for rest, number in cuts(address):
                self.numbers[rest].add(number)

    def features(self, address: str) -> dict[str, float]:
        rest, number = max(cuts(address), key=self._rank, default=(("", ""), 0))
        present = self.present_numbers.get(rest)
        later = [other for other in self.numbers[rest] if other > (1 if present is None else present)]
        return self._beside_this_page(unquote(address)) | {
            "step": UNKNOWN if present is None else number - present,
            "first_number": number if present is None else UNKNOWN,
            "series": len(self.numbers[rest]),
            "is_least_later": number == min(later, default=-1),
            "has_parameter": is_page_number(rest),
        }

    def _rank(self, cut: tuple[tuple[str, str], int]) -> tuple[bool, int, bool]:
        """Return a key by which the number of an address that is likeliest the page's sorts last."""
        rest, _ = cut
        return rest in self.present_numbers, len(self.numbers[rest]), is_page_number(rest)

    def _beside_this_page(self, address: str) -> dict[str, float]:
        if not self.this_page:
            return dict.fromkeys(("same_start", "words_lost", "words_gained"), UNKNOWN)
        words, present_words = set(WORD.findall(address)), set(WORD.findall(self.this_page))
        return {
            "same_start": len(commonprefix([address, self.this_page])) / len(self.this_page),
            "words_lost": len(present_words - words),
            "words_gained": len(words - present_words),
        }


def is_page_number(rest: tuple[str, str]) -> bool:
    return bool(PARAMETER.search(rest[0][-MAX_WORDED_CHARS:]))


def cuts(address: str) -> Iterator[tuple[tuple[str, str], int]]:
    """Yield each of its last numbers, with what stands before and after it."""
    plain = unquote(address)
    for number in list(NUMBER.finditer(plain))[-MAX_NUMBERS:]:
        yield (plain[: number.start()], plain[number.end() :]), int(number[1])
