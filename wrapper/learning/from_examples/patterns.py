"""Regular expressions that cut a value out of a longer text, each with what speaks against it."""

import re
from collections.abc import Iterator, Sequence

from wrapper.page.labels import has_letter
from wrapper.page.spelling import CJK

TOKEN = re.compile(rf"\d+|[{CJK}]{{1,6}}|[^\W\d_{CJK}]+|\s+|.", re.S)
MAX_CONTEXT_TOKENS = 7
NUMBER = r"\d(?:[\d.,]*\d)?"
ANYTHING = ".+?"


def patterns_for(text: str, start: int, end: int, others: Sequence[str] = ()) -> Iterator[tuple[str, float]]:
    """A word serves as context only if the same place has it on one of the `others` pages.

    >>> pattern, _ = min(patterns_for("Posted 4 May by Ann", 7, 12), key=lambda each: each[1])
    >>> re.search(pattern, "Posted 21 June 2020 by Bo")[1]
    '21 June 2020'
    """
    before, value, after = TOKEN.findall(text[:start][-80:]), text[start:end], TOKEN.findall(text[end:][:80])
    lefts, rights = _contexts(before[::-1], others, left=True), _contexts(after, others, left=False)
    for body, cost in _bodies(value):
        is_free = body == ANYTHING
        for left, left_cost in lefts + [("", 0.25)] * (not is_free):
            for right, right_cost in rights + [("", 0.05)] * (not is_free):
                # A number ends by itself; words beside it only have to pick it out.
                surplus = 0.1 * bool(right and left and not is_free)
                yield f"{_opening(left, is_free)}({body}){right}", cost + left_cost + right_cost + surplus


def _opening(left: str, is_free: bool) -> str:
    """A free value is tried from one start only, so that a long text costs no more than its length."""
    if not is_free:
        return left or r"(?<![\w.,])"
    return left if left == "^" else f"^(?>{left[1:]})" if left[0] == "^" else f"^(?>.*?{left})"


def _bodies(value: str) -> Iterator[tuple[str, float]]:
    yield ANYTHING, 0.1
    tokens = TOKEN.findall(value)
    if re.fullmatch(NUMBER, value):
        yield NUMBER, 0.0
    elif any(map(str.isdigit, tokens)) and len(tokens) <= 2 * MAX_CONTEXT_TOKENS:
        kinds = [
            r"[^\W\d]+" if has_letter(token) and token.isascii() else _literal(token) for token in tokens
        ]
        yield re.sub(r"\\d\+(?:(?:\\\.|,)\\d\+)+", lambda _: NUMBER, "".join(kinds)), 0.2
    if " " not in value and not re.fullmatch(NUMBER, value):
        yield r"\S+", 0.35
    elif value.count(" ") < MAX_CONTEXT_TOKENS:
        yield " ".join([r"\S+"] * (value.count(" ") + 1)), 0.5


def _contexts(tokens: list[str], others: Sequence[str], left: bool) -> list[tuple[str, float]]:
    """From the value outwards. The best reaches to the first word; one more token settles a doubt."""
    if not "".join(tokens).strip():
        return [("^" if left else "$", 0.0)]
    contexts: list[tuple[str, float]] = []
    words = 0
    for count, token in enumerate(tokens[:MAX_CONTEXT_TOKENS], 1):
        words += bool(has_letter(token))
        if has_letter(token) and others and not any(token in other for other in others):
            break
        if token.isspace():
            continue
        near = tokens[:count]
        pattern = _joined(near[::-1] if left else near, left)
        cost = 0.15 * abs(words - 1) + 0.01 * count - 0.05 * (token.isdigit() and words == 1)
        if words == 0:  # a sign alone may end the text on another page, or stand in it twice
            contexts.append((pattern if left else f"(?:{pattern}|$)", cost))
            contexts.append((f"^.*{pattern}" if left else f"{pattern}[^{re.escape(token[0])}]*$", cost + 0.1))
            if left and (earlier := tokens[count:].count(token)):
                # Atomic, or a text that doesn't match is tried with every choice of so many signs.
                contexts.append((f"^(?>.*?{re.escape(token)}){{{earlier}}}.*?{pattern}", cost + 0.12))
        else:
            contexts.append((pattern, cost))
            contexts.append((f"^(?:.*?{pattern})?" if left else f"(?:{pattern}|$)", cost + 0.2))
    if left and tokens[0].isspace():
        contexts.append((r"^.* ", 0.5))
    # CJK has no spaces, so a neighbouring run may be half label and half data; its nearest sign still serves.
    if not contexts and re.match(f"[{CJK}]", tokens[0]):
        contexts.append((tokens[0][-1 if left else 0], 0.3))
    return contexts


def _joined(tokens: list[str], left: bool) -> str:
    parts = [_literal(token) for token in tokens]
    near = -1 if left else 0
    if tokens[near].isspace():
        touches_word = tokens[-2 if left else 1][0].isalnum()
        parts[near] = r"\s*" if touches_word else " "
        if touches_word and not left and tokens[1].isascii():
            parts[near] += r"\b"
    else:
        parts.insert(len(parts) if left else 0, r"\s*")
    if left and tokens[0].isascii() and tokens[0].islower():
        parts.insert(0, r"\b")
    if left and tokens[-1].isspace() and tokens[-2].isascii() and tokens[-2].islower():
        parts[-1] = " "
    if not left and tokens[-1].isascii() and tokens[-1].isalpha() and len(tokens[-1]) < 5:
        parts.append(r"\b")
    return "".join(parts)


def _literal(token: str) -> str:
    return r"\d+" if token.isdigit() else " " if token.isspace() else re.escape(token).replace("\\-", "-")
