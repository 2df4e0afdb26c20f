"""Reading a decisions file, and finding the pages that it names. See docs/decisions.md."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, time
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
from w3lib.encoding import read_bom, resolve_encoding

from wrapper.decisions.settings import RuleSettings, listed
from wrapper.errors import PageError, WrapperError, WrapperFileError
from wrapper.learning.from_examples.examples import Written
from wrapper.learning.provenance import digest_of
from wrapper.page.parse import parse
from wrapper.page.source import PageLike, as_page, name_of
from wrapper.sources.files import find_pages

MAX_FILE_BYTES = 16 * 2**20  # a file with a hundred examples has some 50 KB


class Learning(msgspec.Struct, forbid_unknown_fields=True):
    """The first learning or an update, with the drops and renames that follow it."""

    pages: str | list[str]
    only: str | list[str] = []
    digests: list[str] = []
    encoding: str | None = None
    examples: dict[str, Any] = {}
    drop: str | list[str] = []
    rename: dict[str, str] = {}


class Decisions(Learning):
    name: str = ""
    kind: str = ""
    schema: str | list[str] = ""  # the path of a JSON Schema, or names
    content: bool = False
    choices: dict[str, str] = {}
    guessed: list[str] = []
    decimal: str = ""
    update: list[Learning] = []
    fields: dict[str, RuleSettings] = {}


KEYS = [field.encode_name for kind in (Decisions, RuleSettings) for field in msgspec.structs.fields(kind)]


def read_decisions(path: Path) -> Decisions:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise WrapperFileError(
                f"{path} is too large for decisions: the limit is {MAX_FILE_BYTES >> 20} MB."
            )
        data = path.read_bytes()
    except OSError as error:
        raise WrapperFileError(f"Can't read the decisions {path}: {error.strerror}.") from error
    return parse_decisions(data, path)


def parse_decisions(data: bytes, path: Path) -> Decisions:
    encoding, bom = read_bom(data)
    if data.lstrip()[:1] == b"{":
        raise WrapperFileError(f"{path} is JSON. `wrapper decisions` writes a wrapper's decisions as TOML.")
    try:
        plain = tomllib.loads(data[len(bom or b"") :].decode(encoding or "utf-8"), parse_float=Written)
        for step in (plain, *(plain["update"] if isinstance(plain.get("update"), list) else ())):
            for key in step.keys() & {"rename", "fields"} if isinstance(step, dict) else ():
                step[key] = (
                    dict(_by_path(step[key], key == "fields")) if isinstance(step[key], dict) else step[key]
                )
        decisions = msgspec.convert(_dates_as_text(plain), Decisions)
    except UnicodeDecodeError as error:
        raise WrapperFileError(f"{path} is not in UTF-8. Save it again in that encoding.") from error
    except msgspec.ValidationError as error:
        raise WrapperFileError(f"{path}: {error}.{_hint(str(error))}") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WrapperFileError(
            f"{path} is not valid TOML: {error}. Put text with a backslash in 'single quotes', "
            'names that are not plain letters in quotes, and "" for an absent value.'
        ) from error
    decisions.name = decisions.name or path.stem
    return decisions


def _hint(message: str) -> str:
    unknown = re.search(r"unknown field `(.*?)`", message)
    if not unknown:
        return ""
    if unknown[1] in KEYS:
        return f" Move {unknown[1]} to where it belongs: a line after a [table] is part of that table."
    close = get_close_matches(unknown[1], KEYS, 1)
    return f" Did you mean {close[0]}?" if close else f" The keys are {', '.join(KEYS)}."


def _by_path(table: Mapping[str, Any], are_settings: bool, parent: str = "") -> Iterator[tuple[str, Any]]:
    """TOML nests `offers.price` if it is written without quotes."""
    for name, value in table.items():
        if not isinstance(value, dict):
            yield parent + name, value
            continue
        direct = {}
        for key, setting in value.items():
            if are_settings and not isinstance(setting, dict):
                direct[key] = float(setting) if isinstance(setting, float) else setting
        if direct:
            yield parent + name, direct
        inner = {key: setting for key, setting in value.items() if key not in direct}
        yield from _by_path(inner, are_settings, f"{parent}{name}.")


def _dates_as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _dates_as_text(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_dates_as_text, value))
    return str(value) if isinstance(value, date | time) else value


def pages_of(step: Learning, folder: Path) -> list[PageLike]:
    """Paths start at the folder of the decisions file."""
    if not step.pages:
        raise WrapperError('No sample pages are named. Write them as pages = ["samples"].')
    if step.encoding and not resolve_encoding(step.encoding):
        raise WrapperError(
            f"{step.encoding!r} is not an encoding. Try a name such as utf-8, gbk or shift_jis."
        )
    paths = [os.path.normpath(folder / page.replace("\\", "/")) for page in listed(step.pages)]
    pages = find_pages(paths, step.encoding, listed(step.only))
    if not step.digests:
        return list(pages)
    found = with_digests(pages, set(step.digests))
    if missing := [digest for digest in step.digests if digest not in found]:
        raise WrapperError(
            f"No page in {', '.join(paths)} has the digest {missing[0]}, so a sample has changed or gone. "
            "Restore it, or remove the digest."
        )
    return list(found.values())


def samples_of(decisions: Decisions, folder: Path) -> dict[str | None, PageLike]:
    """The pages of all steps, each once."""
    return {name_of(page): page for step in (decisions, *decisions.update) for page in pages_of(step, folder)}


def with_digests(pages: Iterator[PageLike], wanted: set[str]) -> dict[str, PageLike]:
    """The first page with each of these digests."""
    found: dict[str, PageLike] = {}
    for page in pages:
        with suppress(PageError):
            if (digest := digest_of(parse(as_page(page)))) in wanted:
                found.setdefault(digest, page)
        if len(found) == len(wanted):
            break
    return found
