"""How fit a table is to hand over: its good columns, over the wanted ones and the junk.

A wanted column is good if a column of the output has its values, and half good if that one is badly named.
Any other column of the output is junk, unless it tells of the subject, says something new and has a fair name.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from lessons import as_number
from metrics import ADDRESS, Canon, Tally, canon_for, compare_text, squash, total

Values = list[list[str]]  # on each page, or in each row

RIGHT = 0.8  # the F1 from which on a column has the wanted values, since labels have some noise
PARTLY_RIGHT = 0.3  # a column with this much is a wrong try at a wanted one, and is not counted as junk too
RARE = 0.1  # a column that is filled no more often is not asked for
LONG_CHARS = 80  # a longer text may differ a little at its ends
MAX_LOOSE_COMPARISONS = 4  # in a cell; longer lists of texts are compared exactly
MIN_REPEATED_CHARS = 9  # a shorter value stands inside another by chance
NUMBERED = re.compile(r"_\d$|^(?:other|further)_|_after_")
VAGUE_WORDS = set("data field info item items number numbers text texts value values".split())
MARKUP_WORDS = set("class col container css div inner js span style styles wrap wrapper".split())
PICTURE_WORDS = set("cover image images logo photo photos picture poster thumbnail".split())


@dataclass(eq=False)
class OutputColumn:
    name: str
    values: Values
    has_label: bool = False  # the page shows its name as a label or a header

    @property
    def is_poorly_named(self) -> bool:
        if self.has_label:
            return False
        words = words_in(self.name)
        return bool(NUMBERED.search(self.name) or words <= VAGUE_WORDS or words & MARKUP_WORDS)

    def answers_to(self, fair_words: list[str]) -> bool:
        if self.has_label:
            return True
        if self.is_poorly_named:
            return False
        singulars = {word.removesuffix("s") for word in words_in(self.name)}
        if any(word.removesuffix("s") in singulars for word in fair_words):
            return True
        return any(word in self.name.lower() for word in fair_words if not word.isascii())

    def fit_for(self, name: str, wanted: Values) -> float:
        """A page has its main picture in several sizes, so any well-named one that varies is right."""
        fit = agreement(self.values, wanted)
        addresses = {value for values in self.values for value in values}
        are_pictures = words_in(name) & PICTURE_WORDS and words_in(self.name) & PICTURE_WORDS
        if are_pictures and len(addresses) > 1 and all(map(ADDRESS.match, addresses)):
            return max(fit, RIGHT)
        return fit

    def repeats(self, other: "OutputColumn") -> bool:
        cells = [(squash(mine), squash(theirs)) for mine, theirs in zip(self.values, other.values) if mine]
        same = [text for text, other_text in cells if _says_again(text, other_text)]
        return len(same) >= RIGHT * len(cells)


def _says_again(text: str, other: str) -> bool:
    if text == other:
        return True
    return len(other) >= MIN_REPEATED_CHARS and other in text and len(text) < 3 * len(other)


def words_in(name: str) -> set[str]:
    return set(re.findall(r"[^\W_\d]+", name.lower()))


def path_letters(address: str) -> str:
    without_host = re.sub(r"^(?:https?:)?//[^/]+", "", address)
    return squash(unquote(re.split("[?#]", without_host)[0]))


def is_rare(values: Values) -> bool:
    return len(list(filter(None, values))) <= RARE * len(values)


def _is_the_value(given: str, wanted: str, canon: Canon) -> bool:
    if canon(given) == canon(wanted):
        return True
    if ADDRESS.match(wanted):
        return bool(ADDRESS.match(given)) and path_letters(given).endswith(path_letters(wanted))
    if max(len(given), len(wanted)) > LONG_CHARS:
        return compare_text(given, wanted).f1 >= RIGHT
    return as_number(given) == as_number(wanted)


def _compare_cell(given: list[str], wanted: list[str], canon: Canon) -> Tally:
    """How a value is split is not judged here."""
    if given and wanted and _is_the_value(" ".join(given), " ".join(wanted), canon):
        return Tally(len(wanted), len(wanted), len(wanted))
    spellings = set(map(canon, given))
    found = [value for value in wanted if canon(value) in spellings]
    if len(given) * len(wanted) <= MAX_LOOSE_COMPARISONS or ADDRESS.match(wanted[0]):
        found = [value for value in wanted if any(_is_the_value(text, value, canon) for text in given)]
    return Tally(min(len(found), len(given)), len(given), len(wanted))


def agreement(given: Values, wanted: Values) -> float:
    canon = canon_for(value for values in wanted for value in values)
    return total(_compare_cell(mine, theirs, canon) for mine, theirs in zip(given, wanted)).f1


def fitness(
    wanted: dict[str, Values],
    fair_names: dict[str, list[str]],
    output: list[OutputColumn],
    tells_of_subject: Callable[[OutputColumn], bool],
    note: Callable[[str], None],
) -> float:
    output = [column for column in output if any(column.values)]
    for values in filter(is_rare, wanted.values()):
        output = [column for column in output if agreement(column.values, values) < RIGHT]
    wanted = {name: values for name, values in wanted.items() if not is_rare(values)}

    good = 0.0
    useful: list[OutputColumn] = []
    for name, values in wanted.items():
        fair_words = [*fair_names.get(name, []), *words_in(name)]
        fits = {column: column.fit_for(name, values) for column in output}
        ranks = {
            column: (min(fit, RIGHT), column.answers_to(fair_words), fit) for column, fit in fits.items()
        }
        best = max(ranks, key=ranks.get, default=None)
        if best is None or fits[best] < PARTLY_RIGHT:
            note(f"missing: {name}")
            continue
        useful.append(best)
        if fits[best] < RIGHT:
            note(f"wrong: {name}")
        elif best.answers_to(fair_words):
            good += 1
        else:
            good += 0.5
            note(f"misnamed: {name} as {best.name}")

    junk = 0
    for column in [column for column in output if column not in useful]:
        says_nothing_new = any(map(column.repeats, useful)) or is_rare(column.values)
        if says_nothing_new or column.is_poorly_named or not tells_of_subject(column):
            junk += 1
            note(f"junk: {column.name}")
        else:
            useful.append(column)
    return good / (len(wanted) + junk) if wanted else 0.0
