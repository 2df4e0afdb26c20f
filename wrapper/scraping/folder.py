"""The folder in which `scrape` keeps its pages, its wrappers and its columns."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from wrapper.errors import LearnError, WrapperError, WrapperFileError
from wrapper.files import write_atomically
from wrapper.model import file
from wrapper.model.rules import Model
from wrapper.sources.crawl_folder import SCRAPED_CRAWL


class Extent(msgspec.Struct):
    pages: int = 0
    page_size: int = 0


class Record(msgspec.Struct):
    """What the earlier runs were asked for, and how they ended."""

    schema: str | None = None  # a digest, or "" for no schema; an earlier release did not note it
    judge: str = ""  # a digest of the outside judge's command
    has_details: bool = True
    needs_no_details: bool = False  # the items have no pages, or the judge wanted nothing from them
    learned_listing: str = (
        ""  # a digest of the listing's wrapper as it was learned; an edit of the table clears it
    )
    gaps: list[str] = []
    extents: dict[str, Extent] = {}  # by the address of each listing
    was_cut_short: bool = False  # by the limit on pages
    output: str = ""  # the name of the last table, beside the folder
    columns: list[str] = []  # that were picked for it, if not all were
    incomplete: list[str] = []  # the names of the tables that were written though they may lack rows


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.crawl = path, path / SCRAPED_CRAWL
        self.listing, self.detail = path / "listing.json", path / "detail.json"
        self.columns, self._record = path / "columns.json", path / "runs.json"
        try:
            saved = self._record.read_bytes() if self._record.exists() else b"{}"
            self.record = msgspec.json.decode(saved, type=Record)
        except (msgspec.DecodeError, OSError) as error:
            raise WrapperError(f"{self._record} is damaged. Delete it, and run the command again.") from error

    def save_record(self) -> None:
        write_atomically(self._record, msgspec.json.encode(self.record).decode() + "\n")

    def wrappers(self) -> tuple[Model, Model | None]:
        try:
            listing = file.load(self.listing).model
            detail = file.load(self.detail).model if self.detail.exists() else None
        except WrapperFileError as error:
            advice = "Restore it, or delete it to have it learned anew."
            raise WrapperFileError(str(error).replace(file.REMEDY, advice)) from error
        if not listing.records:
            raise LearnError(
                f"{self.listing} reads no list. Teach it one, or delete it to have it learned anew."
            )
        return listing, detail

    def set_aside(self) -> Path:
        """Move the wrappers and the columns into a folder of their own, since they may hold edits."""
        aside = next(path for number in count(1) if not (path := self.path / f"earlier-{number}").exists())
        aside.mkdir()
        for path in filter(Path.exists, (self.columns, self.detail, self.listing)):
            path.rename(aside / path.name)
        return aside


@contextmanager
def locked(path: Path) -> Iterator[Folder]:
    """Keep other runs out of the folder until the block ends."""
    with ExitStack() as stack:
        try:
            path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path / ".lock", blocking=False))
        except Timeout:
            raise WrapperError(f"Another run is working in {path}. Wait for it, or stop it.") from None
        except OSError as error:
            raise WrapperError(f"Can't write in {path}: {error.strerror}.") from error
        yield Folder(path)
