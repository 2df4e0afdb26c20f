"""From the marks to a wrapper that keeps what was decided about the saved one, and to its values."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field

from msgspec.structs import replace

from wrapper.decisions.carry import carried_over
from wrapper.errors import WrapperError
from wrapper.extract.page_kind import CHANGED_FIT
from wrapper.highlight.agreement import compare_with_marks
from wrapper.highlight.from_readings import examples_of
from wrapper.highlight.marked import Marks
from wrapper.learning.from_examples.examples import as_example
from wrapper.learning.from_examples.occurrences import ExampleSearch
from wrapper.learning.from_examples.teach import examples_for, teach_from
from wrapper.learning.from_examples.teach_rules import SAY_WHERE
from wrapper.learning.note_meaning import note_meaning
from wrapper.model import edit
from wrapper.model.history import last_step
from wrapper.model.rules import Field, Key, Model
from wrapper.report.panel import Panel
from wrapper.template.samples import Sample

LOSES_LAYOUTS = (
    "The wrapper also knows earlier layouts of the site. Saving teaches it from these pages alone; "
    "to keep those layouts, correct it with `wrapper learn --update`."
)


@dataclass
class TaughtMarks:
    marks: Marks
    panel: Panel | None = None  # None as long as no value is marked
    warnings: list[str] = field(default_factory=list)

    @property
    def has_content(self) -> bool:
        return bool(self.panel and self.panel.model.content)


@dataclass
class Teacher:
    samples: list[Sample]  # in the order that learning needs
    searches: Sequence[ExampleSearch]  # in the order that they are shown in, as `keys` are
    keys: Sequence[str]
    name: str

    def taught(self, marks: Marks, saved: Model | None) -> TaughtMarks:
        """`marks` are changed to follow the saved wrapper's names, and lose the assumptions that fail."""
        taught = self._attempt(marks, saved)
        failed = []
        for entry in taught.panel.entries if taught.panel else ():
            differs = any(account.state == "differs" for account in entry.accounts)
            if differs and any(self._is_shown_by_user(marks, entry.path, key) for key in self.keys):
                failed.append(entry.path)
        assumptions = [(path, key) for path in failed for key in self.keys if marks.is_assumed(path, key)]
        for path, key in assumptions:
            marks.unmark(path, key)
        return self._attempt(marks, saved) if assumptions else taught

    def _is_shown_by_user(self, marks: Marks, path: str, key: str) -> bool:
        return not marks.is_assumed(path, key) and any(home[name] for home, name in marks.homes(path, key))

    def _attempt(self, marks: Marks, saved: Model | None) -> TaughtMarks:
        marks.examples = {key: values for key, values in marks.examples.items() if values}
        marks.assumed = {key: paths for key, paths in marks.assumed.items() if paths}
        if not any(as_example(values, key).all_values() for key, values in marks.examples.items()):
            return TaughtMarks(marks)
        given = examples_for(self.samples, marks.examples, [])
        content = bool(saved and saved.taught and _edited(saved, marks).content)
        lesson = teach_from(self.samples, given, self.name, [], quick=True, content=content)
        model = self.with_decisions(lesson.model, marks, saved)
        marks.follow(last_step(model))  # `edit` may have run since these marks were made
        panel = self._panel(model)
        if any(result.status == "mismatch" or result.fit < CHANGED_FIT for result in panel.results):
            # The saved wrapper will read such a page by meaning, which a quick lesson leaves out.
            note_meaning(
                model, sorted(lesson.survey.samples, key=lambda sample: sample.position not in given)
            )
            panel = self._panel(model)
        compare_with_marks(panel, marks, self.keys)
        return TaughtMarks(
            marks, panel, [self._with_short_names(warning["message"]) for warning in lesson.warnings]
        )

    def _panel(self, model: Model) -> Panel:
        return Panel(model, [search.document for search in self.searches])

    def _with_short_names(self, message: str) -> str:
        for search, key in zip(self.searches, self.keys):
            message = message.replace(search.sample.name, key)
        return message.replace(SAY_WHERE, "mark it on another page, or mark the other one")

    def with_decisions(self, model: Model, marks: Marks, saved: Model | None) -> Model:
        if saved is None:
            return model
        saved = _with_keys_as_fields(_edited(saved, marks))
        return _in_order_of(saved, carried_over(saved, model, marks.marked))

    def completed(self, taught: TaughtMarks, saved: Model) -> tuple[TaughtMarks, list[str]]:
        """With all that the wrapper reads and no mark teaches, and a note on what saving would lose."""
        marks, model = deepcopy(taught.marks), _edited(saved, taught.marks)
        panel = self._panel(model)
        notes = [LOSES_LAYOUTS] if saved.earlier else []
        for name, entry in panel.outermost().items():
            rule = entry.rule
            if marks.homes(name) or (isinstance(rule, Field) and rule.own_rule and not rule.overrides):
                continue
            examples = {self.keys[page]: v for page, v in examples_of(panel, entry, self.searches).items()}
            if not examples and isinstance(rule, Field):  # it keeps its name, and waits for a mark
                examples = {self.keys[0]: [] if rule.many else None}
            elif not examples:
                notes.append(f"{name} is on none of these pages, so saving leaves it out.")
            marks.assume(name, examples)
        return (taught if marks == taught.marks else self.taught(marks, saved)), notes


def _in_order_of(saved: Model, model: Model) -> Model:
    """So that the columns of a CSV file stay put. New names come after the others, and own selectors last."""
    order = {entry.path: at for at, entry in enumerate(edit.entries(saved))}
    entries = list(edit.entries(model))
    for entry in sorted(entries, key=lambda entry: (not entry.is_learned, order.get(entry.path, len(order)))):
        entry.home.remove(entry.part)
        entry.home.append(entry.part)
    return model


def _edited(saved: Model, marks: Marks) -> Model:
    """The saved wrapper, with what was renamed and dropped here."""
    for path, name in marks.edits:
        with suppress(WrapperError):  # it has never been saved
            saved = edit.dropped(saved, [path]) if name is None else edit.renamed(saved, path, name)
    return saved


def _with_keys_as_fields(model: Model) -> Model:
    """A taught wrapper has a field where an untaught one has a key, and that field inherits its settings."""
    taken = {field.name for field in model.fields}
    fields = []
    for entry in edit.entries(model):
        key = entry.part
        if isinstance(key, Key) and entry.path not in taken:
            fields.append(
                Field(entry.path, required=key.required, type=key.type, regex=key.regex, checks=key.checks)
            )
    return replace(model, fields=model.fields + fields, keys=[])
