"""A page as the caller gives it: a path, bytes, HTML, a `Page` or an HTTP response."""

import os
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Protocol

from w3lib.encoding import http_content_type_encoding

from wrapper.errors import PageError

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


@dataclass(frozen=True)
class PageFile(os.PathLike[str]):
    """A path with the encoding to read it in."""

    path: str
    encoding: str | None = None

    def __fspath__(self) -> str:
        return self.path


class Response(Protocol):
    """A response of requests, httpx or Scrapy."""

    @property
    def url(self) -> Any: ...

    @property
    def headers(self) -> Any: ...


PageLike = Page | os.PathLike[str] | bytes | str | Response


def too_large(name: str | None) -> PageError:
    return PageError(f"{name or 'The page'} is larger than the limit of {MAX_PAGE_BYTES >> 20} MB.")


def name_of(given: PageLike) -> str | None:
    if isinstance(given, Page):
        return given.name or given.url
    if isinstance(given, os.PathLike):
        return os.fspath(given)
    return str(given.url) if hasattr(given, "url") else None


def as_page(given: PageLike) -> Page:
    if isinstance(given, Page):
        return given
    if isinstance(given, os.PathLike):
        return _read(os.fspath(given), given.encoding if isinstance(given, PageFile) else None)
    if isinstance(given, bytes | bytearray):
        return Page(bytes(given))
    if isinstance(given, str):
        if "<" not in given and given.strip():
            raise PageError(
                f"{given[:80]!r} holds no HTML. To read a file, pass pathlib.Path(...); "
                "to read an address, fetch it and pass the response."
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


def _read(path: str, encoding: str | None) -> Page:
    try:
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size > MAX_PAGE_BYTES:
                raise too_large(path)
            return Page(file.read(), name=path, encoding=encoding)
    except OSError as error:
        raise PageError(f"Can't read {path}: {error.strerror}.") from error
