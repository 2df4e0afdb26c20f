"""What holds whatever the models say: a whole that keeps more gets the likelihood of its likeliest rival."""

import re
from collections.abc import Callable, Sequence
from itertools import combinations
from math import nextafter

from wrapper.judges.verdict import IN_SUBJECT, SURELY_WANTED, WANTED, WANTED_CELL, WANTED_FACT, Verdict
from wrapper.page.items import Item
from wrapper.slots.overlap import MAX_FACT_CHARS
from wrapper.slots.slot import Slot, SlotTable
from wrapper.values.patterns import CURRENCY

LIKELY_WANTED = 0.5
NEARLY = 0.75  # of a line's likelihood; the model splits its belief between a line and its parts
SAME_TEXT = 0.75  # of the longer of two blocks, for both to be the main text
FEW_FACTS = 2  # a page with so many labelled values describes a thing, and its prose is one of its columns
SOME_PARAGRAPHS = 0.25  # of the texts of a list, for its rows to be the sections of an article
SECTION_STYLES = 3  # a section has a heading and paragraphs, where a post also has an author and a date
SOME_LINKS = 0.1  # of the texts of a list; a teaser has more, since its title is one

IsRival = Callable[[Verdict], bool]


def prefer_wholes(table: SlotTable, verdicts: Sequence[Verdict]) -> None:
    for verdict in filter(_is_a_data_table, verdicts):
        verdict.likelihood = max(verdict.likelihood, WANTED)
    likely = [verdict for verdict in verdicts if verdict.likelihood >= WANTED_CELL]
    _prefer_facts(likely)
    raised = {}
    for verdict in verdicts:
        verdict.is_content = _is_content(verdict, likely)
        if is_rival := _rivalry(table, verdict):
            rivals = [other.likelihood for other in likely if other is not verdict and is_rival(other)]
            raised[verdict] = [*rivals, WANTED] if verdict.is_content else rivals
    for verdict, rivals in raised.items():
        if rivals and max(rivals) >= verdict.likelihood:
            # Of two wholes with one rival, the likelier one stays ahead.
            verdict.likelihood = nextafter(max(rivals), 2) + verdict.likelihood / 1000


def _prefer_facts(likely: Sequence[Verdict]) -> None:
    """A line gives way to two of its parts that are nearly as likely, such as a date and an author."""
    parts = [verdict for verdict in likely if verdict.slot.source == "part"]
    for line in (verdict for verdict in likely if verdict.slot.source == "text"):
        if not (place := next(line.slot.first_items(), None)):
            continue
        plain = [
            part
            for part in parts
            if part.likelihood >= NEARLY * line.likelihood and place in part.slot.first_items()
        ]
        for one, other in combinations(plain, 2):
            first, second = (part.slot.texts[place[0]] for part in (one, other))
            if first not in second and second not in first:
                line.likelihood = min(line.likelihood, nextafter(min(one.likelihood, other.likelihood), 0))


def _is_a_data_table(verdict: Verdict) -> bool:
    """Return whether it has headers, several rows and text that varies. Such a table says that it is data."""
    slot = verdict.slot
    if not (slot.rows and slot.rows.columns):
        return False
    is_of_the_template = len(set(filter(None, slot.texts))) > 1  # and not of one article's text
    return max(map(len, slot.row_items)) > 1 and (is_of_the_template or verdict.likelihood >= WANTED_FACT)


def _is_content(verdict: Verdict, likely: Sequence[Verdict]) -> bool:
    """Return whether it is the main text of an article, or of a page that has little else to say."""
    if not verdict.slot.content or verdict.slot.is_article:
        return verdict.slot.is_article
    if any(_says_it_again(verdict.slot, other.slot) for other in likely):
        return False
    names = verdict.names
    if max(names, key=names.__getitem__) == "content":
        return True
    facts = [other for other in likely if other.likelihood >= LIKELY_WANTED and not other.slot.rows]
    labels = {fact.slot.label for fact in facts if fact.slot.pairs}
    has_sections = any(
        fact.features["heading"] >= 2 and fact.features["in_main_text"] > LIKELY_WANTED for fact in facts
    )
    is_the_page = (verdict.features["holds_title"] > LIKELY_WANTED and has_sections) or len(
        labels
    ) < FEW_FACTS
    return is_the_page and not any(fact.features["is_price"] > LIKELY_WANTED for fact in facts)


def _size(verdict: Verdict) -> float:
    return verdict.features["all_chars"]


