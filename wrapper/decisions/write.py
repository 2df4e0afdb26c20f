"""Writing out what a user decided about a wrapper."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

import msgspec

from wrapper.decisions.read import with_digests
from wrapper.decisions.settings import settings_of
from wrapper.learning.update.recover import recovered
from wrapper.model.history import is_rows
from wrapper.model.rules import Key, Model, Step, TaughtPage
from wrapper.page.source import PageFile, PageLike, name_of
from wrapper.sources.files import find_pages

LINE_WIDTH = 100
HEADING = "# `wrapper build` makes the wrapper from this file, and `wrapper check` tests it."


@dataclass
class _DecisionsWriter:
    arguments: Sequence[str]
    folder: Path
    found: Mapping[str, PageLike]  # by digest
    lines: list[str] = field(default_factory=list)

    def put(self, **values: Any) -> None:
        self.lines += [_line(key, value) for key, value in values.items() if value]

    def table(self, title: Sequence[str], values: Mapping[str, Any]) -> None:
        if values:
            self.lines += ["", f"[{'.'.join(map(_key, title))}]", *map(_line, values, values.values())]

    def pages(self, step: Step, examples: Sequence[TaughtPage]) -> None:
        pages = [self.found[digest] for digest in step.pages if digest in self.found]
        lost = [example.page for example in examples if example.digest not in self.found and example.page]
        if not step.pages or len(pages) < len(step.pages):
            self.lines.append("# Some sample pages were not at hand. Add their paths.")
        if all(isinstance(page, PageFile) for page in pages):
            paths = sorted(self._relative(name_of(page) or "") for page in pages)
            self.lines.append(_line("pages", paths + lost))
        else:  # members of an archive or a crawl have no paths
            self.put(pages=list(map(self._relative, self.arguments)), digests=step.pages)
        self.put(encoding=next((page.encoding for page in pages if isinstance(page, PageFile)), None))

    def _relative(self, path: str) -> str:
        return PurePath(os.path.relpath(path, self.folder)).as_posix()

    def examples(self, step: Step, examples: Sequence[TaughtPage], title: Sequence[str]) -> None:
        names = [name_of(self.found[digest]) or "" for digest in step.pages if digest in self.found]
        for number, example in enumerate(examples):
            page = self.found.get(example.digest)
            key = getattr(page, "url", None) or (page and _shortest_name(name_of(page) or "", names))
            self.table([*title, "examples", key or example.page or str(number)], example.values)


def decisions_text(
    model: Model, arguments: Sequence[str], folder: Path, encoding: str | None = None
) -> tuple[str, list[str]]:
    """The file, and a word on each thing that it lacks."""
    notes: list[str] = []
    steps, examples = model.steps or [Step()], model.examples
    if not steps[0].pages and arguments:
        steps, examples, notes = recovered(model, find_pages(arguments, encoding))
    wanted = {digest for step in steps for digest in step.pages}
    found = with_digests(find_pages(arguments, encoding), wanted) if arguments else {}
    if not arguments:
        notes.append(
            "No pages were given, so the file can't say where the samples lie. Give them, or add them to it."
        )
    elif len(found) < len(wanted):
        notes.append(f"Only {len(found)} of the {len(wanted)} sample pages are among these. Add the others.")
    writer = _DecisionsWriter(arguments, folder, found, [HEADING])
    reads_content = model.content is not None or any("content" in step.drop for step in steps)
    writer.put(
        name=model.name, kind=model.kind, content=model.taught and reads_content, decimal=model.decimal
    )
    for number, step in enumerate(steps):
        title = ["update"] if number else []
        of_this_step = [example for example in examples if example.step == number]
        keys = model.keys if step is steps[-1] else []
        if number:
            writer.lines += ["", "[[update]]"]
        writer.pages(step, of_this_step)
        taken = {*step.drop, *step.rename, *(field.name for field in model.fields)}
        writer.put(drop=step.drop + [_key_path(key, taken) for key in keys if key.dropped])
        if not number:
            writer.put(guessed=step.guessed)
            writer.table(["choices"], model.choices)
        writer.examples(step, of_this_step, title)
        writer.table([*title, "rename"], step.rename | dict(_key_names(keys, taken)))
    for path, settings in settings_of(model).items():
        writer.table(["fields", path], msgspec.to_builtins(settings))
    return "\n".join(writer.lines) + "\n", notes


def _key_path(key: Key, taken: set[str]) -> str:
    return f"pairs.{key.label}" if key.label in taken or not key.samples else key.label


def _key_names(keys: Sequence[Key], taken: set[str]) -> Iterator[tuple[str, str]]:
    """A label joins another after that one has its name."""
    names = {key.label: key.name or key.label for key in keys}
    yield from ((_key_path(key, taken), key.name) for key in keys if key.name and not key.dropped)
    yield from ((_key_path(key, taken), names[key.joins]) for key in keys if key.joins)


def _shortest_name(name: str, others: Sequence[str]) -> str:
    """As much of the path's end as tells it from the others."""
    parts = PurePath(name).parts
    ends = (parts[-count:] for count in range(1, len(parts) + 1))
    telling = (end for end in ends if sum(PurePath(other).parts[-len(end) :] == end for other in others) < 2)
    return "/".join(next(telling, parts))


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _inline(name)


def _line(key: str, value: Any) -> str:
    line = f"{_key(key)} = {_inline(value)}"
    if isinstance(value, list) and (is_rows(value) or len(line) > LINE_WIDTH):
        return "\n".join([f"{_key(key)} = [", *(f"  {_inline(item)}," for item in value), "]"])
    return line


def _reads_better_as_literal(text: str) -> bool:
    """Return whether it would need escapes in double quotes, and TOML allows it in single ones."""
    needs_escapes = "\\" in text or '"' in text
    return needs_escapes and "'" not in text and text.isprintable()


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_inline(inner)}" for key, inner in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, str) and _reads_better_as_literal(value):
        return f"'{value}'"
    # TOML spells strings, numbers and booleans as JSON does, but has no null and forbids one more character.
    return msgspec.json.encode("" if value is None else value).decode().replace("\x7f", "\\u007f")
