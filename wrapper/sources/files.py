"""The pages that a command's arguments stand for."""

import glob
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from wrapper.errors import PageError
from wrapper.page.source import Page, PageFile, PageLike, Unreadable, name_of
from wrapper.sources import crawl_folder
from wrapper.sources.archives import ARCHIVE_NAME, WARC_NAME, Archive, UnreadPages
from wrapper.sources.patterns import Patterns, spellings

PAGE_NAME = re.compile(r"(?i)\.(?:[sxm]?html?|mht|xht|php|aspx?|jsp)(?:\.gz)?$")
JSON_NAME = re.compile(r"(?i)\.json(?:\.gz)?$")
# Where browsers put a saved page's images, scripts and frames.
RESOURCE_FOLDER = re.compile(r"(?i).+(?:[_.]files|-Dateien|_fichiers|_archivos|_arquivos|_bestanden)")

Source = Page | PageFile | Unreadable


class _Stream(str):
    """The name of standard input, or of a pipe that was asked for by name. No worker can read it."""


class _ItemPages(str):
    """The folder of a scrape, which stands for the pages of its items."""


def is_a_scrape(path: str | Path) -> bool:
    return (
        Path(path, crawl_folder.SCRAPED_CRAWL, crawl_folder.INDEX).is_file()
        and Path(path, "listing.json").is_file()
    )


def is_page_name(name: str) -> bool:
    return bool(PAGE_NAME.search(name))


def several(pages: Iterable[PageLike]) -> Iterable[PageLike]:
    """A lone page stands for a list of one, and a folder for the pages in it."""
    if isinstance(pages, os.PathLike):
        return find_pages([os.fspath(pages)])
    return [pages] if isinstance(pages, str | bytes | Page) else pages


def find_pages(
    arguments: Sequence[str], encoding: str | None = None, only: Sequence[str] = ()
) -> Iterator[Source]:
    """An argument that stands for no page is refused before any is read."""
    for argument in arguments:
        if next(_paths(argument), None) is None:
            raise PageError(_why_none(argument))
    pages = (page for argument in arguments for path in _paths(argument) for page in _pages(path, encoding))
    return fitting(pages, only) if only else pages


def fitting(pages: Iterator[Source], only: Sequence[str]) -> Iterator[Source]:
    patterns, name, count = Patterns(only), "", 0
    for page in pages:
        if isinstance(page, UnreadPages):
            yield page
        elif patterns.allow(*spellings(name := name_of(page) or "")):
            count += 1
            yield page
    if not count:
        raise PageError(f"No page fits --only {', '.join(only)}. The pages have names such as {name}.")


def count_pages(arguments: Sequence[str], only: Sequence[str] = ()) -> int | None:
    """None if only reading them all would tell."""
    count = 0
    for path in (path for argument in arguments for path in _paths(argument)):
        if isinstance(path, Unreadable):
            count += 1
            continue
        if only or isinstance(path, _Stream | _ItemPages) or ARCHIVE_NAME.search(path):
            return None
        count += crawl_folder.count_crawled(Path(path).parent) if _is_crawl(path) else 1
    return count


def _pages(path: str | Unreadable, encoding: str | None) -> Iterator[Source]:
    if isinstance(path, Unreadable):
        return iter([path])
    if isinstance(path, _Stream):
        return _streamed(path, encoding)
    if isinstance(path, _ItemPages):
        return _item_pages(Path(path, crawl_folder.SCRAPED_CRAWL), encoding)
    if _is_crawl(path):
        return crawl_folder.crawled_pages(Path(path).parent, encoding)
    if ARCHIVE_NAME.search(path):
        return Archive(path, encoding, _is_page_path).from_file(or_else=_is_json_path)
    return iter([PageFile(path, encoding)])


def _item_pages(crawl: Path, encoding: str | None) -> Iterator[Source]:
    """A scrape that fetched no items has only the pages of its listing."""
    of_items = next(crawl_folder.crawled_pages(crawl, of_items=True), None) is not None
    return crawl_folder.crawled_pages(crawl, encoding, of_items=of_items)


def _streamed(path: str, encoding: str | None) -> Iterator[Source]:
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as stream:
            yield from Archive(str(path), encoding, _is_page_path).from_stream(stream)
    except OSError as error:
        yield UnreadPages(str(path), f"Can't read {path}: {error.strerror}.")


