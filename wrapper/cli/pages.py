"""The pages that a command's arguments stand for, web addresses included."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from wrapper.cli.options import credentials
from wrapper.sources import files
from wrapper.sources.files import Source


def is_address(argument: str) -> bool:
    return bool(re.match(r"(?i)https?://", argument))


def find_pages(
    arguments: Sequence[str], encoding: str | None = None, only: Sequence[str] = ()
) -> Iterator[Source]:
    if not any(map(is_address, arguments)):
        return files.find_pages(arguments, encoding, only)
    from wrapper.crawling.single import fetched  # files need none of it

    runs = [
        fetched(list(run), encoding, credentials())
        if are_addresses
        else files.find_pages(list(run), encoding)
        for are_addresses, run in groupby(arguments, is_address)
    ]
    return files.fitting(chain(*runs), only) if only else chain(*runs)


def count_pages(arguments: Sequence[str], only: Sequence[str] = ()) -> int | None:
    count = files.count_pages([argument for argument in arguments if not is_address(argument)], only)
    return None if count is None else count + sum(map(is_address, arguments))


def can_be_read_once(arguments: Sequence[str]) -> bool:
    """Standard input can't be read again, and an address should not be fetched again."""
    return "-" in arguments or any(map(is_address, arguments))
