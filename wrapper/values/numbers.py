"""The numbers in a text, with their signs, separators and multipliers."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from wrapper.values.cldr import magnitudes

MAX_EXPONENT = 99  # far above any quantity on a page, and within a float's range
SUPERSCRIPT = "[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+"
SIGNS = str.maketrans(dict.fromkeys("−–—‐‑‒", "-") | {"’": "'", "ʼ": "'", "٫": ".", "٬": "'"})

# A space groups digits only before three of them. A full stop after a letter ends an abbreviation: "Rs.500".
DIGITS = r"(?:(?<![\w.])\.)?\d+(?:[.,']\d+|\s\d{3}(?!\d))*"
EAST_ASIAN = {"十십": 1, "百백": 2, "千천": 3, "万萬만": 4, "億亿억": 8, "兆조": 12}
POWERS = {sign: power for signs, power in EAST_ASIAN.items() for sign in signs}
_POWER = f"(?!千[米克瓦卡焦]|百分)[{''.join(POWERS)}]"  # 千克 is a kilogram
# Words that sites use and that CLDR lacks. The English ones spare loading its tables.
SCALES = {
    word: power
    for power, words in {
        2: "hundred",
        3: "thousand thousands tsd",
        5: "lakh lakhs lac lacs",
        6: "million millions mn mln",
        7: "crore crores cr",
        9: "billion bn",
        12: "trillion trillions trn",
    }.items()
    for word in words.split()
}
LETTER_SCALES = {"k": 3, "K": 3, "m": 6, "M": 6, "MM": 6, "b": 9, "B": 9, "T": 12}
UNITS = ("m", "L", "l")  # after a space and with no currency, these are metres and litres
UNCLEAR_SCALES = {
    "mil",
    "mill",
    "bil",
    "bio",
    "billions",
    "billionen",
    "billones",
    "bln",
    "tn",
    "dozen",
}  # "mil" is Spanish for 1,000

NUMBER = re.compile(
    rf"""(?P<whole>\d+)[\s-](?P<part>\d\d?/\d\d?)(?![\d/])
    | (?P<fraction>\d+⁄\d+)
    | (?P<asian>(?:{DIGITS}\s?(?:{_POWER})+\s?)*{DIGITS}\s?(?:{_POWER})+(?:{DIGITS})?)
    | (?:(?P<factor>{DIGITS})\s?[×x*·]\s?)?10\^(?P<power>[-+]?\d+)
    | (?P<digits>{DIGITS})(?:[eE](?P<exponent>[-+]?\d+)\b)?""",
    re.VERBOSE,
)
_WORD = r"(?:[^\W\d_]|[\u0900-\u0e4e])++"  # the vowel signs of Indic scripts and Thai are no letters to `re`
WORD_AFTER, TWO_WORDS = re.compile(rf"(\s?)({_WORD})(?!\d)"), re.compile(rf"(\s?)({_WORD}\.? ?{_WORD})")
# In threes, or as in India: 1,23,456.
GROUPED = re.compile(r"\d+|[^\D0]\d{0,2}(?:_\d{3})+|[^\D0]\d?(?:_\d\d)+_\d{3}")


class Numeral(NamedTuple):
    """A number as it stands in its text."""

    match: re.Match[str]
    before: str  # the text since the last number
    after: str  # the text up to the next


def normalized(text: str) -> str:
    """With plain digits and signs. Unicode's own normalisation would make 106 of 10⁶, and 11⁄2 of 1½."""
    text = re.sub(rf"(?<=\d)({SUPERSCRIPT})", r"^\1", text)
    text = re.sub(rf"(?<![\d^⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹]){SUPERSCRIPT}", "", text)  # m², or a footnote
    text = re.sub(r"(?:(\d)\s?)?([¼-¾⅐-⅞])", _spelled_fraction, text)
    text = "".join(
        character for character in text if unicodedata.category(character) != "Cf"
    )  # such as direction marks
    return " ".join(unicodedata.normalize("NFKC", text).translate(SIGNS).split())


def _spelled_fraction(found: re.Match[str]) -> str:
    fraction = unicodedata.normalize("NFKC", found[2])
    return f"{found[1]} {fraction.replace('⁄', '/')}" if found[1] else fraction


def numerals(text: str) -> Iterator[Numeral]:
    found = list(NUMBER.finditer(text))
    ends, starts = (
        [0, *(match.end() for match in found)],
        [*(match.start() for match in found[1:]), len(text)],
    )
    for match, start, end in zip(found, ends, starts):
        yield Numeral(match, text[start : match.start()], text[match.end() : end])


def magnitude(numeral: Numeral, decimal: str, usual: str = ".") -> Fraction:
    """Without its sign and any word after it. `usual` is the decimal sign of 1.234 or 1,234, if any is."""
    found = numeral.match
    if fraction := found["part"] or found["fraction"]:
        above, below = map(int, re.split("[/⁄]", fraction))
        if not 0 < above < below:
            raise ValueError("it holds several numbers")
        return int(found["whole"] or 0) + Fraction(above, below)
    if found["asian"]:
        return _east_asian(found["asian"], decimal)
    exponent = int(found["power"] or found["exponent"] or 0)
    if abs(exponent) > MAX_EXPONENT:
        raise ValueError("its exponent is too large")
    return _digits(found["digits"] or found["factor"] or "1", decimal, usual) * Fraction(10) ** exponent


