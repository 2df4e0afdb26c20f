"""Working out the decisions behind a wrapper of format 1, which recorded no pages and no examples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy

from msgspec.json import encode

from wrapper.applying.extractor import Extractor
from wrapper.errors import LearnError
from wrapper.extract.result import Result
from wrapper.extract.to_result import result_of
from wrapper.learning.learner import learn_from, read_samples
from wrapper.learning.provenance import step_of, taught_pages
from wrapper.learning.update.keep_names import as_examples, take_names
from wrapper.model.edit import Entry, entries
from wrapper.model.history import paths_in, with_paths
from wrapper.model.rules import Field, Key, Model, Step, TaughtPage
from wrapper.page.source import PageLike
from wrapper.template.samples import Sample

EXAMPLE_PAGES = 2  # and any further page that shows a field which those lack


def recovered(model: Model, pages: Iterable[PageLike]) -> tuple[list[Step], list[TaughtPage], list[str]]:
    """A step and examples that give what the wrapper reads on these pages, and what the user should know."""
    extractor = Extractor(model)
    results = {
        sample: result_of(extractor.read(sample.document), typed=False) for sample in read_samples(pages, [])
    }
    known = {sample: result for sample, result in results.items() if result.status != "mismatch"}
    if not known:
        raise LearnError("The wrapper fits none of these pages. Give pages like those it was learned from.")
    step, samples = step_of(known), list(known)
    notes = ["This wrapper did not record its samples, so its decisions were worked out from these pages."]
    learned = [rule.path for rule in _rules(model) if isinstance(rule.part, Field) and not rule.part.own_rule]
    if model.taught:
        return [step], _examples(model, known, learned, 0), notes
    lesson = learn_from(samples, model.name, [])
    fresh = deepcopy(lesson.model)
    take_names(lesson, model, known)
    # A list that lacks a column is taught whole, since its rows may be others.
    found = {rule.path for rule in _rules(lesson.model)}
    partial = {path.partition(".")[0] for path in learned if path not in found}
    lesson.model.records = [records for records in lesson.model.records if records.name not in partial]
    names = {_identity(rule): rule.part.name for rule in _rules(lesson.model)}
    for entry in _rules(fresh):
        if any(entry.parent.startswith(f"{path}.") for path in step.drop):
            continue
        if _identity(entry) not in names:
            step.drop.append(entry.path)
        elif names[_identity(entry)] != entry.part.name:
            step.rename[entry.path] = names[_identity(entry)]
    if fresh.content and not model.content:
        step.drop.append("content")
    kept = {rule.path for rule in _rules(lesson.model)}
    # What learning finds otherwise today is taught, from the values that the wrapper reads.
    examples = _examples(model, known, [path for path in learned if path not in kept], 1)
    steps = [step, step_of(known)] if examples else [step]
    return steps, examples, notes


def _examples(
    model: Model, known: Mapping[Sample, Result], paths: Sequence[str], step: int
) -> list[TaughtPage]:
    given: dict[int, dict[str, object]] = {}
    for sample, result in known.items():
        values = with_paths(as_examples(model, result), paths)
        shown = {path for values in given.values() for path in paths_in(values)}
        if values and (len(given) < EXAMPLE_PAGES or not shown.issuperset(paths_in(values))):
            given[sample.position] = values
    # The first page's names decide the order of the fields.
    return taught_pages(list(known), dict(sorted(given.items(), key=lambda values: -len(values[1]))), step)


def _rules(model: Model) -> Iterator[Entry]:
    return (entry for entry in entries(model) if not isinstance(entry.part, Key))


def _identity(entry: Entry) -> bytes:
    """What a rule is known by under any name."""
    part = entry.part
    assert not isinstance(part, Key)
    return encode(part.locators if isinstance(part, Field) else [part.node, part.path])
