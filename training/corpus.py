"""The labelled sites that the models are trained and judged on. See docs/training.md."""

import json
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from zlib import crc32

from lxml import etree

from wrapper import Page
from wrapper.page.parse import parse
from wrapper.structure.outline import NAMING, Outline
from wrapper.structure.trees import use_weights

FOLDS = 4
JUDGED = Path(__file__).with_name("judged")
COLLECTIONS = ("swde", "estuka", "exalg", "wien")  # their folders are different sites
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
    truth: dict  # all that is known of it

    def page(self, stripped: int = WHOLE) -> Page:
        page = Page(self.path.read_bytes(), url=self.url)
        if stripped == WHOLE:
            return page
        root = parse(page).root
        etree.strip_elements(root, "script", "meta", with_tail=False)
        etree.strip_attributes(root, *MARKUP)
        if stripped == NAMELESS:
            etree.strip_attributes(root, *NAMING)
        return Page(etree.tostring(root, method="html", encoding="unicode"), url=self.url)


@dataclass(frozen=True, eq=False)
class Site:
    name: str
    kind: str
    pages: list[LabelledPage]
    table: dict  # where the subject stands, and fair names; empty unless its labels are complete

    @property
    def fold(self) -> int:
        return fold_of(self.name)

    @property
    def has_truth(self) -> bool:
        return any(page.truth for page in self.pages)

    @property
    def is_redesign(self) -> bool:
        return bool(self.pages[0].era)

    @property
    def subject(self) -> str:
        """Sites of one subject have the same fields. SWDE's folders are named swde-SUBJECT-SITE."""
        return self.name.rsplit("-", 1)[0] if self.name.startswith("swde-") else self.kind


def fold_of(name: str) -> int:
    """Folders such as shop-product and shop-search are one site, and so in one fold."""
    start = name.partition("-")[0]
    return crc32((name if start in COLLECTIONS or len(start) == 2 or "." in name else start).encode()) % FOLDS


def use_fold(folds: Path, name: str) -> None:
    """From now on, use the models that were trained without this site."""
    use_weights(folds / str(fold_of(name)))


def digest(*parts: str) -> str:
    """By which a judgement names a text, since no part of a page is kept in this project."""
    return f"{crc32(' '.join(parts).encode()):08x}"


@cache
def judgements(model: str) -> dict[str, dict[str, bool | None]]:
    """The model-labelled digests of each site. A line of the file has a site, then those that are right,
    those that are wrong, and those that could be either."""
    lines = (line.split("\t") for line in (JUDGED / f"{model}.tsv").read_text("utf-8").splitlines())
    return {
        site: {
            judged: verdict
            for verdict, digests in zip((True, False, None), columns)
            for judged in digests.split()
        }
        for site, *columns in lines
    }


@lru_cache(maxsize=64)
def outline_of(page: LabelledPage, stripped: int = WHOLE) -> Outline:
    return Outline(parse(page.page(stripped)))


def load_sites(folders: list[Path]) -> list[Site]:
    return [_site(path.parent) for folder in folders for path in sorted(folder.resolve().glob("**/pages/"))]


def _site(folder: Path) -> Site:
    """A site with no truth.json has only the judgements in this project."""
    truth = {"pages": {page.name: {} for page in (folder / "pages").iterdir()}}
    if (path := folder / "truth.json").exists():
        truth = json.loads(path.read_text("utf-8"))
    pages = [
        LabelledPage(
            folder / "pages" / name,
            known.get("url"),
            known.get("era", ""),
            {field: values for field, values in known.get("fields", {}).items() if values},
            "records" in known and "fields" not in known,
            known,
        )
        for name, known in sorted(truth["pages"].items())
    ]
    return Site(folder.name, truth.get("kind", ""), pages[:MAX_PAGES], truth.get("table", {}))