def _digits(text: str, decimal: str, usual: str) -> Fraction:
    point = decimal or _decimal_sign(text, usual)
    whole, _, part = text.partition(point) if point else (text, "", "")
    part = part.replace(" ", "")
    is_grouped = len(set(re.findall(r"\D", whole))) < 2 and GROUPED.fullmatch(
        re.sub(r"\D", "_", whole or "0")
    )
    if not is_grouped or not (part or "0").isdecimal():
        raise ValueError(
            f"it is no number with the decimal separator {decimal!r}"
            if decimal
            else "its digits are oddly grouped"
        )
    return Fraction(Decimal(re.sub(r"\D", "", whole) + f".{part}"))


def _decimal_sign(text: str, usual: str) -> str:
    """The last full stop or comma, unless it separates thousands."""
    last = re.search(r"([.,])([\d ]+)$", text)
    if not last or text.count(last[1]) > 1:
        return ""
    return last[1] if not could_be_thousands(text) or last[1] == usual else ""


def could_be_thousands(text: str) -> bool:
    return bool(re.fullmatch(r"[^\D0]\d{0,2}[.,]\d{3}", text))


def _east_asian(text: str, decimal: str) -> Fraction:
    """Each large unit multiplies all that stands before it and is smaller: 1億2千5百万 is 125,000,000."""
    terms: list[tuple[Fraction, int]] = []  # each with the power of its last unit
    for digits, unit in re.findall(rf"({DIGITS})|(\S)", text):
        if digits:
            terms.append((_digits(digits, decimal, "."), 0))
            continue
        total = Fraction()
        while terms and terms[-1][1] < POWERS[unit]:
            total += terms.pop()[0]
        if not total or (terms and terms[-1][1] == POWERS[unit]):
            raise ValueError("it holds several numbers")
        terms.append((total * 10 ** POWERS[unit], POWERS[unit]))
    if len(terms) > 1 and not terms[-1][1] and terms[-1][0] < 10 < 10 ** terms[-2][1]:
        raise ValueError("its last digit could stand for thousands or for ones")  # 1万5 is 15,000 in speech
    return sum((value for value, _ in terms), Fraction())


def scale(numeral: Numeral, is_money: bool) -> tuple[int, str]:
    """What the word after the number multiplies it by, and the text after that word."""
    if not is_money and re.fullmatch(r"[\d.,]+\s?兆", numeral.match[0]):
        raise ValueError("兆 could be mega or a trillion")
    if (before := numeral.before.split()[-1:]) and before[0].rstrip(".").casefold() in magnitudes()[1]:
        raise ValueError(f"{before[0]!r} before it could be a multiplier")
    word, rest, powers = _magnitude_after(numeral.after)
    is_spaced = numeral.after.startswith(" ")
    if word.lower() in UNCLEAR_SCALES:
        raise ValueError(f"{word!r} stands for different amounts in different languages")
    is_a_unit = is_spaced and word in UNITS and rest[:1] != "."
    if not powers or (is_a_unit and not is_money):
        return 1, numeral.after
    if word in LETTER_SCALES:
        has_decimals = bool(re.search(r"[.,]\d\d?$", numeral.match[0]))
        is_usual_letter = word in "KM" or (word == "B" and has_decimals)
        is_clear = is_money or word == "k" or (is_usual_letter and not is_spaced)
        powers = {LETTER_SCALES[word]} if is_clear else set()
    elif len(word.encode()) < 3 and word.lower() not in SCALES and not is_money:
        powers = set()
    if len(powers) != 1:
        raise ValueError(f"{word!r} could be a unit, or one of several multipliers")
    more, rest = scale(
        numeral._replace(before="", after=rest.removeprefix(".").removeprefix(" de")), is_money
    )
    return 10 ** min(powers) * more, rest


def _magnitude_after(text: str) -> tuple[str, str, set[int]]:
    """The word or two at its start, the rest, and the powers of ten that they may stand for."""
    for found in filter(None, (pattern.match(text) for pattern in (TWO_WORDS, WORD_AFTER))):
        word, rest = found[2], text[found.end() :]
        if power := SCALES.get(word.lower()) or LETTER_SCALES.get(word):
            return word, rest, {power}
        if powers := magnitudes()[0].get(word if len(word) < 3 else word.casefold()):
            return word, rest, powers
    return (other[2] if (other := WORD_AFTER.match(text)) else ""), text, set()


def sign(before: str, after: str) -> int:
    """A dash is a minus unless it joins a word to the number, or stands free after one."""
    if re.search(r"[△▲▽▼]\s?$", before):
        raise ValueError("the triangle before it could be a minus, or show a rise or a fall")
    if re.match(r"-\s?$", after):
        raise ValueError("the dash after it could be a minus or an open range")
    return -1 if re.search(r"(?:^|[:=(])\s?-\s?$|(?<![\w-])-$", before) else 1


def plain(value: Fraction) -> int | float:
    return int(value) if value.denominator == 1 else float(value)
