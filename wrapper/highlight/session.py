"""One sitting at the highlighter: the samples, the marks, and what has been learned from them."""

from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path, PurePath
from typing import Any

from wrapper import api
from wrapper.errors import LearnError
from wrapper.extract.result import Notice
from wrapper.highlight.acts import Act, Editor
from wrapper.highlight.marked import Marks
from wrapper.highlight.state import state_of
from wrapper.highlight.stored import Files, tie_to_pages
from wrapper.highlight.teacher import Taught, Teacher
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.learning.learner import learn_from, read_samples
from wrapper.model.file import dumps
from wrapper.model.rules import Model
from wrapper.page.source import PageLike
from wrapper.report.marks import marks_on
from wrapper.report.panel import Panel
from wrapper.report.view import page_view


class Session:
    def __init__(
        self, pages: Iterable[PageLike], output: Path, remote: bool = False, start: Model | None = None
    ) -> None:
        """`start` is the wrapper to start from, as long as none has been saved at `output`."""
        self.output, self.remote, self._start = output, remote, start
        self.files = Files(output)
        self._before_saving: dict[int, tuple[Model | None, Model | None]] = {}  # by the length of the history
        self._restored: Model | None = None  # the saved wrapper as it was before a save that is undone
        base = self._base()
        marks = self.files.marks(base)
        warnings: list[Notice] = []
        samples = read_samples(pages, warnings, [*marks.examples, *marks.aside])
        self.searches = [ExampleSearch(each) for each in sorted(samples, key=lambda sample: sample.position)]
        self.documents = [search.document for search in self.searches]
        self.keys = _keys([search.sample.name for search in self.searches])
        self.notes = [each["message"] for each in warnings]
        self.notes += tie_to_pages(marks, dict(zip(self.keys, self.searches)), base)
        self.suggested: Panel | None = None
        with suppress(LearnError):
            untaught = base if base and not base.taught else learn_from(samples, "suggested", []).model
            self.suggested = Panel(untaught, self.documents)
        self.teacher = Teacher(samples, self.searches, self.keys, output.stem)
        self.history: list[Marks] = []
        self.taught = self.teacher.taught(marks, base)
        if base and (base.taught or base is start):
            self.taught, notes = self.teacher.completed(self.taught, base)
            self.notes += notes

    def _base(self) -> Model | None:
        return self._restored or self.files.saved() or self._start

    @property
    def marks(self) -> Marks:
        return self.taught.marks

    def act(self, act: Act) -> dict[str, Any]:
        """An act that fails raises, and leaves all as it was."""
        act.page = act.page if 0 <= act.page < len(self.keys) else 0
        if act.action == "save":
            self._save()
            return self._state(act.page, f"Saved {self.output} and {self.files.examples.name}.")
        if act.action == "undo" and self.history:
            earlier, saved = self._before_saving.pop(len(self.history), (None, None))
            if (
                earlier and saved and dumps(saved) == dumps(self._base() or earlier)
            ):  # no `edit` has run since
                self._restored = earlier
            self._adopt(self.teacher.taught(deepcopy(self.history[-1]), self._base()))
            self.history.pop()
        elif act.action not in ("look", "undo"):
            before, marks = self.marks, deepcopy(self.marks)
            Editor(marks, self.keys, self.searches, self.taught.panel, self.suggested, act).run()
            if marks != before:
                self._adopt(self.teacher.taught(marks, self._base()))
                self.history.append(before)
        return self._state(act.page, "Not saved yet." if self.files.draft.exists() else "")

    def _adopt(self, taught: Taught) -> None:
        self.files.keep(taught.marks)
        self.taught = taught

    def _save(self) -> None:
        base = self._base()
        taught = self.teacher.taught(deepcopy(self.marks), base)
        if taught.panel is None:
            raise LearnError("There is nothing to save yet. Mark a value first.")
        pages = [each.page for each in self.documents]
        learned = api.learn(pages, taught.marks.examples, name=self.output.stem, content=taught.has_content)
        self.files.save(self.teacher.with_decisions(learned._model, taught.marks, base), taught.marks)
        self._restored, at = None, len(self.history)
        self._before_saving[at] = self._before_saving.get(at, (base,))[0], self._base()
        taught.marks.marked, taught.marks.edits = [], []
        self.taught = taught

    def _state(self, page: int, message: str) -> dict[str, Any]:
        panel = self.taught.panel
        state = state_of(self.taught, self.suggested, self.keys, page)
        return state | {
            "html": page_view(
                self.documents[page], marks_on(panel, page) if panel else [], self.remote, numbered=True
            ),
            "warnings": [*self.notes, *self.taught.warnings],
            "undoable": bool(self.history),
            "message": message,
        }


def _keys(names: list[str]) -> list[str]:
    """What the examples call each page: its file name, unless two pages have the same."""
    short = [PurePath(name).name for name in names]
    return short if len(set(short)) == len(short) and all(short) else names
