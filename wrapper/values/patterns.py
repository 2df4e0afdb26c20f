"""How a price, a date, a time and a number look inside a text.

These patterns only recognise a value. They are saved in wrappers, so none has a group of its own.
`convert` reads a text that is known to be such a value, and `spot` finds values and reads them.

>>> import re
>>> re.findall(DATE, "From 3rd May 2020, 2020年5月4日 or 5.5.20")
['3rd May 2020', '2020年5月4日', '5.5.20']
"""

NUMBER = r"\d+(?:[.,'’ \xa0]\d{3}(?!\d))*(?:[.,]\d+)?"
CURRENCY = (
    r"[A-Z]{0,2}\$|[£¥￥฿\u20a0-\u20bf]|\b(?:EUR|USD|GBP|CHF|AED|RM|Rp|Rs|kr|zł|Kč|Ft|lei|TL|руб|грн)\b\.?"
)
MONTH = r"[^\W\d_]{3,10}\.?"
YEAR_FIRST = r"\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?[日일]?"
YEAR_LAST = r"\d\d? ?[-/.] ?\d\d? ?[-/.] ?(?:\d\d){1,2}(?!\d)"
DAY_AND_MONTH_NAME = rf"\d\d?(?:\.|st|nd|rd|th)? (?:de )?{MONTH},? (?:de )?\d{{4}}"
MONTH_NAME_AND_DAY = rf"{MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
DATE = "|".join([YEAR_FIRST, YEAR_LAST, DAY_AND_MONTH_NAME, MONTH_NAME_AND_DAY])
WITHOUT_YEAR = r"(?<![\d.])\d\d\.\d\d\.(?!\d)"

IN_TEXT = {
    "price": rf"(?:{CURRENCY}) ?{NUMBER}|{NUMBER} ?(?:{CURRENCY}|万?[円元]|원)",
    "date": f"{DATE}|{WITHOUT_YEAR}",
    "time": r"(?<![\d:])\d\d?:\d\d(?::\d\d)?(?: ?[aApP][mM])?|(?<![\d.])\d\d?(?:\.\d\d)? Uhr",
    "year": r"(?<![\d.,/-])(?:19|20)\d\d(?![\d/-]|[.,]\d)",
    "number": NUMBER,
}