def _rivalry(table: SlotTable, whole: Verdict) -> IsRival | None:
    """Return what tells the rivals of a slot, if it is a whole."""
    slot = whole.slot
    if whole.is_content:  # it keeps the text's structure
        return lambda other: _is_rival_of_content(table, other, whole)
    if slot.rows:  # it keeps each row's values together
        if not _has_columns(whole, slot.rows):
            return None
        return lambda other: _is_rival_of_list(table, other.slot, slot)
    if slot.source != "text" or whole.likelihood < WANTED or whole.features["holds_title"] > LIKELY_WANTED:
        return None
    if whole.features["is_price"] > LIKELY_WANTED:
        return lambda other: _lacks_the_currency(other.slot, slot)
    if _is_a_list_of_values(whole):
        return lambda other: _is_one_of(other.slot, slot)
    return lambda other: _says_it_again(other.slot, slot)


def _is_a_list_of_values(verdict: Verdict) -> bool:
    """Return whether it has a varying number of values, and is likely or looks like tags."""
    if not verdict.slot.many or len({len(found) for found in verdict.slot.found if found}) == 1:
        return False
    if len({text for found in verdict.slot.found for text, _ in found[1:]}) == 1:  # a note beside a value
        return False
    return max(verdict.likelihood, verdict.names["tags"]) >= LIKELY_WANTED


def _has_columns(verdict: Verdict, rows: SlotTable) -> bool:
    """Return whether a list is a data table, or has like rows of several values about the subject."""
    if rows.columns:
        return _is_a_data_table(verdict)
    features, row_counts = verdict.features, set(map(len, verdict.slot.row_items))
    is_plain = max(features[name] for name in ("in_pair", "in_link", "in_main_text")) < LIKELY_WANTED
    is_plausible = features["subject"] >= IN_SUBJECT or verdict.likelihood >= WANTED_CELL
    return is_plain and is_plausible and features["texts"] >= 2 and len(row_counts) > 1


def _is_rival_of_content(table: SlotTable, verdict: Verdict, content: Verdict) -> bool:
    """Return whether it is a block with much the same text, or doubtful prose inside it."""
    size, other_size = _size(content), _size(verdict)
    is_same = SAME_TEXT * size <= other_size <= size / SAME_TEXT
    if is_same and verdict.slot.source == "text" and (content.slot.is_article or not verdict.slot.label):
        return True
    is_most_of_article = (
        content.slot.is_article and other_size > size / 2 and verdict.likelihood < SURELY_WANTED
    )
    if verdict.slot.rows and verdict.features["is_paragraph"] < SOME_PARAGRAPHS and not is_most_of_article:
        return False
    if verdict.likelihood >= SURELY_WANTED and not (content.slot.is_article and _has_sections(verdict)):
        return False
    if is_same and verdict.slot.pairs:
        return True
    blocks = [[item for _, item in found if item is not None] for found in content.slot.found]
    return other_size >= MAX_FACT_CHARS and _lies_in(table, verdict.slot, blocks)


def _has_sections(verdict: Verdict) -> bool:
    """Return whether it is a list whose rows are plain prose, unlike posts or the teasers of other pages."""
    features = verdict.features
    return (
        bool(verdict.slot.rows) and features["styles"] <= SECTION_STYLES and features["in_link"] < SOME_LINKS
    )


def _is_rival_of_list(table: SlotTable, slot: Slot, rows: Slot) -> bool:
    """Return whether it is a value inside the rows, or a list of a data table's rows without headers."""
    if not slot.rows:
        return _lies_in(table, slot, rows.row_items)
    is_data_table = bool(rows.rows and rows.rows.columns)
    is_no_finer = sum(map(len, slot.row_items)) <= sum(map(len, rows.row_items))
    return is_data_table and is_no_finer and not slot.rows.columns and _lies_in(table, rows, slot.row_items)


def _lies_in(table: SlotTable, slot: Slot, blocks: Sequence[Sequence[Item]]) -> bool:
    """Return whether the first of its values lies in one of the blocks of its unit."""
    for number, item in slot.first_items():
        outline = table.units[number].sample.outline
        inside = set(outline.inside(item))
        return bool(inside) and inside <= {at for block in blocks[number] for at in outline.inside(block)}
    return False


def _is_one_of(slot: Slot, several: Slot) -> bool:
    if slot.many or slot.source != "text" or slot.label not in ("", several.label):
        return False
    both = zip(slot.found, several.found)
    return all(found[0][0] in dict(all_found) for found, all_found in both if found)


def _lacks_the_currency(slot: Slot, price: Slot) -> bool:
    both = [(amount, text) for amount, text in zip(slot.texts, price.texts) if amount]
    return all(amount != text and amount == re.sub(CURRENCY, "", text).strip() for amount, text in both)


def _says_it_again(slot: Slot, once: Slot) -> bool:
    """A page may write a text out once for each width of screen."""
    both = zip(slot.spellings, once.spellings)
    return all(len(again) > len(text) and not again.replace(text, "") for again, text in both if again)
