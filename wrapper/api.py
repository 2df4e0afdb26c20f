"""The front door: `learn`, `load` and `Wrapper`."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from warnings import warn

from wrapper.applying.extractor import Extractor, Extras, attempt
from wrapper.applying.route import Dispatcher
from wrapper.batch.changes import Changes
from wrapper.batch.runs import Run
from wrapper.batch.workers import apply_all
from wrapper.crawling.folder import Crawl
from wrapper.errors import WrapperError
from wrapper.extract.result import Notice, Result
from wrapper.meaning.kinds import Kind, kind_named
from wrapper.model import edit, file
from wrapper.model.columns import flat_columns
from wrapper.model.exported import all_exported
from wrapper.model.history import last_step
from wrapper.model.rules import Model
from wrapper.notebook import tables_html
from wrapper.page.source import Page, PageLike, checked

PathLike = str | os.PathLike[str]
UNNAMED = "wrapper"


class Wrapper:
    """A site's template with the rules that read its data. `learn` and `load` make one."""

    def __init__(
        self,
        model: Model,
        warnings: Iterable[Notice] = (),
        confidence: Mapping[str, float] | None = None,
        agreement: Mapping[str, Any] | None = None,
    ) -> None:
        self._model = model
        self.warnings = list(warnings)
        """What `learn` had to say, such as which sample it left out."""
        self.confidence = dict(confidence or {})
        """After `learn`: how sure it is of each field that no example settled, from 0 (not found) to 1."""
        self.agreement = dict(agreement or {})
        """After `learn` with `known`: each column's `rows`, how many `agree`, and the `others`."""

    @property
    def name(self) -> str:
        return self._model.name

    @property
    def columns(self) -> list[str]:
        """The keys of `Result.row`, which are the same on every page."""
        return [column.name for column in flat_columns([self._model])]

    @cached_property
    def _extractor(self) -> Extractor:
        return Extractor(self._model)

    def apply(self, page: PageLike, *, metadata: bool = False, explain: bool = False) -> Result:
        """Extract one page. One that can't be read gives a result with the status "error".

        `metadata` adds what the page declares about itself. `explain` adds `evidence`: for each value, its
        XPath on this page, what spoke for and against it, and its closest rival.
        """
        return self._extractor.apply(checked(page), Extras(metadata, explain))

    def apply_many(
        self,
        pages: Iterable[PageLike],
        jobs: int = 1,
        *,
        scheduler: str | None = None,
        metadata: bool = False,
        explain: bool = False,
    ) -> Iterator[Result]:
        """A result for each page, in order, from `jobs` processes (-1: one a core) or a Dask cluster."""
        return apply_all(self._extractor, pages, jobs, scheduler, Extras(metadata, explain))

    def rename(self, old: str, new: str) -> "Wrapper":
        """A wrapper with a field, key, list or column ("list.column") renamed.

        Two keys, two fields or two columns of a list may have one name, which then gives either's value.
        """
        return Wrapper(edit.renamed(self._model, old, new))

    def drop(self, *names: str) -> "Wrapper":
        """A wrapper without these fields, keys, lists or columns."""
        return Wrapper(edit.dropped(self._model, names))

    def define(
        self,
        name: str,
        *,
        xpath: str | None = None,
        css: str | None = None,
        regex: str | None = None,
        many: bool = False,
    ) -> "Wrapper":
        """A wrapper with a field, or a column ("list.column"), set by a selector of your own.

        `regex` keeps its first group, or else all that it matches. With `many`, the field is a list.
        """
        return Wrapper(edit.defined(self._model, name, xpath, css, regex, many))

    def set_type(self, name: str, kind: str) -> "Wrapper":
        """A wrapper that gives this value as one of the types in docs/types.md, such as "price"."""
        return Wrapper(edit.typed(self._model, name, kind))

    def set_decimal(self, sign: str) -> "Wrapper":
        """A wrapper that reads numbers with this decimal separator: "." or ",", or "" for each one's own."""
        return Wrapper(edit.with_decimal(self._model, sign))

    def set_regex(self, name: str, regex: str) -> "Wrapper":
        """A wrapper that keeps of this value the first group of `regex`, or else its match. "" keeps all."""
        return Wrapper(edit.with_regex(self._model, name, regex))

    def set_check(self, name: str, *checks: str) -> "Wrapper":
        """A wrapper for which a page is "drifted" if this value is outside "1..100", or lacks "/a pattern/".

        A value has one range, one pattern and one JSON Schema at most. "" removes all.
        """
        return Wrapper(edit.with_checks(self._model, name, checks))

    def require(self, *names: str, required: bool = True) -> "Wrapper":
        """A wrapper for which a page without these values is not "ok"."""
        return Wrapper(edit.required(self._model, names, required))

    def confirm(self, *names: str) -> "Wrapper":
        """A wrapper in which these guessed fields count as right, and are no longer in doubt."""
        return Wrapper(edit.confirmed(self._model, names))

    def update(
        self, pages: Iterable[PageLike], examples: Mapping[Any, Mapping[str, Any]] | None = None
    ) -> "Wrapper":
        """A wrapper that has learned from these pages too, with all its names, types and rules kept.

        With `examples`, only the fields that they name change, unless the pages have a new layout.
        """
        from wrapper.learning.update.relearn import update_model

        return Wrapper(*update_model(self._model, pages, examples))

    def diff(self, other: "Wrapper", pages: Iterable[PageLike]) -> Iterator[dict[str, Any]]:
        """Each value on these pages that `other` reads otherwise: its `source`, `name`, `old` and `new`."""
        from wrapper.batch.compare import between_wrappers

        return between_wrappers(self._extractor, other._extractor, pages)

    def decisions(self, pages: PathLike | Iterable[PathLike] = (), folder: PathLike = ".") -> str:
        """The text of a decisions file in `folder`, from which `build` makes this wrapper again.

        `pages` are the files, folders or archives in which its samples lie. It knows them by their content.
        """
        from wrapper.decisions.write import decisions_text

        paths = [pages] if isinstance(pages, str | os.PathLike) else pages
        return decisions_text(self._model, [os.fspath(path) for path in paths], Path(folder))[0]

    def check(
        self, pages: Iterable[PageLike], examples: Mapping[Any, Mapping[str, Any]] | None = None
    ) -> list[str]:
        """A line for each value that fails a check or differs from the examples: by default, those taught."""
        from wrapper.learning.check import check_pages, check_taught

        if examples is None:
            return check_taught(self._extractor, pages).faults
        return list(check_pages(self._extractor, pages, examples))

    def xpaths(self) -> dict[str, dict[str, str | None]]:
        """For each name, an `xpath` that gave the same values on every sample, or None, and its `regex`."""
        return all_exported(self._model)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the wrapper to `path` as JSON. A file that is there is replaced whole, or not at all.

        A wrapper that was given no name takes the file's.
        """
        if self.name == UNNAMED:
            for version in (self._model, *self._model.earlier):
                version.name = Path(path).stem
        file.save(self._model, Path(path))

    def __reduce__(self) -> tuple[type["Wrapper"], tuple[Model]]:
        return Wrapper, (self._model,)

    def _repr_html_(self) -> str:
        rows = [
            [entry.path, *getattr(entry.part, "samples", ["a list of records"])]
            for entry in edit.entries(self._model)
        ]
        return tables_html(
            f"{self.name}, learned from {self._model.sample_count} pages", [], [("", [], rows)]
        )

    def __repr__(self) -> str:
        model = self._model
        counts = f"{len(model.fields)} fields, {len(model.keys)} keys, {len(model.records)} lists"
        return f"<Wrapper {self.name!r}: {counts}>"


class Router:
    """Several wrappers. Each page goes to the one that fits it best, which `Result.wrapper` names."""

    def __init__(self, wrappers: Iterable[Wrapper]) -> None:
        self.wrappers = list(wrappers)
        self._dispatcher = Dispatcher([wrapper._model for wrapper in self.wrappers])

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Router":
        """Open every wrapper in a folder."""
        return cls(Wrapper(stored.model) for stored in file.load_folder(Path(folder)))

    def apply(self, page: PageLike, *, metadata: bool = False, explain: bool = False) -> Result:
        """As `Wrapper.apply`, with the wrapper that fits the page. A page that none fits is a "mismatch"."""
        return self._dispatcher.apply(checked(page), Extras(metadata, explain))

    def apply_many(
        self,
        pages: Iterable[PageLike],
        jobs: int = 1,
        *,
        scheduler: str | None = None,
        metadata: bool = False,
        explain: bool = False,
    ) -> Iterator[Result]:
        """As `Wrapper.apply_many`, with the wrapper that fits each page."""
        return apply_all(self._dispatcher, pages, jobs, scheduler, Extras(metadata, explain))


def cluster(pages: Iterable[PageLike], jobs: int = 1) -> list[int | None]:
    """Each page's group, 0 being the commonest template; None for a stray or unreadable page."""
    from wrapper.batch.sorting import sort_pages

    return [page.group for page in sort_pages(pages, jobs)]


