"""The highlighter's one state. What it shows and what it saves both follow from this."""

from copy import deepcopy

from msgspec import Struct

from wrapper.highlight.marked import Marks
from wrapper.model import file
from wrapper.model.rules import Model

MAX_STEPS = 200  # that can be undone; each holds all the marks, and the file is written after every act


class MarksJournal(Struct):
    """The wrapper that the user started from, and the marks after each act since. Saving changes neither."""

    steps: list[Marks]
    base: str = ""  # the text of that wrapper's file, if there was one
    at: int = 0  # the present step; those after it can be redone
    saved: Marks | None = None  # the marks that the files hold
    files: str = ""  # a digest of the wrapper and the examples file, by which a change from outside shows
    revision: int = 0  # it grows with each change, so that a tab can tell that it is behind

    @property
    def marks(self) -> Marks:
        return self.steps[self.at]

    @property
    def is_saved(self) -> bool:
        return self.marks == self.saved

    def model(self) -> Model | None:
        return file.loads(self.base.encode(), "The marks file").model if self.base else None

    def add(self, marks: Marks) -> None:
        self.steps = [*self.steps[: self.at + 1], marks][-MAX_STEPS - 1 :]
        self.at = len(self.steps) - 1

    def since_saving(self) -> list[Marks]:
        """Return the steps from the saved marks to the present ones, with the saved wrapper as their base."""
        saved = self.saved or Marks()
        start = max((at for at in range(self.at + 1) if self.steps[at] == saved), default=self.at)
        return [_relative_to(saved, marks) for marks in self.steps[start : self.at + 1]]


def _relative_to(saved: Marks, marks: Marks) -> Marks:
    """The saved wrapper has the saved marks' renames already, and also those that were undone since."""
    marks = deepcopy(marks)
    pairs = enumerate(zip(saved.edits, marks.edits))
    shared = next((at for at, (one, other) in pairs if one != other), min(len(saved.edits), len(marks.edits)))
    undone = [_reverse(path, name) for path, name in reversed(saved.edits[shared:]) if name]
    marks.edits = [*undone, *marks.edits[shared:]]
    marks.marked = [
        path for path in marks.marked if path not in saved.marked or marks.values(path) != saved.values(path)
    ]
    return marks


def _reverse(path: str, name: str) -> tuple[str, str]:
    parent, dot, old = path.rpartition(".")
    return parent + dot + name, old
