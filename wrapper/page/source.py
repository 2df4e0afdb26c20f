"""A page as the caller gives it: a path, bytes, HTML or JSON, a `Page` or an HTTP response."""

import os
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Protocol

from w3lib.encoding import http_content_type_encoding

from wrapper.errors import PageError
from wrapper.page.json_reply import JSON_START

# The largest real pages, such as a whole standard on one page, are about 15 MB.
MAX_PAGE_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Page:
    """HTML with what is known about it. `encoding` overrides what the bytes declare."""

    html: str | bytes = field(repr=False)
    _: KW_ONLY
    name: str | None = None
    url: str | None = None
    encoding: str | None = None
    fetched_at: str | None = field(default=None, compare=False)  # in ISO 8601


@dataclass(frozen=True)
class PageFile(os.PathLike[str]):
    """A path with the encoding to read it in."""

    path: str
    encoding: str | None = None
    folder: str = ""  # that a relative path starts from

    def __fspath__(self) -> str:
        return self.path

    @classmethod
    def anchored(cls, path: os.PathLike[str]) -> "PageFile":
        return cls(os.fspath(path), getattr(path, "encoding", None), os.getcwd())


@dataclass(frozen=True)
class Unreadable:
    """A page that an archive should have had. It keeps its turn, and becomes an error there."""

    name: str
    message: str


class Response(Protocol):
    """A response of requests, httpx or Scrapy."""

    @property
    def url(self) -> Any: ...

    @property
    def headers(self) -> Any: ...


PageLike = Page | os.PathLike[str] | bytes | str | Response | Unreadable


def too_large(name: str | None) -> PageError:
    return PageError(f"{name or 'The page'} is larger than the limit of {MAX_PAGE_BYTES >> 20} MB.")


def _printable(name: str) -> str:
    """A file name in another encoding holds bytes that no output could take."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def name_of(given: PageLike) -> str | None:
    if isinstance(given, Page):
        return _printable(given.name) if given.name else given.url
    if isinstance(given, Unreadable):
        return given.name
    if isinstance(given, os.PathLike):
        return _printable(os.fspath(given))
    return str(given.url) if hasattr(given, "url") else None


def checked(given: PageLike) -> PageLike:
    """A wrong argument is the caller's fault and raises now. A file is read later, and may fail then."""
    return given if isinstance(given, os.PathLike | Unreadable) else as_page(given)


def as_page(given: PageLike) -> Page:
    if isinstance(given, Page):
        return given
    if isinstance(given, os.PathLike):
        return _read(given if isinstance(given, PageFile) else PageFile(os.fspath(given)))
    if isinstance(given, Unreadable):
        raise PageError(given.message)
    if isinstance(given, bytes | bytearray):
        return Page(bytes(given))
    if isinstance(given, str):
        if "<" not in given and given.strip() and not JSON_START.match(given):
            raise PageError(
                f"{given[:80]!r} holds no HTML. To read a file, pass pathlib.Path(...); "
                "to read an address, pass wrapper.fetch(...)."
            )
        return Page(given)
    body = getattr(given, "content", None) if hasattr(given, "content") else getattr(given, "body", None)
    if not isinstance(body, bytes) or not hasattr(given, "headers"):
        raise PageError(
            f"A page is a Path, bytes, an HTML str, a Page or a response, not {type(given).__name__}."
        )
    content_type = given.headers.get("Content-Type") or ""
    if isinstance(content_type, bytes):
        content_type = content_type.decode("latin-1")
    return Page(body, url=str(given.url), encoding=http_content_type_encoding(content_type))


def _read(source: PageFile) -> Page:
    path, encoding = source.path, source.encoding
    try:
        with open(os.path.join(source.folder, path), "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > MAX_PAGE_BYTES:
                raise too_large(path)
            return Page(file.read(), name=_printable(path), encoding=encoding)
    except OSError as error:
        raise PageError(f"Can't read {path}: {error.strerror}.") from error
