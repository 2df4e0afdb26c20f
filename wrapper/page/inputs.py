"""The pages that a command's arguments stand for."""

import glob
import os
import re
import sys
from collections.abc import Iterator, Sequence

from wrapper.errors import PageError
from wrapper.page.source import MAX_PAGE_BYTES, Page, PageFile

PAGE_NAME = re.compile(r"(?i)\.(?:[sx]?html?|php|aspx?|jsp)$")
# Where browsers put a saved page's images, scripts and frames.
RESOURCE_FOLDER = re.compile(r"(?i)(.+)(?:[_.]files|-Dateien|_fichiers|_archivos|_arquivos|_bestanden)")


def is_page_name(name: str) -> bool:
    return bool(PAGE_NAME.search(name))


def find_pages(arguments: Sequence[str], encoding: str | None = None) -> Iterator[Page | PageFile]:
    """Files, folders, globs and "-". An argument that stands for no page is refused before any is read."""
    for argument in arguments:
        if next(_paths(argument), None) is None:
            raise PageError(_why_none(argument))
    return (_page(path, encoding) for argument in arguments for path in _paths(argument))


def _page(path: str, encoding: str | None) -> Page | PageFile:
    if path == "-":
        return Page(sys.stdin.buffer.read(MAX_PAGE_BYTES + 1), name="-", encoding=encoding)
    return PageFile(path, encoding)


def _why_none(argument: str) -> str:
    if re.match(r"(?i)https?://", argument):
        return f"{argument} is an address. Save the page, and give the file."
    if os.path.isdir(argument):
        pattern = os.path.join(argument, "*")
        return f"{argument} holds no .html files. For pages named otherwise, give a pattern: '{pattern}'."
    return f"There is no file or folder {argument}."


def _paths(argument: str) -> Iterator[str]:
    is_literal = argument == "-" or os.path.lexists(argument)
    for path in [argument] if is_literal else sorted(glob.iglob(argument, recursive=True), key=_natural):
        if not os.path.isdir(path):
            yield path
        elif is_literal or "**" not in argument:  # "**" lists what the folders hold by itself
            yield from _walk(path)


def _walk(top: str) -> Iterator[str]:
    for folder, inner, names in os.walk(top):
        inner[:] = sorted((name for name in inner if not _is_passed_over(name)), key=_natural)
        pages = [name for name in names if is_page_name(name) and not name.startswith(".")]
        yield from (os.path.join(folder, name) for name in sorted(pages, key=_natural))


def _is_passed_over(folder: str) -> bool:
    return folder.startswith(".") or folder == "__MACOSX" or bool(RESOURCE_FOLDER.fullmatch(folder))


def _natural(name: str) -> str:
    """2.html comes before 10.html."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) + name
