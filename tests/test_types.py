"""A type gives the right value or none."""

import random

import pytest
from pages import book

from wrapper.values.convert import convert

NUMBERS = {
    "1,204 reviews": 1204, "1 204": 1204, "-3.142": -3.142, "８，４": 8.4, "0,500 kg": 0.5, "Rs.500": 500,
    "No.5": 5, ".5": 0.5, "–5": -5, "− 5 °C": -5, "Change: -2.5%": -2.5, "COVID-19": 19, "Rating - 5": 5,
    "10⁶": 10**6, "1.5×10⁻³": 0.0015, "2.5e3": 2500, "120 m²": 120, "5 m": 5, "1½ cups": 1.5, "1 1/2": 1.5,
    "¾": 0.75, "3.5万": 35000, "1億2000万": 120_000_000, "3千万": 30_000_000, "10万+": 100_000, "5千克": 5,
    "1.2k": 1200, "1.2M views": 1_200_000, "3 million": 3_000_000, "1,5 Mio.": 1_500_000, "2 lakh": 200_000,
    "1,23,456": 123456, "1.234.567": 1234567, "1.234,5": 1234.5, "1’234.50": 1234.5, "1234,567": 1234.567,
    "1 234,567": 1234.567, "١٢٣٫٥": 123.5, "(1,204)": 1204, "007": 7, "5 km": 5, "$5m": 5_000_000, "-$5": -5,
    "123456789012345678901234567890123": 123456789012345678901234567890123, "4.1k": 4100, "\u200e-5": -5,
}  # fmt: skip
PRICES = {
    "$0.125": (0.125, "$"), "3만원": (30000, "원"), "3만 5천원": (35000, "원"), "£1.2m": (1_200_000, "£"),
    "2兆": (2 * 10**12, None), "2兆円": (2 * 10**12, "円"), "CHF 1’234.50": (1234.5, "CHF"),
    "USD -5.00": (-5, "USD"), "-$5": (-5, "$"), "$-5": (-5, "$"), "–5,00 €": (-5, "€"), "Price - $5": (5, "$"),
    "1.299,50 €": (1299.5, "€"), "1.299 €": (1299, "€"), "$1,299": (1299, "$"), "£1.459": (1.459, "£"),
    "Rs.500": (500, "Rs"), "₹1,23,456.00": (123456, "₹"), "35€99": (35.99, "€"), "$19⁹⁹": (19.99, "$"),
    "€ 5,-": (5, "€"), "Fr. 5.–": (5, "Fr."), "$.75": (0.75, "$"), "1 299 руб.": (1299, "руб."),
    "$12.99 (20% off)": (12.99, "$"), "$5 per 100 g": (5, "$"), "£1.20/100ml": (1.2, "£"), "$5 $5": (5, "$"),
    "From $10": (10, "$"), "NZD $123": (123, "NZD"), "US $5": (5, "$"), "R$ 1.299": (1299, "R$"),
    "12.50": (12.5, None), "Price: 1200": (1200, None), "Free": (0, None), "45k€": (45000, "€"),
    "$2.5 billion": (2_500_000_000, "$"), "39.00元": (39, "元"), "价格：¥39": (39, "¥"), "10 kr": (10, "kr"),
    "12 euros": (12, "euro"), "USD5": (5, "USD"), "Amateur 5": (5, None), "1,200円(税込)": (1200, "円"),
}  # fmt: skip
DATES = {
    "2025年4月8日": "2025-04-08", "2019-10-18(中国大陆)": "2019-10-18", "2020. 5. 3.": "2020-05-03",
    "2020년 5월 3일 오후 3:04": "2020-05-03T15:04:00", "2020年5月3日 15時04分": "2020-05-03T15:04:00",
    "4 May 2026 09:50": "2026-05-04T09:50:00", "25/04/2020": "2020-04-25", "04/25/20": "2020-04-25",
    "Posted on 2020-05-03 3:04 PM": "2020-05-03T15:04:00", "May 3, 2020 at 12:30 a.m.": "2020-05-03T00:30:00",
    "Published 2020-05-03T10:00:00+09:00": "2020-05-03T10:00:00+09:00", "20200503": "2020-05-03",
    "2020-05-03T10:00:00.250Z": "2020-05-03T10:00:00.250000+00:00", "3 May 2020, 5pm": "2020-05-03T17:00:00",
    "Sun, 03 May 2020 10:00:00 -0500": "2020-05-03T10:00:00-05:00", "3 May 20": "2020-05-03",
    "Sun May 03 10:00:00 UTC 2020": "2020-05-03T10:00:00+00:00", "03-May-20": "2020-05-03",
    "May 3, 2020 10:00 AM EDT": "2020-05-03T10:00:00-04:00", "May 3, 2020 10:00 ET": "2020-05-03T10:00:00-04:00",
    "2020-05-03 10:00 CST": "2020-05-03T10:00:00", "2020-05-03 10:00 GMT+8": "2020-05-03T10:00:00+08:00",
    "3 May 2020 10:00-12:00": "2020-05-03", "By Ann on May 3rd, 2020 | 12 comments": "2020-05-03",
    "3. März 2020, 10.30 Uhr": "2020-03-03T10:30:00", "le 1er février 2020 à 15h04": "2020-02-01T15:04:00",
    "3 de mayo de 2020": "2020-05-03", "3 мая 2020 г.": "2020-05-03", "3 tháng 5 năm 2020": "2020-05-03",
    "May 2020": "2020-05", "2020年5月": "2020-05", "05/2020": "2020-05", "2020-05": "2020-05",
    "Updated septembre 2020": "2020-09", "5.5.2020": "2020-05-05", "2020-05-03 00:00": "2020-05-03T00:00:00",
    "10:00 - 3 May 2020": "2020-05-03T10:00:00", "10:00 2020-05-03": "2020-05-03T10:00:00",
}  # fmt: skip
DURATIONS = {
    "1 hr 30 mins": "PT1H30M", "90 min": "PT1H30M", "1h30": "PT1H30M", "1h 30m": "PT1H30M", "PT90M": "PT1H30M",
    "1.5 hours": "PT1H30M", "1½ hours": "PT1H30M", "1:30:00": "PT1H30M", "1:30 h": "PT1H30M",
    "3:45 min": "PT3M45S", "Total time: 1 hour and 5 minutes": "PT1H5M", "1 Std. 5 Min.": "PT1H5M",
    "88分钟(中国大陆)": "PT1H28M", "1時間30分": "PT1H30M", "2시간 5분": "PT2H5M", "1 ч 5 мин": "PT1H5M",
    "2 weeks": "P14D", "1 day, 2 hours": "P1DT2H", "1 year 6 months": "P1Y6M", "0 min": "PT0S",
    "P0DT0H20M": "PT20M", "a 30-minute meal": "PT30M", "36 hours": "PT36H",
    "1 hour hr 5 minutes mins": "PT1H5M", "9.58 s": "PT9.58S",
}  # fmt: skip
BOOLEANS = {
    "Yes": True,
    "✔️": True,
    "In stock": True,
    "NO": False,
    "0": False,
    "なし": False,
    "Sold out!": False,
}
RIGHT = {
    "number": NUMBERS,
    "price": {text: {"amount": amount, "currency": sign} for text, (amount, sign) in PRICES.items()},
    "date": DATES,
    "date-dmy": {"03/04/2020": "2020-04-03", "03 04 2020": "2020-04-03", "25.04.20": "2020-04-25"},
    "date-mdy": {"03/04/2020": "2020-03-04", "2020-04-03": "2020-04-03", "3 April 2020": "2020-04-03"},
    "duration": DURATIONS,
    "boolean": BOOLEANS,
}
REFUSED = {
    "number": "3 to 5|4/5|1.2.3|12,34,5|1.2m|512B|5 mil|1万5|5²|5-|100兆|1e999|3:45|none|3万-5万|3万 5万",
    "price": "Ask us|$10 - $20|$10-20|10-20 €|$10 to 20 each|2 for $5|Was $30 now $20|Was $30 now 20|$19 99"
    "|$3.459|($5.00)|50% off|Free shipping|Only 3 left|£5 + £2 postage|5元5角|10 - 20",
    "date": "03/04/2020|03 04 2020|25/04/20|3 days ago|yesterday|2020|May 3|3-5 May 2020|May 3-5, 2020|2010-11"
    "|3 & 4 May 2020|3, 4 May 2020|30 April - 2 May 2020|April 30 - May 2, 2020|May - June 2020|Set 2020"
    "|2020-05-03 to 2020-05-09|2020年5月3日-5日|30 February 2020|2020-13-05|2020-05-03 25:00|109年5月3日"
    "|3 May 2563|Monday 2020|10:30|3 to 5 May 2020",
    "date-dmy": "04/13/2020",
    "date-mdy": "13/04/2020",
    "duration": "1:30|45|10-15 min|10 min - 15 min|Prep 10 min Cook 20 min|3 days ago|1 hour and a half"
    "|overnight|200 g|2020年5月3日|1時間半|10時30分|10:30:00 am|1 hour or 45 minutes",
    "boolean": "maybe|Not yet|Yes and no|-|",
}


