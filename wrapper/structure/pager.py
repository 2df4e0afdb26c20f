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
from os.path import commonprefix
from urllib.parse import unquote

from wrapper.page.parse import Document
from wrapper.page.targets import may_lead_somewhere, target_of
from wrapper.page.trees import Element, whole_text
from wrapper.structure.trees import UNKNOWN, fitted

MIN_PAGER_LIKELIHOOD = 0.4
PAGER_LEVELS = 4  # of elements around a link, among which its pager is
MAX_PAGER_ELEMENTS = 150
MAX_WORDED_CHARS = 40  # a longer text is a title that happens to hold the word
NUMBER = re.compile(r"(?<!\d)(\d{1,9})(?!\d)")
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
_WORDS, _NAMES = ({name: re.compile(each, re.I) for name, each in own.items()} for own in (WORDS, NAMES))


def next_page(document: Document) -> str | None:
    """An absolute address. A page whose own address is unknown has one only if its link is absolute."""
    features = pager_features(document)
    scored = zip(fitted("pager").likelihoods(list(features.values())), features)
    likelihood, address = max(scored, key=lambda each: each[0], default=(0, ""))
    return address if likelihood >= MIN_PAGER_LIKELIHOOD and re.match("(?i)https?://", address) else None


def pager_features(document: Document) -> dict[str, dict[str, float]]:
    """For each address that could be the next page's. What one link to it shows counts for all of them."""
    own = (document.url or "").partition("#")[0]
    links: dict[str, list[Element]] = defaultdict(list)
    for link in may_lead_somewhere(document.root):
        is_declared = link.tag == "link" and "next" in link.get("rel", "").lower()
        if target := link.get("href", "").strip() if is_declared else target_of(link):
            links[document.absolute(target).partition("#")[0]].append(link)
    links.pop(own, None)
    series = _Series(own, list(links))
    features = {}
    for address, elements in links.items():
        each = [_of_link(element, document, own) for element in elements[-PAGER_LEVELS:]]
        merged = {name: float(max(one[name] for one in each)) for name in each[0]}
        if any(merged[name] for name in ("rel_next", "is_number", *_SIGNS)):
            features[address] = merged | series.features(address) | {"links": len(elements)}
    for one in features.values():
        for name in ("rel_next", "says_next", "says_arrow", "named_next", "follows_current"):
            one[f"rival_{name}"] = max(
                (each[name] for each in features.values() if each is not one), default=0
            )
    return features


_SIGNS = ("says_next", "says_older", "says_arrow", "says_arrows", "named_next", "inside_pager")


def _names(element: Element) -> str:
    return " ".join(element.get(name, "") for name in ("class", "id", "aria-label", "data-testid", "src"))


def _of_link(link: Element, document: Document, own: str) -> dict[str, float]:
    text, inner = " ".join(whole_text(link).split()), list(islice(link.iter(), PAGER_LEVELS))
    titles = (each.get(name, "") for each in inner for name in ("title", "alt", "aria-label"))
    said = [each for each in (text, *titles) if 0 < len(each) <= MAX_WORDED_CHARS]
    around = list(islice(link.iterancestors(), PAGER_LEVELS))
    near = " ".join(map(_names, [*inner, *(each for each in around[:1] if len(each) == 1)]))
    far = " ".join(f"{_names(each)}" for each in (link, *around) if each.tag != "body")
    number = PAGE_NUMBER.fullmatch(text)
    numbers, current = numbers_beside(around, document, own) if len(text) <= MAX_WORDED_CHARS else ((), ())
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
        "in_table": len(numbers) > 7 and any(each.tag == "td" for each in around[:1]),
    }


def numbers_beside(around: list[Element], document: Document, own: str) -> tuple[list[int], list[int]]:
    """The numbers in the nearest block that has several, and those of them that are shown as this page's."""
    for block in around:
        if (name := (block, "numbers")) not in document.views:
            document.views[name] = list(_numbers_in(block, document, own))
        if len(found := document.views[name]) > 1:
            return [number for number, _ in found], [number for number, is_current in found if is_current]
    return [], []


def _numbers_in(block: Element, document: Document, own: str) -> Iterator[tuple[int, bool]]:
    if next(islice(block.iter(), MAX_PAGER_ELEMENTS, None), None) is not None:
        return
    for text in block.xpath(".//text()[normalize-space()]"):
        if number := PAGE_NUMBER.fullmatch(text):
            owner = text.getparent().getparent() if text.is_tail else text.getparent()
            path = [owner, *islice(owner.iterancestors(), 1)]
            around = (owner, *islice(owner.iterancestors(), PAGER_LEVELS))
            target = next(filter(None, map(target_of, around)), "#")
            is_marked = any(
                each.get("aria-current") or CURRENT.search(each.get("class", "")) for each in path
            )
            yield int(number[1]), is_marked or target.startswith("#") or document.absolute(target) == own


class _Series:
    """Addresses that differ only in one number, as those of a listing's pages do."""

    def __init__(self, own: str, addresses: list[str]) -> None:
        self.own = unquote(own)
        self.own_numbers = dict(cuts(own))
        self.numbers: dict[tuple[str, str], set[int]] = defaultdict(set)
        for address in addresses:
            for rest, number in cuts(address):
                self.numbers[rest].add(number)

    def features(self, address: str) -> dict[str, float]:
        plain = unquote(address)
        words, own_words = (set(re.findall(r"[^\W\d_]+", each)) for each in (plain, self.own))
        rest, number = max(
            cuts(address),
            key=lambda each: (
                each[0] in self.own_numbers,
                len(self.numbers[each[0]]),
                is_page_number(each[0]),
            ),
            default=(("", ""), 0),
        )
        own = self.own_numbers.get(rest)
        later = [each for each in self.numbers[rest] if each > (1 if own is None else own)]
        return {
            "step": UNKNOWN if own is None else number - own,
            "first_number": number if own is None else UNKNOWN,
            "series": len(self.numbers[rest]),
            "is_least_later": number == min(later, default=-1),
            "has_parameter": is_page_number(rest),
            "same_start": len(commonprefix([plain, self.own])) / len(self.own) if self.own else UNKNOWN,
            "words_lost": len(own_words - words) if self.own else UNKNOWN,
            "words_gained": len(words - own_words) if self.own else UNKNOWN,
        }


def is_page_number(rest: tuple[str, str]) -> bool:
    return bool(PARAMETER.search(rest[0][-MAX_WORDED_CHARS:]))


def cuts(address: str) -> Iterator[tuple[tuple[str, str], int]]:
    """Yield each of its last numbers, with what stands before and after it."""
    plain = unquote(address)
    for number in list(NUMBER.finditer(plain))[-2 * PAGER_LEVELS :]:
        yield (plain[: number.start()], plain[number.end() :]), int(number[1])
