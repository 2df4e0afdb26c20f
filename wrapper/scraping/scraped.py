"""A finished table, whose rows can be gone through several times."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from wrapper.scraping.folder import Folder
from wrapper.scraping.item_pages import ItemPages, has_title
from wrapper.scraping.item_table import Item, ItemTable
from wrapper.scraping.walk import Walk, cards_of

MOST_PAGES = 0.7  # have their card's title as a headline, on a site that heads its pages so
SHOWN_LABELS = 5
NO_WRAPPER = "mismatch: The items' pages could not be learned, so the row has only the card's values."


@dataclass
class Scraped:
    folder: Folder
    table: ItemTable
    walks: Sequence[Walk]
    pages: ItemPages | None
    lacks_a_wrapper: bool = False  # for the items' pages
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._listed = Counter(card.address.key for card in cards_of(self.walks) if card.address)

    def items(self) -> Iterator[Item]:
        for card in cards_of(self.walks):
            page = self.pages.of(card) if self.pages else None
            item = self.table.item(card, page, self._listed)
            is_unread = page and self.lacks_a_wrapper and item.status == "ok"
            yield item._replace(status=NO_WRAPPER) if is_unread else item

    def settle(self) -> None:
        """Decide what only all the rows can show."""
        layout = self.table.layout
        layout.has_urls = layout.has_urls or bool(self._listed)
        if self.pages:
            self._look_at_pages(self.pages)
        if self.pages and not layout.is_closed:
            self._settle_labels()
        if not layout.is_closed and any(card.others for card in cards_of(self.walks)):
            layout.has_other_pairs = True

    def _look_at_pages(self, pages: ItemPages) -> None:
        headed, statuses = Counter[bool](), Counter[str]()
        for card in cards_of(self.walks):
            if (page := pages.of(card)) and page.headlines:
                headed[has_title(page.headlines, card.title)] += 1
                statuses[page.status] += 1
        self.table.is_headed = headed[True] >= max(2, MOST_PAGES * headed.total())
        if self.table.is_headed and 2 * statuses["mismatch"] > statuses.total():
            self.warnings.append(
                f"Most items' pages don't fit {self.folder.detail}. Delete it, and it is learned anew."
            )

    def _settle_labels(self) -> None:
        table, layout = self.table, self.table.layout
        counts, read = Counter[str](), 0
        if not layout.is_settled:
            for item in (item for item in self.items() if len(item.values) > 1):
                counts.update(source for source, _, _ in table.sources_in(item))
                read += 1
            layout.settle_labels(counts, read, table.sources)
        others = Counter(name for item in self.items() for name in table.other_pairs(item))
        if not layout.is_settled:
            layout.has_other_pairs = bool(others)
            layout.is_settled = bool(read) and not table.gaps
        elif others and not layout.has_other_pairs:
            names = ", ".join(name for name, _ in others.most_common(SHOWN_LABELS))
            self.warnings.append(
                f"Some pages have new labels, such as {names}. To add them, delete {self.folder.columns}."
            )
