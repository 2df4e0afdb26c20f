"""The time of day that goes with a date, and its zone."""

import re
from datetime import UTC, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

HALF_DAY_WORDS = {"上午": "a", "早上": "a", "凌晨": "a", "午前": "a", "오전": "a", "AM": "a"} | dict.fromkeys(
    ("下午", "中午", "晚上", "午後", "오후", "PM"), "p"
)
TIME = re.compile(
    rf"""(?:(?<![a-z])(?P<word>(?-i:{"|".join(HALF_DAY_WORDS)}))\s?)?
    (?P<iso>(?<=\d)T)?(?<![\d:])(?P<hour>\d\d?)
    (?: (?::|h(?=\d\d)|\s?[時时点시]\s?|\.(?=\d\d\s?(?:[ap]\.?m\b|Uhr)))(?P<minute>\d\d?)(?!\d)[分분]?
        (?:(?::|(?<=[分분])\s?(?=\d+[秒초]))(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?[秒초]?)?
      | [時时点시] | (?=\s?[ap]\.?\s?m\b) )
    (?:\s?(?P<half>[ap])\.?\s?m\b\.?)?
    (?:\s?\(?(?P<zone>(?-i:[A-Z]{{1,5}}))(?![^\W\d])\)?)?
    (?:\s?(?P<sign>[-+])(?P<offset>\d\d?:\d\d|\d{{4}}|\d\d?)(?![\d:/.-]|\s?[ap]\.?m\b))?""",
    re.VERBOSE | re.IGNORECASE,
)
# These follow daylight saving time, so their offset depends on the date.
REGIONS = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}
SHARED_NAMES = {"CST", "IST", "AST"}  # CST is both China's time and Chicago's


def without_time(text: str) -> tuple[str, time | None]:
    """The rest of the text, and its time. A span such as 10:00-12:00 gives none."""
    found = list(TIME.finditer(text))
    rest = " ".join(TIME.sub(" ", text).split())
    if len(found) != 1:
        return rest, None
    [match] = found
    is_offset = match["sign"] == "+" or match["second"] or match["iso"] or match["zone"] in ("UTC", "GMT")
    if match["sign"] and not (
        is_offset or len(match["offset"]) == len("0500") and ":" not in match["offset"]
    ):
        return rest, None
    hour, half = int(match["hour"]), (match["half"] or HALF_DAY_WORDS.get(match["word"], "")).lower()
    if half and hour <= 12 and not (match["word"] == "中午" and hour == 11):
        hour %= 12
        if half == "p":
            hour += 12
    microsecond = int((match["fraction"] or "")[:6].ljust(6, "0"))
    return rest, time(hour, int(match["minute"] or 0), int(match["second"] or 0), microsecond, _zone(match))


def _zone(match: re.Match[str]) -> tzinfo | None:
    from dateparser.timezone_parser import pop_tz_offset_from_string

    if match["sign"]:
        digits = match["offset"].replace(":", "")
        hours, minutes = (digits, "0") if len(digits) < 3 else (digits[:-2], digits[-2:])
        return timezone(int(match["sign"] + "1") * timedelta(hours=int(hours), minutes=int(minutes)))
    name = match["zone"]
    if not name or name in SHARED_NAMES:
        return None
    if name in REGIONS:
        return ZoneInfo(REGIONS[name])
    known: tzinfo | None = UTC if name == "Z" else pop_tz_offset_from_string(f"0:00 {name}")[1]
    return known