def crawl(
    start: str | Iterable[str] | None,
    folder: str | os.PathLike[str],
    *,
    on_page: Callable[[PageLike], object] | None = None,
    if_due: bool = False,
    reset: bool = False,
    headers: Mapping[str, str] | None = None,
    cookies: PathLike | None = None,
    **settings: Any,
) -> Crawl:
    """Collect the pages from `start` on into `folder`, or go on with or repeat the crawl that is there.

    `settings` are the command's options, such as `patterns`, `process`, `max_pages` and `delay`. Those that
    are left out stay as they were saved, unless `reset`. `on_page` is called with each page that is kept.
    `headers` go only to the start's hosts. `cookies` is the path of a cookies.txt file. Neither is saved.
    """
    from wrapper.crawling.crawler import run, settings_for
    from wrapper.crawling.credentials import Credentials

    settings["start"] = start if start is None or isinstance(start, str) else list(start)
    credentials = Credentials(headers, cookies)
    run(Path(folder), settings_for(Path(folder), settings, reset), if_due, on_page, None, credentials)
    return Crawl(folder)


def fetch(
    url: str, *, headers: Mapping[str, str] | None = None, cookies: PathLike | None = None, **settings: Any
) -> Page:
    """One page, fetched as the crawler would. `settings` are crawl's, such as `render` and `timeout`."""
    from wrapper.crawling.credentials import Credentials
    from wrapper.crawling.single import fetching

    with fetching([url], settings, Credentials(headers, cookies)) as get:
        return get(url)


