"""Rows for the models that say how likely a value is right, and an empty one truly absent.

Each site is taught on some of its pages and read on the others, as they are and after an edit.
"""

import copy
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np
from corpus import LabelledPage, Site
from fit import Lesson
from lxml import etree
from scipy.optimize import minimize
from scipy.special import expit, log_expit

import wrapper
from wrapper.extract.likelihood import absence_features, value_features
from wrapper.page.parse import parse
from wrapper.page.spelling import letters
from wrapper.page.trees import Element

EDITED = 0.15  # the weight of an edited page; real ones are far more common
NEAR_MISS = 0.5  # of a value's letters; with so many, a noisy label is as likely as a fault
SHRINKING = 1.5  # how strongly each weight is held at 0, so that rare evidence counts through the support
FREE = ("base", "support")
NOTICES = ["Summer sale: all must go", "Please sign in", "优惠活动进行中", "Not available", "12 reviews"]


def _remove(element: Element, chance: random.Random) -> None:
    element.tag = "gone"


def _remove_block(element: Element, chance: random.Random) -> None:
    block = element.getparent()
    (block if len(block) < 4 and block.tag != "body" else element).tag = "gone"


def _replace(element: Element, chance: random.Random) -> None:
    element.text = chance.choice(NOTICES)


def _precede(element: Element, chance: random.Random) -> None:
    twin = copy.deepcopy(element)
    twin.text = chance.choice(NOTICES)
    element.addprevious(twin)


def _restyle(element: Element, chance: random.Random) -> None:
    for other in list(element.getroottree().iter("*")):
        for name in ("class", "id"):
            if other.get(name):
                other.set(name, " ".join(f"v2-{word[::-1]}" for word in other.get(name).split()))
        if other.tag in ("section", "div") and len(other) > 1 and chance.random() < 0.05:
            other.append(other[0])


# Each edit, and whether the value is still there after it.
EDITS: dict[Callable, bool] = {_remove: False, _remove_block: False, _replace: False, _precede: True}


def lessons_of(site: Site, _: Sequence[Site]) -> list[Lesson]:
    pages = [page for page in site.pages if page.fields and page.era != "after"]
    if len(pages) < 2:
        return []
    samples, chance, rows = pages[: (len(pages) + 1) // 2], random.Random(site.name), []
    many = {name for page in pages for name, values in page.fields.items() if len(values) > 1}
    examples = {at: _shown(page, many) for at, page in enumerate(samples[:2])}
    with suppress(wrapper.LearnError):
        extractor = wrapper.learn([page.page() for page in samples], examples)._extractor
        for page in pages[len(samples) :]:
            for changed, truth, weight in _versions(page, chance):
                reading = extractor.read(parse(changed, extractor.model.parser))
                for name in truth.keys() & reading.values.fields.keys() if not reading.is_mismatch else ():
                    rows += _rows(reading.values.fields[name], truth[name], weight)
    return [
        Lesson(model, site.fold, list(features), np.array(list(features.values()), float), is_right, weight)
        for model, features, is_right, weight in rows
    ]


def _shown(page: LabelledPage, many: set[str]) -> dict:
    text = letters("".join(parse(page.page()).root.itertext()))
    shown = {name: values for name, values in page.fields.items() if all(letters(v) in text for v in values)}
    return {name: values if name in many else values[0] for name, values in shown.items()}


def _versions(page: LabelledPage, chance: random.Random) -> Iterator[tuple[wrapper.Page, dict, float]]:
    """The page and edits of it, each with the values that are known for it."""

    def edited(edit: Callable, value: str) -> wrapper.Page | None:
        root = parse(page.page()).root
        found = [
            element for element in root.iterfind("body//*") if element.text and element.text.strip() == value
        ]
        for element in found if value else [root]:
            edit(element, chance)
        etree.strip_elements(root, "gone", with_tail=False)
        html = etree.tostring(root, method="html", encoding="unicode")
        return wrapper.Page(html, url=page.url) if found or not value else None

    yield page.page(), page.truth["fields"], 1
    yield edited(_restyle, ""), page.truth["fields"], 2 * EDITED
    single = [name for name, values in page.fields.items() if len(values) == 1]
    for name, (edit, keeps) in zip(chance.choices(single, k=len(EDITS)) if single else (), EDITS.items()):
        if changed := edited(edit, page.fields[name][0]):
            yield changed, {name: page.fields[name] if keeps else [None, *page.fields[name]]}, EDITED


def _rows(reading, truth: list, weight: float) -> Iterator[tuple[str, dict, bool, float]]:
    """A truth that starts with None is a value that was taken away. The page may still state it elsewhere."""
    is_absent, wanted = not truth or truth[0] is None, letters("".join(filter(None, truth)))
    if not reading.chosen and reading.signs:
        yield "absence", absence_features(reading), is_absent, weight
    best, rival = (reading.chosen, reading.rival) if reading.chosen else (reading.rival, None)
    if best and "meant" not in (best.measures or {}):
        short, long = sorted((letters("".join(best.values)), wanted), key=len)
        if short == long or not (short in long and len(short) >= NEAR_MISS * len(long)):
            yield "value", value_features(best, rival), short == long, weight


def fit(lessons: Sequence[Lesson]) -> dict:
    by_model = {
        model: [lesson for lesson in lessons if lesson.model == model] for model in ("value", "absence")
    }
    return {"likelihood": {model: _fit(of_model) for model, of_model in by_model.items()}}


def _fit(lessons: Sequence[Lesson]) -> dict[str, float]:
    """A logistic regression in which support can only count for a value."""
    names = sorted({name for lesson in lessons for name in lesson.features} - {""})
    table = np.array(
        [[dict(zip(lesson.features, lesson.table)).get(name, 0) for name in names] for lesson in lessons]
    )
    signs, weights = np.array([(1 if lesson.is_right else -1, lesson.weights) for lesson in lessons]).T
    held = SHRINKING * np.array([name not in FREE for name in names])

    def loss(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signs * (table @ numbers)
        slope = -table.T @ (weights * signs * expit(-margins)) + held * numbers
        return -weights @ log_expit(margins) + held @ numbers**2 / 2, slope

    bounds = [(0, None) if name == "support" else (None, None) for name in names]
    return dict(zip(names, minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x.round(3).tolist()))


def calibration(lessons: Sequence[Lesson]) -> Iterator[str]:
    """For values in each band of likelihood, how many were right. Each site is judged without its fold."""
    fitted = {
        fold: fit([lesson for lesson in lessons if lesson.fold != fold])
        for fold in {lesson.fold for lesson in lessons}
    }
    for model in ("value", "absence"):
        of_model = [lesson for lesson in lessons if lesson.model == model]
        said = expit(
            [
                sum(
                    fitted[lesson.fold]["likelihood"][model].get(name, 0) * value
                    for name, value in zip(lesson.features, lesson.table)
                )
                for lesson in of_model
            ]
        )
        is_right, weights = np.array([(lesson.is_right, lesson.weights) for lesson in of_model]).T
        for low, high in pairwise((0, 0.2, 0.5, 0.8, 0.93, 1)):
            if (band := (low < said) & (said <= high)).any():
                means = (np.average(numbers[band], weights=weights[band]) for numbers in (said, is_right))
                yield f"{model} {low} to {high}: {band.sum()} values, " + "{:.2f} said, {:.2f} right".format(
                    *means
                )
