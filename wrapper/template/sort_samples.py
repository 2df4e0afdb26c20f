"""Putting the samples in an order of their own, and finding the copies and the outliers among them."""

from collections.abc import Sequence
from itertools import combinations
from statistics import median

from wrapper.errors import LearnError
from wrapper.page.visible_text import clean, shown_texts
from wrapper.similarity import overlap
from wrapper.template.page_build import MAX_SHELL_CHARS
from wrapper.template.samples import Sample

STRAY_LIKENESS = 0.6  # of the likeness that the other samples have to each other
MIN_LIKENESS = 0.15  # unrelated pages share about this much: html, body, div, a


def own_chars(samples: Sequence[Sample]) -> list[int]:
    """Return how much text each sample shows that not all the others show too."""
    pages = [set(map(clean, shown_texts(sample.document.body))) for sample in samples]
    shared = set.intersection(*pages) if len(pages) > 1 else set()
    return [sum(map(len, texts - shared)) for texts in pages]


def are_shells(samples: Sequence[Sample]) -> bool:
    """Return whether they show next to nothing of their own. Their data may then be in their JSON."""
    return max(own_chars(samples)) <= MAX_SHELL_CHARS


def in_fixed_order(samples: Sequence[Sample]) -> list[Sample]:
    """Return the samples in an order that depends only on the pages, so that the wrapper does too."""
    texts = {sample: sample.document.html.replace("\r\n", "\n") for sample in samples}  # as git may check out
    return sorted(samples, key=lambda sample: (-len(texts[sample]), texts[sample]))


def distinct(samples: Sequence[Sample]) -> list[Sample]:
    by_content: dict[tuple[int, int], Sample] = {}
    by_json = are_shells(samples)
    for sample in samples:
        json_digest = sample.json_digest if by_json else 0
        by_content.setdefault((sample.digests[sample.document.root], json_digest), sample)
    return list(by_content.values())


def outliers(samples: Sequence[Sample]) -> list[Sample]:
    """Return the samples that are far less like the others than those are like each other."""
    if len(samples) < 2:
        return []
    alike: dict[Sample, list[float]] = {sample: [] for sample in samples}
    for one, other in combinations(samples, 2):
        likeness = overlap(one.structure, other.structure)
        alike[one].append(likeness)
        alike[other].append(likeness)
    # Each sample's likeness to the nearer half of the others: high for every member of the majority.
    half = max(1, len(samples) // 2)
    support = {sample: median(sorted(values)[-half:]) for sample, values in alike.items()}
    best = max(support.values())
    if best < MIN_LIKENESS:
        names = ", ".join(sample.name for sample in samples[:5])
        raise LearnError(f"These pages share no template: {names}. Give pages of one kind from one site.")
    usual = [sample for sample in samples if support[sample] >= STRAY_LIKENESS * best]
    # A large minority supports itself, but has next to nothing in common with the most typical page.
    typical = max(usual, key=lambda sample: sum(alike[sample]))
    kept = {sample for sample in usual if overlap(sample.structure, typical.structure) >= MIN_LIKENESS}
    return [sample for sample in samples if sample not in kept]
