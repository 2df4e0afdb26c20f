"""Text as a value of one of the types in docs/types.md: the right value, or none."""

from functools import lru_cache
from typing import Any

from wrapper.values.amounts import read_number, read_price
from wrapper.values.dates import read_date
from wrapper.values.durations import read_duration
from wrapper.values.form import ValueType
from wrapper.values.numbers import normalized

MAX_TYPED_CHARS = 200  # a longer text is prose, whatever numbers it holds
BOOLEANS = dict.fromkeys(
    "true,yes,y,1,on,✓,✔,☑,✅,ja,oui,sí,si,sì,sim,tak,ano,evet,да,是,有,はい,あり,예,네,있음,"
    "available,in stock,instock".split(","),
    True,
) | dict.fromkeys(
    "false,no,n,0,off,✗,✘,✕,✖,❌,nein,non,não,nee,nej,nie,ne,hayır,нет,否,无,無,いいえ,なし,아니요,아니오,없음,"
    "unavailable,not available,out of stock,outofstock,not in stock,sold out,soldout".split(","),
    False,
)


def convert(text: str, kind: ValueType, decimal: str = "") -> Any:
    """Raises ValueError, with the reason, if the text is not one such value.

    `decimal` is the site's decimal separator, or "" to go by each number's own form.
    """
    if kind == "text":
        return text
    if len(text) > MAX_TYPED_CHARS:
        raise ValueError("it is too long")
    text = normalized(text)
    if kind == "boolean":
        return _boolean(text)
    if kind.startswith("date"):
        return _date(text, kind.partition("-")[2])
    return {"number": read_number, "price": read_price, "duration": read_duration}[kind](text, decimal)


_date = lru_cache(maxsize=4096)(read_date)  # the rows of a list share few dates


def _boolean(text: str) -> bool:
    word = text.lower().strip(".! \ufe0f")
    word = word.rpartition("schema.org/")[2]
    if word not in BOOLEANS:
        raise ValueError("it is no word for yes or no")
    return BOOLEANS[word]
