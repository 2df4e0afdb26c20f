"""The paths by which a value in JSON may be found again. A script has too many values to list them all."""

from collections.abc import Iterator, Sequence
from typing import TypeGuard

from wrapper.page.parse import Document
from wrapper.page.script_json import EVERY, EVERY_VALUE, HAVING, as_text, follow, is_own_key, unnumbered

Steps = Sequence[str | int]

# An array of objects such as {"name": "Weight", "value": "2 kg"} holds labelled values.
LABEL_KEYS = ("name", "label", "key", "title", "type")
VALUE_KEYS = frozenset({"value", "values", "text", "content"})


def paths_like(path: Steps, many: bool) -> Iterator[list[str | int]]:
    """Yield the path itself, and the same without the numbers and keys that are this page's own."""
    general = [path[0], *(unnumbered(step) if _is_a_key(step) else step for step in path[1:])]
    for steps in (list(path), general):
        yield steps
        for index, step in enumerate(steps) if many else ():
            if isinstance(step, int):
                yield [*steps[:index], EVERY, *steps[index + 1 :]]
    for index, step in enumerate(path[1:-1], 1):  # a key may be the page's own name, as a slug is
        if isinstance(step, str) and is_own_key(step):
            yield [*path[:index], EVERY_VALUE, *path[index + 1 :]]
    if many:
        yield [EVERY if isinstance(step, int) else step for step in general]


def _is_a_key(step: str | int) -> TypeGuard[str]:
    return isinstance(step, str) and not step.startswith(HAVING)


def paths_by_label(path: Steps, document: Document) -> Iterator[Steps]:
    """Yield the path with a label in the place of a position, which may be another on the next page."""
    for at in range(1, len(path) - 1):
        if isinstance(path[at], int) and path[at + 1] in VALUE_KEYS:
            for item in follow(document.scripts.source(str(path[0])), path[1 : at + 1])[:1]:
                labels = [(key, text) for key in LABEL_KEYS for text in map(as_text, follow(item, [key]))]
                for key, text in labels[:1]:
                    yield (*path[:at], f"{HAVING}{key}={text}", *path[at + 1 :])