def _is_crawl(path: str) -> bool:
    return os.path.basename(path) == crawl_folder.INDEX


def _why_none(argument: str) -> str:
    if os.path.isfile(os.path.join(argument, crawl_folder.INDEX)):
        return f"The crawl in {argument} holds no pages. Its report.csv tells why."
    if re.match(r"(?i)https?://", argument):
        return f"{argument} is an address. Fetch it first: wrapper crawl '{argument}' -o site --max-pages 20"
    if os.path.isdir(argument):
        pattern = os.path.join(argument, "*")
        return f"{argument} holds no .html or .json files. For archives or other names, give '{pattern}'."
    return f"There is no file or folder {argument}."


def _paths(argument: str) -> Iterator[str | Unreadable]:
    is_literal = argument == "-" or os.path.lexists(argument)
    for path in [argument] if is_literal else sorted(glob.iglob(argument, recursive=True), key=_natural):
        if is_literal and (path == "-" or _is_special(path)):
            yield _Stream(path)
        elif is_a_scrape(path):
            yield _ItemPages(path)
        elif not os.path.isdir(path):
            yield _not_a_file(path) if _is_special(path) else path
        elif is_literal or not ("**" in argument or _is_passed_over(os.path.basename(path))):
            yield from _in_folder(path)  # "**" lists what the folders hold by itself


def _in_folder(top: str) -> Iterator[str | Unreadable]:
    """JSON files are the pages only if there are no others. Beside HTML they are examples or wrappers."""
    pages = _walk(top, _is_page_path)
    leading = []
    for page in pages:
        leading.append(page)
        if not isinstance(page, UnreadPages):
            return chain(leading, pages)
    return _walk(top, _is_json_path)


def _walk(top: str, is_page: Callable[[str], bool]) -> Iterator[str | Unreadable]:
    """A folder's files come before its subfolders. Links to folders are not followed."""
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as entries:
                kinds = {entry.name: _kind(entry) for entry in entries}
        except OSError as error:
            name = name_of(PageFile(folder)) or ""
            yield UnreadPages(name, f"Can't list {name}: {error.strerror}.")
            continue
        if crawl_folder.INDEX in kinds:  # its WARC file holds earlier versions too
            kinds.pop(crawl_folder.FILES, None)
            kinds.pop(crawl_folder.PAGES, None)
            if crawl_folder.count_crawled(Path(folder)):
                yield os.path.join(folder, crawl_folder.INDEX)
        inner = []
        for name in sorted(kinds, key=_natural):
            path = os.path.join(folder, name)
            if kinds[name] == "folder":
                inner += [] if _is_passed_over(name) else [path]
            elif is_page(name) or WARC_NAME.search(name):
                if kinds[name] != "file" and _is_special(path):
                    yield _not_a_file(path)
                elif kinds[name] == "file" or not os.path.isdir(path):
                    yield path
        folders += reversed(inner)


def _kind(entry: os.DirEntry[str]) -> str:
    """The listing tells this without a further call to the system."""
    if entry.is_dir(follow_symlinks=False):
        return "folder"
    return "file" if entry.is_file(follow_symlinks=False) else "other"


def _is_special(path: str) -> bool:
    """Reading a pipe, a socket or a device may never end."""
    return not os.path.isfile(path) and not os.path.isdir(path) and os.path.exists(path)


def _not_a_file(path: str) -> Unreadable:
    name = name_of(PageFile(path)) or ""
    return Unreadable(name, f"{name} is a pipe or a device, not a file. To read it, give it by its name.")


def _is_page_path(path: str) -> bool:
    return is_page_name(path) and _is_in_sight(path)


def _is_json_path(path: str) -> bool:
    return bool(JSON_NAME.search(path)) and _is_in_sight(path)


def _is_in_sight(path: str) -> bool:
    *folders, name = path.split("/")
    return not name.startswith(".") and not any(map(_is_passed_over, folders))


def _is_passed_over(folder: str) -> bool:
    hidden = folder.startswith(".") and folder not in (".", "..")
    return hidden or folder == "__MACOSX" or bool(RESOURCE_FOLDER.fullmatch(folder))


def _natural(name: str) -> str:
    """2.html comes before 10.html."""
    return re.sub(r"\d+", lambda digits: f"{len(digits[0]):02}{digits[0]}", name)