@pytest.mark.parametrize(("kind", "text"), [(kind, text) for kind in RIGHT for text in RIGHT[kind]])
def test_the_right_value(kind, text):
    assert repr(convert(text, kind)) == repr(RIGHT[kind][text])


@pytest.mark.parametrize(("kind", "text"), [(kind, t) for kind in REFUSED for t in REFUSED[kind].split("|")])
def test_what_could_mean_two_things_is_refused(kind, text):
    with pytest.raises(ValueError, match="^(it|its|there|day|the|'|兆)"):
        convert(text, kind)


@pytest.mark.parametrize(
    ("text", "decimal", "value"),
    [
        ("1.204", ",", 1204),
        ("1,204", ",", 1.204),
        ("$3.459", ".", 3.459),
        ("$3.459", ",", 3459),
        ("1.5", ",", None),
    ],
)
def test_a_stated_decimal_separator(text, decimal, value):
    if value is None:
        with pytest.raises(ValueError, match="decimal separator"):
            convert(text, "number", decimal)
    else:
        assert convert(text, "number", decimal) == convert(text, "price", decimal)["amount"] == value


def test_a_wrapper_keeps_its_decimal_separator(site, run):
    (site / "odd.html").write_text(book(3).replace("£15.00", "£1.500"), "utf-8")
    run("edit", "books.json", "--type", "price=price", "--decimal", ",")
    assert '"amount":1500' in run("apply", "books.json", "odd.html").stdout
    assert "no decimal separator" in run("edit", "books.json", "--decimal", "x", code=2).stderr


