"""Scraping just a schema's fields. Each is looked for on the cards and on the detail pages."""

from collections.abc import Sequence

from wrapper.errors import LearnError
from wrapper.extract.evidence import SURE
from wrapper.learning.from_guesses import Wish, teach_from_guesses
from wrapper.learning.provenance import step_of
from wrapper.meaning.schema import LIST_NAME, wanted_in
from wrapper.meaning.wanted import Wanted
from wrapper.model.rules import Field, Model
from wrapper.page.source import Page
from wrapper.scraping.adapt import learned


class BySchema:
    def __init__(self, schema: object) -> None:
        """It describes one item, or is a list of them."""
        wanted = wanted_in(schema)
        self.wanted = wanted[0].columns if len(wanted) == 1 and wanted[0].columns else wanted
        self.names = [each.name for each in self.wanted]

    def detail(self, pages: Sequence[Page], name: str) -> Model:
        return _taught(pages, self.wanted, name)

    def listing(self, pages: Sequence[Page], name: str) -> Model:
        """Cards that show none of the fields still lead to the detail pages."""
        columns = [each for each in self.wanted if not each.columns]
        try:
            return _taught(pages, [Wanted(LIST_NAME, columns=columns)], name)
        except LearnError:
            return learned(pages, name)

    def settle(self, listing: Model, detail: Model | None) -> None:
        """Where both have a field, a doubtful one gives way to the surer. One may lack a required field."""
        cards = {each.name: each for each in listing.records[0].columns} if listing.taught else {}
        for field in (field for field in (detail.fields if detail else ()) if field.name in cards):
            weaker, stronger = sorted((cards[field.name], field), key=_sureness)
            weaker.required = False
            if _sureness(weaker) < SURE and stronger.locators:
                weaker.locators, weaker.usual, weaker.confidence, weaker.samples = [], False, 1, []

    def doubts(self, listing: Model, detail: Model | None) -> list[str]:
        fields = [*(listing.records[0].columns * listing.taught), *(detail.fields if detail else ())]
        lists = {each.name for each in (detail.records if detail else ()) if each.node}
        best = {
            name: max((_sureness(each) for each in fields if each.name == name), default=0)
            for name in self.names
        }
        return [
            f"{name} {'may have been mistaken' if sureness else 'was not found'}. "
            "Teach it to one of the wrappers."
            for name, sureness in best.items()
            if sureness < SURE and name not in lists
        ]


def _sureness(field: Field) -> float:
    return field.confidence * bool(field.locators)


def _taught(pages: Sequence[Page], wanted: Sequence[Wanted], name: str) -> Model:
    lesson = teach_from_guesses(pages, Wish(wanted), name)
    lesson.model.steps = [step_of(lesson.survey.samples)]
    return lesson.model
