"""What an untaught wrapper returns of all that varies: the page's subject, and each value once."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from statistics import fmean

from wrapper.learning.rules.choose_lists import (
    LISTING_SHARE,
    is_data_table,
    is_surely_a_listing,
    regular_columns,
    share_of_samples,
)
from wrapper.learning.rules.columns import Column, Table, with_alternatives_joined, without_copies
from wrapper.learning.rules.name_fields import Namer
from wrapper.learning.rules.spell_names import is_numbered
from wrapper.learning.template.find_labels import MOST
from wrapper.learning.template.survey import Survey
from wrapper.model.template import TABLE, Node
from wrapper.page.items import HEADINGS, pieces
from wrapper.page.labels import ends_in_colon, has_letter
from wrapper.page.spelling import letters
from wrapper.page.trees import Element
from wrapper.structure.pair_blocks import blocks_of
from wrapper.structure.pairs import Pair
from wrapper.structure.subject import LIKELY
from wrapper.values.split import MAX_VALUE_CHARS

# More than this is not looked through by anyone; `diff` shows the rest, and examples can teach it.
MAX_FIELDS = 30
FEW_FIELDS = 6  # up to so many, a value that is fairly likely needs no name
NAMELESS_LIKELY = 0.5  # a value that nothing names has to be more surely of the subject
NUMBERED_LIKELY = 0.8  # and more so if it can only be told from another by a number
IN_HEAD = frozenset("title description image author published modified date price section".split())
SAME_START = 30  # letters


def leave_to_content(survey: Survey, page: Table, body: Sequence[int], keeps_whole: bool) -> None:
    """An article's paragraphs and sections are no fields. Its named parts and its steady lists are."""
    inside = {node.id for each in body for node in survey.nodes[each].walk()}

    def has_records(table: Table) -> bool:
        is_regular = table.node.tag not in HEADINGS and len(regular_columns(survey, table)) > 1
        return share_of_samples(survey, table.node) > 0.5 and (table.node.tag in ("li", "tr") or is_regular)

    def stays(column: Column) -> bool:
        node = column.node
        if node.id in body or 2 * sum(map(bool, column.values)) <= len(column.values):
            return survey.is_in_heading(node) or (keeps_whole and node.id in body)
        named = any(each.marks for each in survey.lineage(node)[:2] if each.id not in body)
        is_short = max(map(len, column.flat)) <= MAX_VALUE_CHARS and not column.locator.attribute
        is_subheading = any(each.tag in HEADINGS for each in survey.lineage(node)[:2])
        return survey.is_in_heading(node) or column.many or ((named or is_short) and not is_subheading)

    page.columns = [column for column in page.columns if column.node.id not in inside or stays(column)]
    page.nested = [table for table in page.nested if table.node.id not in inside or has_records(table)]


def taken_from_pairs(survey: Survey, page: Table) -> set[Element]:
    """The rows of data tables, and of lists with several columns that are not just blocks of pairs."""
    paired = _covered(
        survey,
        [
            [
                pair
                for block in blocks_of(sample.pairs)
                for pair in block
                if not pair.is_titled or len(pair.stretches) == 1
            ]
            for sample in survey.samples
        ],
    )
    taken: set[Element] = set()
    for table in (each for each in page.nested if max(map(len, survey.items(each.node))) > 1):
        texts = [each for each in regular_columns(survey, table) if not each.locator.attribute]
        is_grid = is_data_table(survey, table) and (
            len(texts) > 2 or survey.parents[table.node.id].tag != TABLE
        )
        is_records = len(texts) > 1 and (
            not _is_covered(survey, table.node, paired) or is_surely_a_listing(survey, table)
        )
        if is_grid or is_records:
            rows = (piece for rows in survey.items(table.node) for row in rows for piece in pieces(row))
            taken.update(each for each in rows if isinstance(each, Element))
    return taken


def _covered(survey: Survey, pairs: Sequence[Sequence[Pair]]) -> list[set[int]]:
    """On each sample, the stretches of these pairs."""
    return [
        {at for pair in own for item in (pair.label, *pair.items) for at in sample.outline.inside(item)}
        for sample, own in zip(survey.samples, pairs)
    ]


def _is_covered(survey: Survey, node: Node, covered: Sequence[set[int]]) -> bool:
    """Is most of it covered, on half the samples that have it?"""
    pages = [
        fmean(at in own for at in inside) > 0.5
        for sample, own, items in zip(survey.samples, covered, survey.items(node))
        if (inside := [at for item in items for at in sample.outline.inside(item)])
    ]
    return bool(pages) and fmean(pages) >= 0.5


def leave_to_pairs(survey: Survey, page: Table, pairs: Sequence[Sequence[Pair]]) -> None:
    """What the pairs say is no field, and their rows are no list."""
    keys = {(pair.key, pair.style) for own in pairs for pair in own}
    alike = ([pair for pair in sample.pairs if (pair.key, pair.style) in keys] for sample in survey.samples)
    covered = _covered(survey, [[*own, *others] for own, others in zip(pairs, alike)])
    said = {
        letters(value)
        for own in pairs
        for pair in own
        for value in (*pair.split(), pair.text, pair.key + pair.text)
    }

    def stays(column: Column) -> bool:
        """A part of a text may be what its pairs leave over, or be named by the markup."""
        is_named = any(mark.startswith(("itemprop=", "property=")) for mark in column.node.marks)
        is_part = is_named or bool(column.locator.pattern and not column.label)
        if is_part and said.isdisjoint(map(letters, column.flat)) and not column.many:
            return True
        return survey.is_in_heading(column.node) or not _is_covered(survey, column.node, covered)

    page.columns = list(filter(stays, page.columns))
    page.nested = [each for each in page.nested if not _is_covered(survey, each.node, covered)]


