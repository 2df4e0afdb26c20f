"""The highlighter's files: the wrapper, its examples, the journal of acts, and marks that were set aside."""

import json
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, cast

import msgspec

from wrapper.errors import LearnError, WrapperError
from wrapper.files import write_atomically
from wrapper.highlight.journal import MarksJournal
from wrapper.highlight.marked import Marks, Values
from wrapper.learning.from_examples.examples import as_example, read_examples
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.learning.from_examples.teach import examples_for
from wrapper.learning.provenance import digest_of
from wrapper.model import file
from wrapper.model.history import current_examples, paths_in, unconfirmed
from wrapper.model.rules import Model, TaughtPage


class Files:
    def __init__(self, output: Path) -> None:
        self.output = output
        self.examples = output.with_suffix(".examples.json")
        self.marks_file = output.with_suffix(".marks")
        self.aside = output.with_suffix(".aside.json")

    def saved(self) -> Model | None:
        """The wrapper as it is now, since `edit` may have changed it. Another file will be replaced."""
        with suppress(WrapperError):
            return file.load(self.output).model
        return None

    def journal(self) -> MarksJournal | None:
        if not self.marks_file.exists():
            return None
        try:
            plain = msgspec.json.decode(self.marks_file.read_bytes(), type=dict[str, Any])
            if "steps" not in plain:  # an earlier release kept only the unsaved marks
                return MarksJournal([msgspec.convert(plain, Marks)])
            journal = msgspec.convert(plain, MarksJournal)
            if not 0 <= journal.at < len(journal.steps):
                raise ValueError("it has no present step")
        except ValueError as error:
            raise WrapperError(f"{self.marks_file} is damaged ({error}). Delete it to go on.") from error
        return journal

    def digest(self) -> str:
        texts = [path.read_bytes() if path.is_file() else b"" for path in (self.output, self.examples)]
        return sha256(b"\0".join(texts)).hexdigest()

    def marks(self, start: Model | None) -> Marks:
        """Return the examples behind the wrapper that is started from. What it guessed is only assumed."""
        marks = Marks(aside=_read(self.aside) if self.aside.exists() else {})
        recorded = recorded_in(start)
        if self.examples.exists() and not (start and start.examples and self._is_wrapper_newer()):
            marks.examples = _read(self.examples)
        else:
            marks.examples = {key: example.values for key, example in recorded.items()}
        guessed = unconfirmed(start) if start else set()
        for key, values in marks.examples.items():
            if isinstance(values, dict):
                marks.assumed[key] = [path for path in paths_in(values) if path in guessed]
        return marks

    def _is_wrapper_newer(self) -> bool:
        """If it is not, the user has edited the examples by hand."""
        return not self.output.exists() or self.output.stat().st_mtime >= self.examples.stat().st_mtime

    def keep(self, journal: MarksJournal) -> None:
        write_atomically(self.marks_file, msgspec.json.encode(journal).decode())

    def save(self, model: Model, marks: Marks) -> None:
        _write(self.examples, marks.examples)
        if marks.aside:
            _write(self.aside, marks.aside)
        else:
            self.aside.unlink(missing_ok=True)
        file.save(model, self.output)


def _read(path: Path) -> dict[str, Values]:
    return cast(dict[str, Values], read_examples(path))


def _write(path: Path, examples: Mapping[str, Values]) -> None:
    write_atomically(path, json.dumps(examples, ensure_ascii=False, indent=2) + "\n")


def recorded_in(model: Model | None) -> dict[str, TaughtPage]:
    """The examples that a wrapper holds, by the name of their page."""
    pages: dict[str, TaughtPage] = {}
    for example in current_examples(model) if model else ():
        pages[example.digest if not example.page or example.page in pages else example.page] = example
    return pages


def tie_to_pages(marks: Marks, searches: Mapping[str, ExampleSearch], start: Model | None) -> list[str]:
    """Key the marks as `searches` are keyed, and set aside those that fit no page. Gives a note on each."""
    stored, recorded = [*marks.examples.items(), *marks.aside.items()], recorded_in(start)
    digests = {digest_of(search.document): page for page, search in searches.items()} if recorded else {}
    assumed, marks.assumed, marks.examples, marks.aside = marks.assumed, {}, {}, {}
    notes = []
    for key, values in stored:
        if not isinstance(values, dict):
            raise LearnError(f"The examples for {key!r} are not an object. Correct them, or remove them.")
        page = (key in recorded and digests.get(recorded[key].digest)) or _page_called(key, searches)
        gone = [name for name in values if page and not _is_on_page(name, values[name], searches[page])]
        if page is None or 2 * len(gone) > sum(map(bool, values.values())):  # another page may have its name
            marks.aside.setdefault(key, {}).update(values)
            notes.append(f"The marks on {key} are set aside until that page is among the samples again.")
            continue
        for name, value in values.items():
            home = marks.aside if name in gone else marks.examples
            home.setdefault(page, {}).setdefault(name, value)
        notes += [f"{key} no longer has what was marked as {name}. Mark it again." for name in gone]
        marks.assumed[page] = assumed.get(key, marks.assumed.get(page, []))
    return list(dict.fromkeys(notes))


def _page_called(key: str, searches: Mapping[str, ExampleSearch]) -> str | None:
    try:
        (position,) = examples_for([search.sample for search in searches.values()], {key: {}}, [])
    except LearnError:
        return None
    return next(page for page, search in searches.items() if search.sample.position == position)


def _is_on_page(name: str, given: Any, search: ExampleSearch) -> bool:
    values = as_example({name: given}, search.sample.name).all_values()
    try:
        for path, value in values:
            search.as_on_page(path, value)
    except LearnError:
        return False
    return True