def scrape(
    url: str | Iterable[str],
    schema: object = None,
    *,
    details: bool = True,
    folder: PathLike | None = None,
    choose: Callable[[list[dict[str, Any]]], Mapping[str, str]] | None = None,
    headers: Mapping[str, str] | None = None,
    cookies: PathLike | None = None,
    **settings: Any,
) -> list[dict[str, Any]]:
    """A flat row for each item of the listing at `url`, from all its pages and from the item's own page.

    `url` is a page, a JSON API or a sitemap, or several of one template. `headers` and `cookies` are as for
    `crawl`. With a `schema` or with `choose`, as for `learn`, the rows have just those columns. `settings`
    are crawl's, such as `delay` and `max_pages`. With `folder`, the pages and the wrappers are kept there,
    and a later call goes on from them. If rows may be lacking, `warnings.warn` says why, and so does a
    key `incomplete` in each row.
    """
    from wrapper.crawling.credentials import Credentials
    from wrapper.scraping.scrape import ScrapeRequest, scraping

    request = ScrapeRequest(
        [url] if isinstance(url, str) else list(url),
        settings,
        details,
        schema,
        choose,
        Credentials(headers, cookies),
    )
    with (
        nullcontext(folder) if folder else TemporaryDirectory() as place,
        scraping(Path(place), request) as done,
    ):
        for message in (*(f"{gap} The table may lack rows." for gap in done.table.gaps), *done.warnings):
            warn(message, stacklevel=2)
        names = [column.name for column in done.table.header()]
        return [dict(zip(names, done.table.cells(item))) for item in done.items()]


