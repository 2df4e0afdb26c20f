"""Regular expressions that cut a value out of a longer text, each with what speaks against it."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from wrapper.page.labels import has_letter
from wrapper.page.spelling import CJK

TOKEN = re.compile(rf"\d+|[{CJK}]{{1,6}}|[^\W\d_{CJK}]+|\s+|.", re.S)
MAX_CONTEXT_TOKENS = 7
NUMBER = r"\d(?:[\d.,]*\d)?"
ANYTHING = ".+?"
CONTEXT_CHARS = 80  # on each side of the value; MAX_CONTEXT_TOKENS lie within these
# The costs of a pattern's parts. The lower the sum, the likelier it is to hold on other pages.
FREE_TEXT, SAME_TOKENS, ONE_WORD, SO_MANY_WORDS = 0.1, 0.2, 0.35, 0.5
NO_LEFT, NO_RIGHT, BOTH_SIDES = 0.25, 0.05, 0.1  # for a value that ends by itself, as a number does
OTHER_THAN_ONE_WORD, A_TOKEN, NUMBER_AT_WORD = 0.15, 0.01, -0.05
LAST_SIGN, COUNTED_SIGN, OPTIONAL_WORDS, LAST_WORD, ONE_CHARACTER = 0.1, 0.12, 0.2, 0.5, 0.3

Part = tuple[str, float]  # of a pattern, with its cost


def patterns_for(text: str, start: int, end: int, others: Sequence[str] = ()) -> Iterator[Part]:
    """Yield patterns and their costs. A word is context only if one of the `others` texts has it too.

    >>> pattern, _ = min(patterns_for("Posted 4 May by Ann", 7, 12), key=lambda found: found[1])
    >>> re.search(pattern, "Posted 21 June 2020 by Bo")[1]
    '21 June 2020'
    """
    lefts = _left_contexts(TOKEN.findall(text[:start][-CONTEXT_CHARS:])[::-1], others)
    rights = _right_contexts(TOKEN.findall(text[end:][:CONTEXT_CHARS]), others)
    for (left, left_cost), (right, right_cost) in product(lefts, rights):
        yield f"{_from_one_start(left)}({ANYTHING}){right}", FREE_TEXT + left_cost + right_cost
    for body, cost in _bodies(text[start:end]):
        for (left, left_cost), (right, right_cost) in product(
            [*lefts, ("", NO_LEFT)], [*rights, ("", NO_RIGHT)]
        ):
            surplus = BOTH_SIDES if left and right else 0
            opening = left or r"(?<![\w.,])"
            yield f"{opening}({body}){right}", cost + left_cost + right_cost + surplus


def _from_one_start(left: str) -> str:
    """A free value is tried from one start only, so that a long text costs no more than its length."""
    if left == "^":
        return left
    if left.startswith("^"):
        return f"^(?>{left[1:]})"
    return f"^(?>.*?{left})"


def _bodies(value: str) -> Iterator[Part]:
    """Yield the patterns of a value that ends by itself."""
    tokens = TOKEN.findall(value)
    is_a_number = bool(re.fullmatch(NUMBER, value))
    if is_a_number:
        yield NUMBER, 0.0
    elif any(map(str.isdigit, tokens)) and len(tokens) <= 2 * MAX_CONTEXT_TOKENS:
        kinds = [
            r"[^\W\d]+" if has_letter(token) and token.isascii() else _literal(token) for token in tokens
        ]
        yield re.sub(r"\\d\+(?:(?:\\\.|,)\\d\+)+", lambda _: NUMBER, "".join(kinds)), SAME_TOKENS
    words = value.count(" ") + 1
    if words == 1 and not is_a_number:
        yield r"\S+", ONE_WORD
    elif words <= MAX_CONTEXT_TOKENS:
        yield " ".join([r"\S+"] * words), SO_MANY_WORDS


def _reaches(tokens: list[str], others: Sequence[str]) -> Iterator[tuple[list[str], float]]:
    """Yield ever more tokens from the value outwards, with their cost. The best reaches to the first word."""
    words = 0
    for count, token in enumerate(tokens[:MAX_CONTEXT_TOKENS], 1):
        if has_letter(token):
            words += 1
            if others and not any(token in other for other in others):
                return
        if token.isspace():
            continue
        cost = OTHER_THAN_ONE_WORD * abs(words - 1) + A_TOKEN * count
        if token.isdigit() and words == 1:
            cost += NUMBER_AT_WORD
        yield tokens[:count], cost


def _left_contexts(tokens: list[str], others: Sequence[str]) -> list[Part]:
    """`tokens` stand before the value, the nearest first."""
    if not "".join(tokens).strip():
        return [("^", 0.0)]
    contexts = []
    for near, cost in _reaches(tokens, others):
        pattern = _before_a_value(near[::-1])
        contexts.append((pattern, cost))
        if any(map(has_letter, near)):
            contexts.append((f"^(?:.*?{pattern})?", cost + OPTIONAL_WORDS))
            continue
        # A sign alone may stand in the text twice.
        contexts.append((f"^.*{pattern}", cost + LAST_SIGN))
        if earlier := tokens[len(near) :].count(near[-1]):
            # Atomic, or a text that doesn't match is tried with every choice of so many signs.
            contexts.append((f"^(?>.*?{re.escape(near[-1])}){{{earlier}}}.*?{pattern}", cost + COUNTED_SIGN))
    if tokens[0].isspace():
        contexts.append((r"^.* ", LAST_WORD))
    return contexts or _nearest_character(tokens[0][-1])


def _right_contexts(tokens: list[str], others: Sequence[str]) -> list[Part]:
    if not "".join(tokens).strip():
        return [("$", 0.0)]
    contexts = []
    for near, cost in _reaches(tokens, others):
        pattern = _after_a_value(near)
        if any(map(has_letter, near)):
            contexts += [(pattern, cost), (f"(?:{pattern}|$)", cost + OPTIONAL_WORDS)]
        else:  # a sign alone may end the text on another page, or stand in it twice
            contexts += [
                (f"(?:{pattern}|$)", cost),
                (f"{pattern}[^{re.escape(near[-1][0])}]*$", cost + LAST_SIGN),
            ]
    return contexts or _nearest_character(tokens[0][0])


def _nearest_character(character: str) -> list[Part]:
    """A run of CJK may be half label and half data, but its nearest character still serves."""
    return [(character, ONE_CHARACTER)] if re.match(f"[{CJK}]", character) else []


def _before_a_value(tokens: list[str]) -> str:
    parts = list(map(_literal, tokens))
    if not tokens[-1].isspace():
        parts.append(r"\s*")
    elif tokens[-2][0].isalnum() and not _is_small_word(tokens[-2]):
        parts[-1] = r"\s*"
    if _is_small_word(tokens[0]):
        parts.insert(0, r"\b")
    return "".join(parts)


def _after_a_value(tokens: list[str]) -> str:
    parts = list(map(_literal, tokens))
    if not tokens[0].isspace():
        parts.insert(0, r"\s*")
    elif tokens[1][0].isalnum():
        parts[0] = r"\s*\b" if tokens[1].isascii() else r"\s*"
    last = tokens[-1]
    if last.isascii() and last.isalpha() and len(last) < 5:  # a short word may start a longer one
        parts.append(r"\b")
    return "".join(parts)


def _is_small_word(token: str) -> bool:
    """A word in lower case may also be the end of a longer one."""
    return token.isascii() and token.islower()


def _literal(token: str) -> str:
    if token.isdigit():
        return r"\d+"
    if token.isspace():
        return " "
    return re.escape(token).replace("\\-", "-")
