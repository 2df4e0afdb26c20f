"""The labelled sites that the model of meaning is trained and judged on. See docs/meaning.md."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zlib import crc32

from lxml import etree

from wrapper import Page
from wrapper.meaning.outline import NAMING, Outline
from wrapper.page.parse import parse

FOLDS = 4
MAX_PAGES = 6  # of one site, so that no site outweighs the others
# A bare page has no scripts, meta tags or microdata. A nameless one has no classes or ids either.
WHOLE, BARE, NAMELESS = range(3)
MARKUP = ("itemprop", "itemtype", "itemscope", "property", "typeof")


@dataclass(frozen=True, eq=False)
class LabelledPage:
    path: Path
    url: str | None
    era: str  # "before" or "after" a redesign, or ""
    fields: dict[str, list[str]]
    is_listing: bool

    def page(self, stripped: int = WHOLE) -> Page:
        page = Page(self.path.read_bytes(), url=self.url)
        if stripped == WHOLE:
            return page
        root = parse(page).root
        etree.strip_elements(root, "script", "meta", with_tail=False)
        etree.strip_attributes(root, *MARKUP, *NAMING * (stripped == NAMELESS))
        return Page(etree.tostring(root, method="html", encoding="unicode"), url=self.url)


@dataclass(frozen=True, eq=False)
class Site:
    name: str
    kind: str
    pages: list[LabelledPage]

    @property
    def fold(self) -> int:
        return crc32(self.name.encode()) % FOLDS

    @property
    def is_redesign(self) -> bool:
        return bool(self.pages[0].era)

    @property
    def subject(self) -> str:
        """Sites of one subject have the same fields. SWDE's folders are named swde-SUBJECT-SITE."""
        return self.name.rsplit("-", 1)[0] if self.name.startswith("swde-") else self.kind


@lru_cache(maxsize=64)
def outline_of(page: LabelledPage, stripped: int = WHOLE) -> Outline:
    return Outline(parse(page.page(stripped)))


def load_sites(folders: list[Path]) -> list[Site]:
    return [_site(path) for folder in folders for path in sorted(folder.glob("**/truth.json"))]


def _site(path: Path) -> Site:
    truth = json.loads(path.read_text("utf-8"))
    pages = [
        LabelledPage(
            path.parent / "pages" / name,
            known.get("url"),
            known.get("era", ""),
            {field: values for field, values in known.get("fields", {}).items() if values},
            "records" in known and "fields" not in known,
        )
        for name, known in sorted(truth["pages"].items())
    ]
    return Site(path.parent.name, truth.get("kind", ""), pages[:MAX_PAGES])