def choose_fields(survey: Survey, page: Table, pairs: Sequence[Sequence[Pair]]) -> None:
    """What tells of the subject, each value once: the title, then the others in the order of the page."""
    labelled = [{letters(pair.text) for pair in own} for own in pairs]
    columns = with_alternatives_joined(page.columns)
    title = next((each for each in columns if survey.is_in_heading(each.node)), None)

    def likelihood(column: Column) -> float:
        if survey.is_in_heading(column.node):
            return float(column.locator.attribute in ("", "src"))
        texts = [
            (letters("".join(values)), known) for values, known in zip(column.values, labelled) if values
        ]
        if (
            column.locator.attribute == "href"
            or _repeats(column, title)
            or all(map(ends_in_colon, column.flat))
        ):
            return 0
        if all(len(text) > 2 and text in known for text, known in texts):
            return 0
        own = NAMELESS_LIKELY if survey.is_in_head(column.node) else survey.likelihood(column.node)
        is_steady = (
            2 * len(texts) >= len(column.values)
            or survey.is_unique(column.node)
            or max(map(len, column.flat)) > MAX_VALUE_CHARS
        )
        is_lone = len(texts) == 1 < len(column.values) - 1
        return own * (1 if is_steady else 0.5) * (0.6 if is_lone else 1)

    scores = {each: likelihood(each) for each in columns}
    ranked = sorted(
        (each for each in columns if scores[each] >= LIKELY),
        key=lambda each: (survey.is_in_head(each.node), -scores[each]),
    )
    ranked = without_copies(ranked)
    ranked = [each for each in ranked if not (survey.is_in_head(each.node) and _is_said_before(each, ranked))]
    namer = Namer(survey, Table(page.node, ranked))
    names = namer.columns(ranked)
    listed = sum(survey.varying_text[each.node.id] for each in page.nested[:1])
    # Beside a listing's rows stand its filters and counts, which are worth a column only under a real name.
    is_listing = listed > LISTING_SHARE * survey.varying_text[survey.body.id]
    kept: list[Column] = []
    for column, name in zip(ranked, names):
        if is_listing and is_numbered(name):
            continue
        if survey.is_in_head(column.node):  # it is there for what the page does not show
            is_wanted = name in IN_HEAD or (
                name == "page_title" and not {"title", "name"} & set(names) and survey.heading is None
            )
        else:
            needed = NUMBERED_LIKELY if is_numbered(name) else NAMELESS_LIKELY
            is_wanted = (
                scores[column] >= needed
                or (len(kept) < FEW_FIELDS and not is_numbered(name))
                or (namer.says_what(column) and (not is_numbered(name) or _is_usual_price(name, column)))
            )
        kept += [column] * (is_wanted and len(kept) < MAX_FIELDS)
    page.columns = sorted(
        kept,
        key=lambda each: (not survey.is_in_heading(each.node), survey.is_in_head(each.node), each.node.id),
    )


def _is_usual_price(name: str, column: Column) -> bool:
    return name.startswith("price") and sum(map(bool, column.values)) > MOST * len(column.values)


def _is_said_before(column: Column, ranked: Sequence[Column]) -> bool:
    """Meta tags repeat each other, and the start of what the page shows."""

    def starts(each: Column) -> list[str]:
        return [letters(values[0])[:SAME_START] if values else "" for values in each.values]

    earlier = [
        each
        for each in ranked[: ranked.index(column)]
        if not each.locator.attribute or each.node.tag == "meta"
    ]
    is_text = column.flat and " " in column.flat[0] or not column.flat[0].isascii()
    return bool(is_text) and any(
        2 * sum(a == b != "" for a, b in zip(starts(column), starts(each))) > len(column.values)
        for each in earlier
    )


def _repeats(column: Column, title: Column | None) -> bool:
    """Is it only the title again, or a part of it, with constant words around it?"""
    if title is None or column.many or min(map(len, column.flat)) > MAX_VALUE_CHARS:
        return False
    pages = [
        (letters(own[0]), letters(theirs[0]))
        for own, theirs in zip(column.values, title.values)
        if own and theirs
    ]
    if column.node.tag == "title" and pages and all(theirs in own for own, theirs in pages):
        return True
    rests = set()
    for own, theirs in pages:
        shared = SequenceMatcher(
            None, own[:MAX_VALUE_CHARS], theirs[:MAX_VALUE_CHARS], autojunk=False
        ).find_longest_match()
        rests.add(
            re.sub(r"\d+", "", own[: shared.a] + own[shared.a + shared.size :]) if shared.size > 1 else own
        )
    has_words = all(any(map(has_letter, values)) for values in column.values if values)
    return (
        has_words
        and len({own for own, _ in pages}) > 1
        and len(rests) == 1
        and (any(rests) or all(a == b for a, b in pages))
    )