def learn(
    pages: Iterable[PageLike],
    examples: Mapping[Any, Mapping[str, Any]] | None = None,
    *,
    name: str = UNNAMED,
    content: bool = False,
    kind: str | None = None,
    like: "Wrapper | PathLike | Iterable[Wrapper | PathLike]" = (),
    schema: object = None,
    known: object = None,
    key: str | None = None,
    choose: Callable[[list[dict[str, Any]]], Mapping[str, str]] | None = None,
) -> Wrapper:
    """Learn from pages of one template: all their data or, with `examples`, the fields named there.

    `content` asks a taught wrapper for the main text too. Four arguments say what is wanted without examples,
    and beside any of them, `examples` correct or add single fields:

    - `schema` is a JSON Schema or its path, a pydantic model, a dataclass, a TypedDict or a list of names.
    - `kind` ("article", "product" or "recipe") is a built-in schema.
    - `like` has wrappers that were taught on other sites.
    - `known` has rows that are mostly right: dicts, a CSV, .xlsx or JSON file, or a function from a
      page's text to a dict. `key` is their column with each page's address or file name.

    Without any of these, `choose` may be your judge of the columns. It gets the offers, each with an `id`,
    and returns a name for each id to keep.
    """
    from wrapper.learning.from_examples.teach import teach_model
    from wrapper.learning.learner import learn_model  # applying a wrapper needs none of it
    from wrapper.learning.provenance import step_of

    others = [like] if isinstance(like, Wrapper | str | os.PathLike) else like
    teachers = [(other if isinstance(other, Wrapper) else load(other))._model for other in others]
    is_guessed = bool(teachers) or any(given is not None for given in (kind, schema, known, key))
    if choose is not None and (is_guessed or examples is not None):
        raise WrapperError(
            "A judge chooses the columns, so give no examples, schema, kind or known rows too."
        )
    if is_guessed:
        from wrapper.learning.from_guesses import teach_from_guesses, wish_of

        lesson = teach_from_guesses(
            pages, wish_of(_kind(kind), teachers, schema, known, key), name, examples, content
        )
    elif examples is None:
        lesson = learn_model(pages, name, choose)
    else:
        lesson = teach_model(pages, examples, name, content)
    last_step(lesson.model).pages = step_of(lesson.survey.samples).pages
    return Wrapper(lesson.model, lesson.warnings, lesson.confidence, lesson.agreement)


def _kind(name: str | None) -> Kind | None:
    return None if name is None else kind_named(name)


def build(path: str | os.PathLike[str]) -> Wrapper:
    """Make the wrapper that a decisions file describes. The same file and pages give the same bytes."""
    from wrapper.decisions.build import built

    def first(pages: Iterable[PageLike], examples: Any, **options: Any) -> tuple[Model, list[Notice]]:
        learned = learn(pages, examples, **options)
        return learned._model, learned.warnings

    return Wrapper(*built(Path(path), first))


def changes(old: Run, new: Run, *, records: str | None = None, key: str | Iterable[str] = ()) -> Changes:
    """What was added, removed or changed between two runs, each a JSON Lines file or an iterable of results.

    Pages are compared or, with `records`, the rows of that list. `key` is the column, or the columns, that
    tell rows apart. Iterate over the result for the changes; after that, its attributes sum them up.
    """
    return Changes(old, new, records, [key] if isinstance(key, str) else list(key))


def load(path: str | os.PathLike[str]) -> Wrapper:
    """Open a saved wrapper."""
    return Wrapper(file.load(Path(path)).model)


def read(page: PageLike, *, kind: str | None = None, records: bool = False, explain: bool = False) -> Result:
    """The content and metadata of a lone page, with no wrapper.

    `kind` ("article", "product" or "recipe") adds that kind's standard `fields`, and `explain` their
    `evidence`. A page of another kind is a "mismatch". With `records`, the result has the page's lists, the
    main one first, its `pairs` and its `next_page` instead.
    """
    from wrapper.applying.lone import failed_alone, read_alone

    wanted = _kind(kind)
    if records:
        from wrapper.applying.lone_lists import read_records

        if wanted:
            raise WrapperError("A kind gives a page's fields, and records its lists. Ask for one at a time.")
        return attempt(
            checked(page), partial(read_records, explain=explain), partial(failed_alone, kind=None)
        )
    return attempt(
        checked(page), partial(read_alone, kind=wanted, explain=explain), partial(failed_alone, kind=wanted)
    )
