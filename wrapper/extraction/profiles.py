"""Does a text look like the values that a field had?"""

import re
from math import exp, log

from wrapper.model.rules import Profile
from wrapper.page.split_values import CJK

SHARES = [re.compile(kind) for kind in (r"\d", r"[^\W\d_]", r"[A-Z]", f"[{CJK}]", r"[^\w\s]")]
SIGNS = [
    re.compile(sign)
    for sign in r"""\d ^\d \d$ [^\W\d_] [$€£¥￥円元] \d[.,]\d \d[-/年:]\d (?:19|20)\d\d % ^https?:|^/
    @ [:：]$ [.。!?]$""".split()
]
MAX_LOOKED_AT = 400


def features(text: str) -> list[float]:
    start = text[:MAX_LOOKED_AT]
    return [
        log(1 + len(text)) / 2,
        log(1 + text.count(" ")) / 2,
        *(len(kind.findall(start)) / max(1, len(start)) for kind in SHARES),
        *(float(bool(sign.search(start))) for sign in SIGNS),
    ]


def distances(text: str, centre: list[float]) -> list[float]:
    return [abs(feature - middle) for feature, middle in zip(features(text), centre)]


def plausibility(text: str, profile: Profile) -> float:
    """From 0 to 1."""
    odds = profile.bias + sum(w * d for w, d in zip(profile.weights, distances(text, profile.centre)))
    return 1 / (1 + exp(min(-odds, 50)))