def test_an_amount_in_any_notation_is_read_back():
    draw = random.Random(1)
    for _ in range(500):
        cents, (group, point) = (
            draw.randrange(-(10**11), 10**11) // 10 ** draw.randrange(9),
            draw.choice([",.", ".,", " ,", "’.", "\u202f,"]),
        )
        digits = f"{cents / 100:,.2f}".translate({44: group, 46: point, 45: draw.choice("-−–")})
        text = draw.choice(["{} €", "EUR {}", "Now {}\xa0€ each"]).format(digits)
        assert convert(text, "price")["amount"] == convert(text, "number") == cents / 100, text


def test_no_text_raises_anything_else():
    draw = random.Random(2)
    parts = [
        *"0123456789.,-:/ T$€万億k½⁶^e'()+h年月%",
        "May",
        "2020",
        "00",
        "10",
        " pm",
        "min",
        "Z",
        "٣",
        "①",
    ]
    for _ in range(1500):
        text = "".join(draw.choices(parts, k=draw.randrange(1, 9)))
        for kind in ("number", "price", "duration"):
            try:
                assert convert(text, kind) is not None
            except ValueError as reason:
                assert str(reason).startswith(("it", "the", "'", "兆")), text


@pytest.mark.parametrize(
    ("kind", "text", "wanted"),
    [
        ("number", "12 लाख", 1_200_000),
        ("number", "12 tis.", 12_000),
        ("number", "12 אלף", 12_000),
        ("number", "12 tn", None),
        ("number", "elfu 12", None),
        ("number", "△1,234", None),
        ("number", "1.5 L", 1.5),
        ("price", "₹1.2L", {"amount": 120_000, "currency": "₹"}),
        ("price", "1,4 Md €", {"amount": 1_400_000_000, "currency": "€"}),
        ("price", "12.500 TND", {"amount": 12.5, "currency": "TND"}),
        ("price", "12,500 TND", None),
        ("price", "1 299,- Kč", {"amount": 1299, "currency": "Kč"}),
        ("date", "2020年5月3日 PM 3:04", "2020-05-03T15:04:00"),
        ("date", "3. listopada 2020.", "2020-10-03"),
        ("date", "3 listopada 2020", "2020-11-03"),
        ("date", "3 มี.ค. 2020", "2020-03-03"),
        ("date", "H28.10.15", None),
        ("date", "1403/02/14", None),
        ("duration", "5 lat", "P5Y"),
        ("duration", "3y 6m", "P3Y6M"),
        ("duration", "5 m.", None),
    ],
)
def test_the_words_of_other_languages_give_the_right_value_or_none(kind, text, wanted):
    if wanted is None:
        with pytest.raises(ValueError):
            convert(text, kind)
    else:
        assert convert(text, kind) == wanted
