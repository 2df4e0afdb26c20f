"""Making a wrapper by carrying out a decisions file: learn, name, update, and then set each value's rules."""

from collections.abc import Callable, Iterable
from pathlib import Path

from wrapper.decisions.former_names import with_former_names
from wrapper.decisions.read import Learning, pages_of, read_decisions
from wrapper.decisions.settings import listed, with_settings
from wrapper.errors import WrapperError
from wrapper.extract.result import Notice
from wrapper.judges.outside import Saved
from wrapper.learning.update.relearn import update_model
from wrapper.model import edit
from wrapper.model.rules import Model

Learned = tuple[Model, list[Notice]]


def built(path: Path, learn: Callable[..., Learned]) -> Learned:
    """`learn` takes the arguments of `wrapper.learn`."""
    decisions, folder = read_decisions(path), path.parent
    options: dict[str, object] = {
        "name": decisions.name,
        "content": decisions.content,
        "kind": decisions.kind or None,
    }
    if decisions.choices:
        options["choose"] = Saved(decisions.choices)
    if schema := decisions.schema:
        options["schema"] = folder / schema.replace("\\", "/") if isinstance(schema, str) else schema
    try:
        model, warnings = learn(pages_of(decisions, folder), decisions.examples or None, **options)
        model.steps[0].guessed = sorted({*model.steps[0].guessed, *decisions.guessed})
        model = _with_names(model, decisions, decisions.fields, warnings)
        for step in decisions.update:
            model, more = update_model(model, pages_of(step, folder), step.examples or None)
            warnings += more
            model = _with_names(model, step, (), warnings)
        return with_settings(model, decisions.fields, decisions.decimal), warnings
    except WrapperError as error:
        raise type(error)(f"{path}: {error}") from error


def _with_names(model: Model, step: Learning, with_rules: Iterable[str], warnings: list[Notice]) -> Model:
    """What the file drops may be a column that learning no longer keeps, so its absence is no error."""
    drops, new_names = listed(step.drop), set(step.rename.values())
    unrenamed = [path for path in with_rules if path.rpartition(".")[2] not in new_names]
    model = with_former_names(model, [*drops, *step.rename, *unrenamed])
    gone = [path for path in drops if not (model.taught or edit.has(model, path))]
    for path in gone:
        warnings.append(Notice(code="nothing_to_drop", field=path, message=f"There is no {path!r} to drop."))
    return edit.all_renamed(edit.dropped(model, [path for path in drops if path not in gone]), step.rename)
