"""The tables of slots that a site teaches with, each with what is right and wrong in it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from corpus import WHOLE, LabelledPage, Site
from wanted_columns import Wanted, matches, wanted_of

from wrapper.applying.lone_lists import lone_table
from wrapper.errors import WrapperError
from wrapper.judges.verdict import Verdict
from wrapper.learning.learner import of_one_template, read_samples
from wrapper.page.items import holder
from wrapper.slots.overlap import Taken
from wrapper.slots.propose import page_table, propose_cells
from wrapper.slots.slot import SlotTable
from wrapper.template.merge_pages import induce
from wrapper.template.survey import Survey

SAMPLES = 4
FEW = 0.5  # half the sites are also seen through one or two pages, with this weight
OF_A_KIND = 0.6  # the weight of an article, a recipe or a product of the wide corpus, which has many
RIGHT = 2  # the weight of a wanted slot, since a site has few
HARMLESS = 0.3  # the weight of a slot that tells of the subject, though nobody asked for it
MAX_LISTS = 2  # of a page, whose cells are learned from


class LabelledTable:
    def __init__(self, site: Site, table: SlotTable, wanted: list[Wanted], weight: float) -> None:
        self.site, self.table, self.wanted, self.weight = site, table, wanted, weight
        self.right = matches(table, wanted, site.pages)

    def with_lists(self) -> Iterator["LabelledTable"]:
        yield self
        for slot in [slot for slot in self.table.slots if slot.rows and self.right.get(slot)][:MAX_LISTS]:
            propose_cells(slot.rows)
            yield LabelledTable(self.site, slot.rows, self.wanted, self.weight)

    def truth(self, verdict: Verdict) -> tuple[bool, float] | None:
        """Return whether a slot is wanted, and how much that counts. Return None if it teaches nothing."""
        slot = verdict.slot
        if slot.is_column:
            return None
        if slot in self.right:
            return (True, RIGHT * self.weight) if self.right[slot] else None
        if self._is_of_the_subject(verdict) and not self._taken.repeats(slot):
            return False, HARMLESS * self.weight
        return False, self.weight

    @cached_property
    def _taken(self) -> Taken:
        taken = Taken(self.table)
        for slot in filter(self.right.get, self.table.slots):
            taken.add(slot)
        return taken

    @cached_property
    def _subject(self) -> set:
        roots = [sample.document.root for sample in self.table.samples]
        return {
            block
            for root in roots
            for path in self.site.table.get("subject", ())
            for block in root.xpath(path)
        }

    def _is_of_the_subject(self, verdict: Verdict) -> bool:
        """Return whether its values vary, and stand in one of the subject's blocks."""
        elements = [holder(item) for _, item in verdict.slot.first_items()][:1]
        is_inside = any(not self._subject.isdisjoint((one, *one.iterancestors())) for one in elements)
        return (
            is_inside and verdict.features["distinct"] > 0 and verdict.slot.source in ("text", "pair", "list")
        )


def survey_of(pages: Sequence[LabelledPage], stripped: int = WHOLE) -> Survey:
    samples = of_one_template(read_samples([page.page(stripped) for page in pages], []), [])
    return Survey(induce(samples), samples)


def tables_of(site: Site) -> Iterator[LabelledTable]:
    if not (wanted := wanted_of(site)):
        return
    pages = site.pages[:SAMPLES]
    weights = {len(pages): OF_A_KIND if site.kind else 1}
    if (fewer := len(site.name) % 4) in (1, 2) and fewer < len(pages) and not site.kind:
        weights[fewer] = FEW
    for count, weight in weights.items():
        try:
            survey = survey_of(pages[:count])
        except WrapperError:
            continue
        yield from LabelledTable(site, page_table(survey), wanted, weight).with_lists()
    if any(column.kind == "list" for column in wanted):
        sample = read_samples([pages[0].page()], [])[0]
        yield from LabelledTable(site, lone_table(sample), wanted, FEW).with_lists()
