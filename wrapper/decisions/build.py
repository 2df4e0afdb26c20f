"""Making a wrapper by carrying out a decisions file: learn, name, update, and then set each value's rules."""

from collections.abc import Callable
from pathlib import Path

from wrapper.decisions.read import Learning, pages_of, read_decisions
from wrapper.decisions.settings import listed, with_settings
from wrapper.errors import WrapperError
from wrapper.extract.result import Notice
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
    if schema := decisions.schema:
        options["schema"] = folder / schema.replace("\\", "/") if isinstance(schema, str) else schema
    try:
        model, warnings = learn(pages_of(decisions, folder), decisions.examples or None, **options)
        model = _with_names(model, decisions)
        for step in decisions.update:
            model, more = update_model(model, pages_of(step, folder), step.examples or None)
            model, warnings = _with_names(model, step), warnings + more
        return with_settings(model, decisions.fields, decisions.decimal), warnings
    except WrapperError as error:
        raise type(error)(f"{path}: {error}") from error


def _with_names(model: Model, step: Learning) -> Model:
    return edit.all_renamed(edit.dropped(model, listed(step.drop)), step.rename)
