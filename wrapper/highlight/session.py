"""One sitting at the highlighter: the samples, the marks, and what has been learned from them."""

from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path, PurePath
from typing import Any

from wrapper import api
from wrapper.errors import LearnError, WrapperError
from wrapper.extract.result import Notice
from wrapper.highlight.acts import Act, Editor
from wrapper.highlight.journal import MarksJournal
from wrapper.highlight.marked import Marks
from wrapper.highlight.state import state_of
from wrapper.highlight.stored import Files, tie_to_pages
from wrapper.highlight.teacher import TaughtMarks, Teacher
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.learning.learner import learn_from, read_samples
from wrapper.model.file import dumps
from wrapper.model.rules import Model
from wrapper.page.source import PageLike
from wrapper.report.marks import marks_on
from wrapper.report.panel import Panel
from wrapper.report.view import page_view

BEHIND = "This was changed in another tab or by another command. Look at it as it is now, and try again."


class Session:
    taught: TaughtMarks
    notes: list[str]

    def __init__(
        self, pages: Iterable[PageLike], output: Path, remote: bool = False, start: Model | None = None
    ) -> None:
        """`start` is the wrapper to start from, as long as none has been saved at `output`."""
        self.output, self.remote, self._start = output, remote, start
        self.files = Files(output)
        stored = self.files.journal()
        marks = stored.marks if stored else self.files.marks(self.files.saved() or start)
        warnings: list[Notice] = []
        samples = read_samples(pages, warnings, [*marks.examples, *marks.aside])
        self.searches = [
            ExampleSearch(sample) for sample in sorted(samples, key=lambda sample: sample.position)
        ]
        self.documents = [search.document for search in self.searches]
        self.keys = _keys([search.sample.name for search in self.searches])
        self._of_samples = [warning["message"] for warning in warnings]
        self.teacher = Teacher(samples, self.searches, self.keys, output.stem)
        self._open(stored, is_new_start=start is not None and not output.exists())
        self.suggested: Panel | None = None
        with suppress(LearnError):
            base = self._base
            untaught = base if base and not base.taught else learn_from(samples, "suggested", []).model
            self.suggested = Panel(untaught, self.documents)

    @property
    def marks(self) -> Marks:
        return self.taught.marks

    def _open(self, stored: MarksJournal | None, is_new_start: bool = False) -> None:
        """Go on with the journal, unless the files were changed from outside. Then they are the new start."""
        self._stored = deepcopy(stored)
        has_no_base = stored and is_new_start and not stored.base
        if stored and stored.files == self.files.digest() and not has_no_base:
            self.journal, self._base = stored, stored.model()
            self._go_to(stored.at)
            return
        base = self._base = self.files.saved() or self._start
        is_saved = stored is None or stored.is_saved
        steps = stored.since_saving() if stored and not is_saved else [self.files.marks(base)]
        if stored:
            steps[-1].dismissed, steps[-1].accepted = stored.marks.dismissed, stored.marks.accepted
        revision = stored.revision + 1 if stored else 0
        self.journal = MarksJournal(
            steps, dumps(base) if base else "", revision=revision, files=self.files.digest()
        )
        self._go_to(len(steps) - 1)
        if base and (base.taught or base is self._start):
            self.taught, notes = self.teacher.completed(self.taught, base)
            self.notes += notes
        steps[-1] = deepcopy(self.marks)
        if is_saved or len(steps) > 1:
            self.journal.saved = deepcopy(steps[0])

    def _go_to(self, at: int) -> None:
        marks = deepcopy(self.journal.steps[at])
        notes = tie_to_pages(marks, dict(zip(self.keys, self.searches)), self._base)
        self.taught = self.teacher.taught(marks, self._base)
        self.notes, self.journal.at = [*self._of_samples, *notes], at

    def act(self, act: Act) -> dict[str, Any]:
        """An act that fails raises, and leaves all as it was."""
        act.page = act.page if 0 <= act.page < len(self.keys) else 0
        self._catch_up()
        if act.action == "look":
            return self._state(act.page)
        if act.revision not in (None, self.journal.revision):
            return self._state(act.page) | {"refused": BEHIND}
        before = deepcopy(self.journal), self.taught
        try:
            self._do(act)
            if self.journal != before[0]:
                self.journal.revision += 1
                self.files.keep(self.journal)
                self._stored = deepcopy(self.journal)
        except WrapperError:
            self.journal, self.taught = before
            raise
        saved = f"Saved {self.output} and {self.files.examples.name}."
        return self._state(act.page, saved if act.action == "save" else "")

    def _catch_up(self) -> None:
        """Another highlighter may have written the journal, and `edit` the wrapper."""
        stored = self.files.journal()
        if stored and stored != self._stored:
            self._open(stored)
        elif self.journal.files != self.files.digest():
            self._open(self.journal)
            self._stored = stored

    def _do(self, act: Act) -> None:
        journal = self.journal
        if act.action == "save":
            self._save()
        elif act.action == "undo":
            self._go_to(max(0, journal.at - 1))
        elif act.action == "redo":
            self._go_to(min(len(journal.steps) - 1, journal.at + 1))
        else:
            marks = deepcopy(self.marks)
            Editor(marks, self.keys, self.searches, self.taught.panel, self.suggested, act).run()
            if marks != self.marks:
                self.taught = self.teacher.taught(marks, self._base)
                journal.add(deepcopy(self.marks))

    def _save(self) -> None:
        if self.taught.panel is None:
            raise LearnError("There is nothing to save yet. Mark a value first.")
        pages = [document.page for document in self.documents]
        learned = api.learn(
            pages, self.marks.examples, name=self.output.stem, content=self.taught.has_content
        )
        learned._model.steps[0].guessed = self.marks.guessed()
        self.files.save(self.teacher.with_decisions(learned._model, self.marks, self._base), self.marks)
        self.journal.saved, self.journal.files = deepcopy(self.journal.marks), self.files.digest()

    def _state(self, page: int, message: str = "") -> dict[str, Any]:
        panel = self.taught.panel
        state = state_of(self.taught, self.suggested, self.keys, page)
        return state | {
            "html": page_view(
                self.documents[page], marks_on(panel, page) if panel else [], self.remote, numbered=True
            ),
            "warnings": [*self.notes, *self.taught.warnings],
            "undoable": self.journal.at > 0,
            "redoable": self.journal.at < len(self.journal.steps) - 1,
            "revision": self.journal.revision,
            "message": message if self.journal.is_saved else "Not saved yet.",
        }


def _keys(names: list[str]) -> list[str]:
    """What the examples call each page: its file name, unless two pages have the same."""
    short = [PurePath(name).name for name in names]
    return short if len(set(short)) == len(short) and all(short) else names
