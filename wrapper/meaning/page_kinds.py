"""Whether a page is of a kind: a logistic regression on its fields, its markup and its make-up."""

from collections.abc import Mapping
from math import exp, log1p

from wrapper.meaning.clues import standard_clues
from wrapper.meaning.find import Finding, MeaningSearch
from wrapper.meaning.kinds import Kind, kinds
from wrapper.page.markup import types_in
from wrapper.structure.outline import Outline
from wrapper.structure.trees import stored

MIN_KIND = 0.2  # refusing a true page costs all its values, so a page has the benefit of the doubt
MIN_TITLE = 0.03  # a kind's first field names the page's subject, and a page with none is of no kind
SURE_KIND = 0.6
AFTER_TITLE = 150  # stretches, in which a page shows what it is about

Findings = Mapping[str, list[Finding]]


def fields_of(kind: Kind, search: MeaningSearch) -> dict[str, list[Finding]]:
    wanted = {name: standard_clues(standard, kind.name) for name, standard in kind.fields.items()}
    return search.find_all({name: (clues, name in kind.lists) for name, clues in wanted.items()})


def link_share(outline: Outline) -> float:
    """Of the text after the title. A listing's is mostly links."""
    after = outline.stretches[outline.title : outline.title + AFTER_TITLE]
    linked = sum(len(stretch.text) for stretch in after if stretch.box.is_in("link"))
    return linked / max(1, sum(len(stretch.text) for stretch in after))


def kind_features(kind: Kind, outline: Outline, findings: Findings) -> dict[str, float]:
    types = set(types_in(outline.document))
    prose = [outline.stretches[at] for at in outline.prose if 0 < at - outline.title < AFTER_TITLE]
    paragraphs = [stretch for stretch in prose if stretch.box.tag == "p" and not stretch.box.is_in("item")]
    headings = [stretch.box for stretch in outline.stretches[outline.title : outline.title + AFTER_TITLE]]
    features = {f"{name}_type": float(not types.isdisjoint(fields.types)) for name, fields in kinds().items()}
    features |= {name: found[0].likelihood if found else 0 for name, found in findings.items()}
    features |= {f"{name}_rival": found[1].likelihood if found[1:] else 0 for name, found in findings.items()}
    return features | {
        "link_share": link_share(outline),
        "prose": log1p(sum(len(stretch.text.encode()) for stretch in prose) / 300),
        "paragraphs": log1p(len(paragraphs)),
        "longest": log1p(max((len(stretch.text.encode()) for stretch in prose), default=0) / 100),
        "linked_headings": log1p(sum(bool(box.heading) and box.is_in("link") for box in headings)),
    }


def kind_likelihood(kind: Kind, outline: Outline, findings: Findings) -> float:
    if not any(finding.likelihood >= MIN_TITLE for finding in next(iter(findings.values()))):
        return 0
    weights = stored("kinds")[kind.name]
    features = kind_features(kind, outline, findings) | {"base": 1}
    return 1 / (1 + exp(-sum(weight * features[name] for name, weight in weights.items())))


def kind_of(search: MeaningSearch) -> tuple[Kind, Findings] | None:
    """The kind that the page surely is, or may be and says in its markup that it is.

    A recipe is an article too, so the richer kind is asked first.
    """
    types = set(types_in(search.outline.document))
    for kind in sorted(kinds().values(), key=lambda kind: -len(kind.fields)):
        enough = SURE_KIND if types.isdisjoint(kind.types) else MIN_KIND
        if kind_likelihood(kind, search.outline, findings := fields_of(kind, search)) >= enough:
            return kind, findings
    return None
