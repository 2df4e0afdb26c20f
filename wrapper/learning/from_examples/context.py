"""Learning what a field's values look like, and which label they follow."""

from collections.abc import Sequence

from wrapper.extraction.profiles import distances, features
from wrapper.extraction.values import items_of
from wrapper.learning.from_examples.cases import Case
from wrapper.learning.samples import Sample
from wrapper.matching.features import as_label
from wrapper.model.rules import Profile, Slot
from wrapper.page.items import Text, has_word, pieces
from wrapper.page.parse import Element
from wrapper.page.visible_text import clean, shown_texts

MAX_OTHER_TEXTS = 300
MAX_VALUES = 50
DECIMALS = 2  # more would only record rounding noise, which differs between machines


def other_texts(samples: Sequence[Sample]) -> list[str]:
    texts = sorted({clean(text) for sample in samples[:3] for text in shown_texts(sample.document.body)})
    return texts[:: len(texts) // MAX_OTHER_TEXTS + 1]


def fit_profile(values: Sequence[str], others: Sequence[str]) -> Profile | None:
    """The values against the rest of the pages' texts."""
    import numpy
    from sklearn.linear_model import LogisticRegression

    values = sorted(set(values))[:MAX_VALUES]
    others = [text for text in others if text not in values]
    if not values or not others:
        return None
    centre = numpy.median([features(text) for text in values], axis=0).round(DECIMALS).tolist()
    rows = [distances(text, centre) for text in (*values, *others)]
    fitted = LogisticRegression(
        C=0.1, class_weight="balanced", solver="liblinear", intercept_scaling=10, random_state=0
    )
    fitted.fit(rows, [1] * len(values) + [0] * len(others))
    weights = (fitted.coef_[0].round(DECIMALS) + 0.0).tolist()
    return Profile(centre, weights, round(float(fitted.intercept_[0]), DECIMALS))


def label_before(cases: Sequence[Case], slot: Slot) -> str:
    """The text that stands straight before the value on every page that has it."""
    if slot.key or slot.path or slot.attribute:
        return slot.key
    labels = []
    for case in cases:
        for item in items_of(slot, case.scope, case.sample.document)[:1]:
            first = next(pieces(item))
            element = first if isinstance(first, Element) else first.owner
            inside = " | .//text()" if isinstance(first, Text) and first.is_tail else ""
            before = element.xpath(f"preceding::text()[normalize-space()][position() < 3]{inside}")
            labels.append(as_label(next(filter(has_word, reversed(before)), "")))
    return labels[0] if len(labels) > 1 and len(set(labels)) == 1 else ""
