"""A saved reply of an API. It is read as an empty page with one script, which holds the reply."""

import re
from typing import Any

from wrapper.errors import PageError
from wrapper.page.script_json import DECODER

# Some APIs put a line of nonsense first, so that a reply can't be run as a script.
GUARD = r"(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);)?"
START = rf'\s*{GUARD}\s*(?=\{{\s*["}}]|\[\s*[-\d"{{\[\]])'
JSON_START = re.compile(START)
MARKUP = re.compile(r"(?i)<(?:!doctype|html|body|div|p|table)\b")


def reply_data(text: str, name: str) -> Any:
    """None if the text is not JSON."""
    if not (start := JSON_START.match(text)):
        return None
    try:
        return DECODER.decode(text[start.end() :])
    except RecursionError:
        raise PageError(f"{name} is JSON that is nested too deeply to be read.") from None
    except ValueError as error:
        is_whole = "Extra data" in str(error)
        if MARKUP.search(text) and (is_whole or text[start.end()] == "[" and '"' not in text[:20]):
            return None  # a page that starts with stray output, or with text such as "[1]"
        remedy = "Save each reply in a file of its own." if is_whole else "Save it again."
        raise PageError(f"{name} is not valid JSON: {error}. {remedy}") from None
