"""Noting in a wrapper which pages and examples it was learned from."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import PureWindowsPath
from typing import Any

from wrapper.model.history import is_rows
from wrapper.model.rules import Step, TaughtPage
from wrapper.page.parse import Document, parse
from wrapper.page.script_json import JSON_TEXT
from wrapper.template.samples import Sample

# Saved files name their pages by this digest, so neither these attributes nor their order may change.
DIGESTED = "class id href src data-src data-original srcset content datetime title alt".split()


def digest_of(document: Document) -> str:
    """Return a digest that is the same for a page in any encoding, with any line endings and any name."""
    document = parse(document.page) if document.shows_comments else document.parsed_by("lxml")
    if "<template" in document.html and document.reply is None:
        document = document.as_sent()
    words = []
    for element in document.root.iter():
        if not (element.tag == "meta" and (element.get("charset") or element.get("http-equiv"))):
            words += [str(element.tag), *(element.get(name, "") for name in DIGESTED)]
        words += filter(JSON_TEXT.match, element.values())
        words += [element.text or "", element.tail or ""]
    return sha256(" ".join(" ".join(words).split()).encode(errors="replace")).hexdigest()[:12]


def step_of(samples: Iterable[Sample]) -> Step:
    return Step(sorted({digest_of(sample.document) for sample in samples}))


def taught_pages(
    samples: Sequence[Sample], given: Mapping[int, Mapping[str, Any]], step: int = 0
) -> list[TaughtPage]:
    """Neither the pages' folder nor their order shows in the file, unless that order decides the fields'."""
    labelled = [sample for sample in samples if sample.position in given]
    if _names(given[sample.position] for sample in labelled) != _names(given.values()):
        labelled.sort(key=lambda sample: list(given).index(sample.position))
    return [
        TaughtPage(
            sample.document.url or PureWindowsPath(sample.document.page.name or "").name,
            digest_of(sample.document),
            _plain(given[sample.position]),
            step,
        )
        for sample in labelled
    ]


def _names(examples: Iterable[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for values in examples for name in values))


def _plain(value: Any) -> Any:
    """In one spelling: an absent value is null, and a number whose digits JSON would change is text."""
    if isinstance(value, Mapping):
        return {name: _plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value if is_rows(value) or item not in (None, "")]
    if isinstance(value, float):
        return float(value) if str(value) == repr(float(value)) else str(value)
    if isinstance(value, str):
        return value.encode(errors="replace").decode() or None
    return value
