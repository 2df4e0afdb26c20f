"""Pages held against a saved wrapper: which values are lost or have moved, and what is new."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from rapidfuzz.distance import LCSseq

from wrapper.extract import evidence
from wrapper.extract.reading import PageReading
from wrapper.extract.result import Notice
from wrapper.match.exact_walk import Match
from wrapper.model.template import TABLES, Node
from wrapper.page.items import Item, holder, pieces
from wrapper.page.labels import as_label
from wrapper.page.trees import Element
from wrapper.page.visible_text import first_text, is_hidden, text_of
from wrapper.report.gaps import is_expected, is_in_every_row, where_among, where_it_stood
from wrapper.report.panel import Account, Panel, PanelEntry
from wrapper.report.returned import Returned

MAX_NOTICE_CHARS = 100  # a page with so little text is a notice, and no new design
SHOWN_CHARS = 200  # of an unknown part
NO_WARNING = "An absent value gives no warning, unless `wrapper edit --require` names it."
AFTER_A_REDESIGN = (
    "If the site has a new design, take a few of its pages in with `wrapper learn PAGES --update WRAPPER`. "
    "If this is another kind of page, it needs a wrapper of its own."
)
LOSSES = ("missing", "unread", "uncertain", "required")
# These warnings have the code "moved" too, but tell of a value that is where it was.
ONLY_MARKUP = (evidence.RESTYLED, evidence.IN_NEW_LAYER.says, evidence.REWORDED_HEADER.says)


def add_changes(panel: Panel) -> None:
    for page, (reading, result) in enumerate(zip(panel.readings, panel.results)):
        if result.status == "error":
            continue
        if any(problem.code in ("mismatch", "redesigned") for problem in reading.page_problems):
            panel.advice[page] = [AFTER_A_REDESIGN]
        codes = defaultdict(set)
        for warning in result.warnings:
            codes[warning["field"]].add(warning["code"])
        is_whole_page = reading.is_mismatch and len(text_of(reading.document.body)) > MAX_NOTICE_CHARS
        displaced = {} if reading.is_mismatch else _displaced(reading.match)
        for entry in panel.entries:
            if entry.kind == "list" and entry.parent is None and entry.path in reading.values.lists:
                entry.unread[page] = reading.values.lists[entry.path].unread
            if reading.is_mismatch:
                is_lost = is_whole_page and (
                    entry.parent is None
                    and entry.rule is not None
                    and getattr(entry.rule, "usual", True) | (entry.kind == "list")
                )
                entry.accounts[page].state = "lost" if is_lost else entry.accounts[page].state
            elif entry.has_value(page):
                warnings = [warning for warning in result.warnings if warning["field"] == entry.path]
                _judge_found(entry, page, warnings, displaced, reading)
                _judge_cells(entry, page, reading)
            elif entry.kind != "column" or entry.readings[page]:
                _judge_empty(entry, page, codes[entry.path], reading)
    unknown = [_unknown_parts(panel, page) for page in range(len(panel.readings))]
    if any(unknown):
        note = "The template has no place for this, so it is not returned."
        accounts = [
            Account([text_of(item)[:SHOWN_CHARS] for item in items], "new", [note]) if items else Account()
            for items in unknown
        ]
        panel.add_parts("unknown parts", "unknown", accounts, unknown)


def _judge_found(
    entry: PanelEntry,
    page: int,
    warnings: Sequence[Notice],
    displaced: Mapping[Element, str],
    reading: PageReading,
) -> None:
    account = entry.accounts[page]
    if entry.kind == "pair" and entry.rule is None:
        account.state = "new"
        account.notes.append("No sample had this label.")
        return
    moves = [warning["message"] for warning in warnings if warning["code"] == "moved"]
    # A column goes where its list goes, and is not counted beside it.
    items = entry.items(page) if displaced and (moves or entry.kind != "column") else ()
    origin = next((displaced[outer] for item in items for outer in _lineage(item) if outer in displaced), "")
    account.has_moved = bool(origin) or not all(message.endswith(ONLY_MARKUP) for message in moves)
    origins = [origin] if origin else where_it_stood(entry, reading)[:1]
    if len(moves) < len(warnings):
        account.notes += origins if account.has_moved else []
        return
    account.reasons = account.notes + account.reasons
    if account.has_moved:
        account.state, account.notes = "moved", ["It stands elsewhere than on the samples.", *origins]
    elif moves:
        account.state, account.notes = "restyled", []


def _judge_cells(entry: PanelEntry, page: int, reading: PageReading) -> None:
    if entry.kind == "column" and is_in_every_row(entry, reading):
        for row in (row for row, value in enumerate(entry.readings[page]) if not value.chosen):
            lost = Account(state="lost", notes=["Every row of the samples had its place."])
            entry.accounts[page].cells.setdefault(row, lost)


def _judge_empty(entry: PanelEntry, page: int, codes: set[str], reading: PageReading) -> None:
    account = entry.accounts[page]
    if entry.rule is None:
        account.notes = ["Neither the samples nor this page have this label."]
    elif entry.unread.get(page):
        account.state, account.notes = (
            "doubtful",
            ["Its rows are on the page, but were not read.", *account.notes[-1:]],
        )
    elif not codes.isdisjoint(LOSSES) or is_expected(entry, reading):
        account.state = "lost"
        account.notes = account.notes or ["It is empty in every row."]
        account.notes += where_it_stood(entry, reading)
        if not codes:
            account.reasons.append(NO_WARNING)
    else:
        account.notes.append("It is optional: not every sample had it.")
        account.reasons += where_it_stood(entry, reading)


def _lineage(item: Item) -> list[Element]:
    element = next((piece for piece in pieces(item) if isinstance(piece, Element)), None)
    element = holder(item) if element is None else element
    return [element, *element.iterancestors()]


def _displaced(match: Match) -> dict[Element, str]:
    """The blocks that lie outside their place's parent or out of order in it, each with where it stood."""
    first: dict[int, Item] = {node.id: item for node, item in reversed(match.passed)}
    first |= {node: items[0] for node in match.seen if (items := match.found.at(node))}
    elements = {node: item for node, item in first.items() if isinstance(item, Element)}
    position = {element: at for at, element in enumerate(match.document.root.iter())}
    displaced: dict[Element, str] = {}

    def check(node: Node, around: Element) -> None:
        children = {
            elements[child.id]: child for child in node.children if child.id in elements and not child.keyed
        }
        inside = [position[child] for child in children if around in child.iterancestors()]
        kept = LCSseq.opcodes(inside, sorted(inside)).as_matching_blocks()
        in_order = {at for block in kept for at in inside[block.a : block.a + block.size]}
        displaced.update(
            {
                number: where_among(node, child)
                for number, child in children.items()
                if position[number] not in in_order
            }
        )
        for child in node.children:
            if child.tag not in TABLES and not child.repeats:  # a header finds a table wherever it stands
                check(child, elements.get(child.id, around))

    for top in (child for child in match.matcher.template.children if child.tag == "body"):
        check(top, match.document.body)
    return displaced


def _unknown_parts(panel: Panel, page: int) -> list[Item]:
    """What the walk found no place for, unless a value was read there or the template has its words."""
    reading, returned = panel.readings[page], Returned(panel, page)
    known = {word for node in reading.match.matcher.template.walk() for word in (*node.words, node.label)}

    def is_unknown(item: Item) -> bool:
        lineage = _lineage(item)
        if reading.document.body not in lineage or any(map(is_hidden, lineage)) or not first_text(item):
            return False
        return as_label(text_of(item)) not in known and not returned.overlaps(item)

    is_all_unknown = any(problem.code in ("mismatch", "redesigned") for problem in reading.page_problems)
    unplaced = () if is_all_unknown else reading.match.unplaced.values()
    return [item for items in unplaced for item in items if is_unknown(item)]
