"""Page text that stays text in a terminal."""

import re

# Control characters start escape sequences; direction overrides reorder what is shown around them.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, keep: str = "") -> str:
    return _ACTIVE.sub(lambda found: found[0] if found[0] in keep else "\ufffd", text)
