"""One sitting at the highlighter: the samples, the marks, and what has been learned from them."""

import json
from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path, PurePath
from typing import Any, cast

import msgspec

from wrapper import api
from wrapper.errors import LearnError, WrapperError
from wrapper.extraction.result import Notice
from wrapper.files import write_atomically
from wrapper.highlight.marked import Marks
from wrapper.highlight.picking import Pinned, pinned
from wrapper.learning.from_examples.examples import read_examples
from wrapper.learning.from_examples.teach import examples_for, teach_from
from wrapper.learning.learner import learn_from, read_samples
from wrapper.page.items import holder
from wrapper.page.source import PageLike
from wrapper.report.marks import Marking
from wrapper.report.view import page_view

SUGGESTED_PAGES, SUGGESTED_ROWS = 2, 3  # that an accepted suggestion gives examples for


class Act(msgspec.Struct):
    action: str
    page: int
    name: str = ""
    to: str = ""
    values: list[Pinned] = []
    many: bool = False


class Session:
    def __init__(self, pages: Iterable[PageLike], output: Path, remote: bool = False) -> None:
        self.output, self.remote = output, remote
        self.examples_file = output.with_suffix(".examples.json")
        self.draft = output.with_suffix(".marks")
        self.notes: list[Notice] = []
        stored = self._stored()
        self.samples = read_samples(pages, self.notes, stored.examples)
        shown = sorted(self.samples, key=lambda sample: sample.position)
        self.documents = [sample.document for sample in shown]
        names = [PurePath(sample.name).name for sample in shown]
        self.keys = (
            names if len(set(names)) == len(names) and all(names) else [sample.name for sample in shown]
        )
        self._key_at = {sample.position: key for sample, key in zip(shown, self.keys)}
        self.suggested: Marking | None = None
        with suppress(LearnError):
            self.suggested = Marking(learn_from(self.samples, "suggested", []).model, self.documents)
        self.history: list[Marks] = []
        self.taught: Marking | None = None
        self.warnings: list[Notice] = []
        tied = examples_for(self.samples, stored.examples, self.notes) if stored.examples else {}
        self._adopt(Marks({self._key_at[at]: dict(values) for at, values in tied.items()}, stored.dismissed))

    def _stored(self) -> Marks:
        """Marks that were not saved yet, or else the saved examples."""
        marks = Marks()
        if self.draft.exists():
            try:
                marks = msgspec.json.decode(self.draft.read_bytes(), type=Marks)
            except ValueError as error:
                raise WrapperError(f"{self.draft} is damaged ({error}). Delete it to go on.") from error
        elif self.examples_file.exists():
            marks = Marks(cast(Any, read_examples(self.examples_file)))
        return marks

    def _adopt(self, marks: Marks) -> None:
        """Marks that nothing can be learned from raise, and leave all as it was."""
        marks.examples = {key: values for key, values in marks.examples.items() if values}
        if marks.examples:
            given = examples_for(self.samples, marks.examples, [])
            lesson = teach_from(self.samples, given, self.output.stem, [], quick=True)
            self.taught, self.warnings = Marking(lesson.model, self.documents), lesson.warnings
        else:
            self.taught, self.warnings = None, []
        self.marks = marks

    def act(self, act: Act) -> dict[str, Any]:
        page = act.page if 0 <= act.page < len(self.keys) else 0
        if act.action == "save":
            self._save()
            return self._state(page, f"Saved {self.output} and {self.examples_file.name}.")
        if act.action == "undo":
            self._adopt(self.history.pop() if self.history else self.marks)
        elif act.action != "look":
            before = self.marks
            self._adopt(self._changed(deepcopy(before), act, page))
            self.history.append(before)
        if act.action != "look":
            write_atomically(self.draft, msgspec.json.encode(self.marks).decode())
        return self._state(page, "Not saved yet." if self.draft.exists() else "")

    def _changed(self, marks: Marks, act: Act, page: int) -> Marks:
        key = self.keys[page]
        if act.action in ("set", "add") and act.values:
            marks.set(key, self.documents[page], act.name, act.values, act.many, adding=act.action == "add")
        elif act.action == "absent":
            marks.examples.setdefault(key, {})[act.name.partition(".")[0]] = None
        elif act.action == "rename":
            marks.rename(act.name, act.to)
        elif act.action == "drop":
            marks.drop(act.name)
        elif act.action in ("accept", "dismiss"):
            marks.dismissed.append(act.name)
            if act.action == "accept":
                self._accept(marks, act.name, act.to, page)
        else:
            raise WrapperError(f"There is no action {act.action!r}.")
        return marks

    def _accept(self, marks: Marks, name: str, new: str, page: int) -> None:
        if self.suggested is None or not new or "." in new or new in marks.names():
            raise WrapperError(
                f"Give the suggestion another name: {new!r} is empty, taken or has a full stop."
            )
        found = [
            (result.pairs | result.fields | result.records).get(name) for result in self.suggested.results
        ]
        is_single = name in self.suggested.results[page].pairs and all(
            len(each) < 2 for each in found if each
        )
        having = sorted(
            (index for index, value in enumerate(found) if value), key=lambda index: index != page
        )
        for index in having[:SUGGESTED_PAGES]:
            value: Any = found[index]
            value = value[0] if is_single else value
            placed = (
                each for each in self.suggested.placed(index) if self.suggested.marks[each.mark].name == name
            )
            where = next((holder(each.item) for each in placed if each.kind != "key"), None)
            if isinstance(value, str):
                value = value if where is None else pinned(value, where)
            elif isinstance(value[0], dict):
                value = value[:SUGGESTED_ROWS]
            marks.examples.setdefault(self.keys[index], {})[new] = value

    def _save(self) -> None:
        examples = self.marks.examples
        learned = api.learn([each.page for each in self.documents], examples, name=self.output.stem)
        write_atomically(self.examples_file, json.dumps(examples, ensure_ascii=False, indent=2) + "\n")
        learned.save(self.output)
        self.draft.unlink(missing_ok=True)

    def _state(self, page: int, message: str) -> dict[str, Any]:
        marks = {
            mark.name: (number, mark) for number, mark in enumerate(self.taught.marks if self.taught else [])
        }
        fields = [
            {
                "name": name,
                "mark": marks[name][0],
                "values": marks[name][1].values,
                "marked": [bool(self.marks.homes(name, key)) for key in self.keys],
            }
            for name in self.marks.names()
            if name in marks
        ]
        taken = [mark.values for _, mark in marks.values()]
        suggestions = [
            {"name": mark.name, "value": mark.values[page]}
            for mark in (self.suggested.marks if self.suggested else [])
            if mark.values[page]
            and "." not in mark.name
            and mark.name not in self.marks.dismissed
            and mark.values not in taken
        ]
        return {
            "page": page,
            "pages": self.keys,
            "html": page_view(
                self.documents[page], self.taught.placed(page) if self.taught else [], self.remote
            ),
            "fields": fields,
            "suggestions": suggestions,
            "doubtful": self._least_sure(),
            "warnings": [each["message"] for each in (*self.notes, *self.warnings)],
            "undoable": bool(self.history),
            "message": message,
        }

    def _least_sure(self) -> int | None:
        """Of the pages with predictions, the one with most gaps, changes and doubts."""
        if self.taught is None:
            return None
        doubts = {}
        for index, (key, result) in enumerate(zip(self.keys, self.taught.results)):
            predicted = [mark for mark in self.taught.marks if not self.marks.homes(mark.name, key)]
            named = sum(key in each["message"] for each in self.warnings)
            if predicted:
                gaps = sum(mark.values[index] is None for mark in predicted)
                doubts[index] = (gaps + named + len(result.warnings) + 1 - result.fit, len(predicted))
        return max(doubts, key=doubts.__getitem__, default=None)
