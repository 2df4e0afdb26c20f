"""The wrappers and the columns of a run: the saved ones, unless something else is asked for now."""

from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple

import msgspec

from wrapper.applying.extractor import Extractor
from wrapper.errors import WrapperError
from wrapper.judges.outside import Choose
from wrapper.meaning.schema import wanted_in
from wrapper.meaning.wanted import Wanted
from wrapper.model import file
from wrapper.model.rules import Model
from wrapper.page.parse import Document
from wrapper.scraping.folder import Folder
from wrapper.scraping.judge_items import ColumnChoice
from wrapper.scraping.layout import TableLayout, first_layout, load_layout, sources_of
from wrapper.scraping.learn_wrappers import Asked, Wrappers


class Prepared(NamedTuple):
    listing: Model
    detail: Model | None
    layout: TableLayout
    may_adapt: bool = False  # the items' wrapper is new and untaught, so it may gain layouts
    note: str = ""


class Moved(NamedTuple):
    """The start address is another than the last run's."""

    first: Document
    is_another_site: bool


def asked_for(schema: object, choose: Choose | None) -> Asked:
    """A schema describes one item, or is a list of them."""
    if schema is None:
        return Asked((), choose)
    if choose:
        raise WrapperError("A schema says which columns are wanted, so give it or a judge, and not both.")
    wanted: list[Wanted] = wanted_in(schema)
    return Asked(wanted[0].columns if len(wanted) == 1 and wanted[0].columns else wanted)


def saved(folder: Folder, details: bool, choice: ColumnChoice | None = None) -> Prepared:
    listing, detail = folder.wrappers()
    sources = sources_of(listing, detail)
    if folder.columns.exists():
        layout = load_layout(folder.columns, sources)
        layout.follow(sources)
    else:
        layout = first_layout(sources, choice or ColumnChoice(is_closed=bool(listing.choices)))
    return Prepared(listing, detail if details else None, layout)


def prepared(
    folder: Folder, asked: Asked, details: bool, moved: Moved | None, learn: Callable[[], Wrappers]
) -> Prepared:
    record = folder.record
    reason = _why_outdated(folder, asked, moved) if folder.listing.exists() else ""
    lacks_its_judge = record.judge and not asked.choose
    lacks_detail = details and not (folder.detail.exists() or record.needs_no_details or lacks_its_judge)
    if folder.listing.exists() and not (reason or lacks_detail):
        record.schema = _digest(asked.wanted)
        return saved(folder, details)
    listing, detail, choice, record.needs_no_details = learn()
    note = ""
    if reason:
        note = f"{reason}, so the wrappers were learned anew. The old ones are in {folder.set_aside()}."
    is_new = detail is not None and not folder.detail.exists()
    # The cards' columns were judged without the items' pages, so they give way unless they were edited.
    if not folder.listing.exists() or (is_new and _is_unedited(folder)):
        file.save(listing, folder.listing)
        folder.columns.unlink(missing_ok=True)
        record.learned_listing = _digest(folder.listing.read_bytes())
    if detail and is_new:
        file.save(detail, folder.detail)
    record.schema, record.judge = _digest(asked.wanted), _judge_of(asked)
    ready = saved(folder, details, choice)
    ready.layout.is_settled = ready.layout.is_settled and not is_new
    ready.layout.save(folder.columns)
    folder.save_record()
    return ready._replace(may_adapt=is_new and not choice.is_closed, note=note)


def _is_unedited(folder: Folder) -> bool:
    return _digest(folder.listing.read_bytes()) == folder.record.learned_listing


def _why_outdated(folder: Folder, asked: Asked, moved: Moved | None) -> str:
    record = folder.record
    if record.schema is None and asked.wanted:  # an earlier release kept only the columns' names
        shown = [column.name for column in saved(folder, True).layout.columns if not column.is_dropped]
        if [name.removeprefix("item.") for name in shown] != [field.name for field in asked.wanted]:
            return "Other fields are asked for"
    if record.schema not in (None, _digest(asked.wanted)):
        return "Other fields are asked for"
    if asked.choose and record.judge != _judge_of(asked):
        return "Another judge is to choose the columns"
    if moved and moved.is_another_site:
        return "The address is of another site"
    if moved:
        listing = folder.wrappers()[0]
        reading = Extractor(listing).read(moved.first)
        if reading.problems() or not reading.values.lists[listing.records[0].name].rows:
            return "The listing at this address is of another template"
    return ""


def _judge_of(asked: Asked) -> str:
    """A command's judge is called after the command."""
    return _digest(getattr(asked.choose, "__qualname__", type(asked.choose).__name__)) if asked.choose else ""


def _digest(value: object) -> str:
    return sha256(msgspec.json.encode(value)).hexdigest()[:16] if value else ""
