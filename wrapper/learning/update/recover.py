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
        each: result_of(extractor.read(each.document), typed=False) for each in read_samples(pages, [])
    }
    known = {sample: result for sample, result in results.items() if result.status != "mismatch"}
    if not known:
        raise LearnError("The wrapper fits none of these pages. Give pages like those it was learned from.")
    step, samples = step_of(known), list(known)
    notes = ["This wrapper did not record its samples, so its decisions were worked out from these pages."]
    learned = [each.path for each in _rules(model) if isinstance(each.part, Field) and not each.part.own_rule]
    if model.taught:
        return [step], _examples(model, known, learned, 0), notes
    lesson = learn_from(samples, model.name, [])
    fresh = deepcopy(lesson.model)
    take_names(lesson, model, known)
    # A list that lacks a column is taught whole, since its rows may be others.
    found = {each.path for each in _rules(lesson.model)}
    partial = {path.partition(".")[0] for path in learned if path not in found}
    lesson.model.records = [each for each in lesson.model.records if each.name not in partial]
    names = {_identity(each): each.part.name for each in _rules(lesson.model)}
    for entry in _rules(fresh):
        if any(entry.parent.startswith(f"{path}.") for path in step.drop):
            continue
        if _identity(entry) not in names:
            step.drop.append(entry.path)
        elif names[_identity(entry)] != entry.part.name:
            step.rename[entry.path] = names[_identity(entry)]
    step.drop += ["content"] * bool(fresh.content and not model.content)
    kept = {each.path for each in _rules(lesson.model)}
    # What learning finds otherwise today is taught, from the values that the wrapper reads.
    examples = _examples(model, known, [path for path in learned if path not in kept], 1)
    return [step, *[step_of(known)] * bool(examples)], examples, notes


def _examples(
    model: Model, known: Mapping[Sample, Result], paths: Sequence[str], step: int
) -> list[TaughtPage]:
    given: dict[int, dict[str, object]] = {}
    for sample, result in known.items():
        values = with_paths(as_examples(model, result), paths)
        shown = {path for each in given.values() for path in paths_in(each)}
        if values and (len(given) < EXAMPLE_PAGES or not shown.issuperset(paths_in(values))):
            given[sample.position] = values
    # The first page's names decide the order of the fields.
    return taught_pages(list(known), dict(sorted(given.items(), key=lambda each: -len(each[1]))), step)


def _rules(model: Model) -> Iterator[Entry]:
    return (each for each in entries(model) if not isinstance(each.part, Key))


def _identity(entry: Entry) -> bytes:
    """What a rule is known by under any name."""
    part = entry.part
    assert not isinstance(part, Key)
    return encode(part.locators if isinstance(part, Field) else [part.node, part.path])
