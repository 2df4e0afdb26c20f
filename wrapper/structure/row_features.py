"""What speaks for a proposal being just the rows of a page's main list, and all of them."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean, median
from typing import NamedTuple

from wrapper.page.items import HEADINGS
from wrapper.similarity import jaccard
from wrapper.structure.outline import Outline, Stretch, common_box
from wrapper.structure.row_proposals import ALIKE, ProposedRow, Proposer, Rows
from wrapper.structure.sections import under_other_pages

JUDGED_ROWS = 30  # from both ends of a list
MAX_RIVALS = 30  # the proposals that are worth most; each proposal is compared with these
FULL_ROW, FULL_LIST = 4, 8  # texts and rows; more of them make a list worth no more
MIN_INNER_TEXTS = 1.5  # a list of single texts inside a row is one of its cells
REGIONS = ("menu", "foot", "side", "related", "comments", "form", "head", "main", "link", "bold")
TAGS = ("li", "tr", "td", "div", "article", "a", "p", "span", "table", "ul", "section", "#group", "#line")
LIST_WORDS = frozenset("result item product card row entry post listing article hit offer".split())


class _Sums:
    """Running totals over a page's stretches, so that a row's share of each takes two look-ups."""

    def __init__(self, outline: Outline) -> None:
        stretches = outline.stretches
        counts = Counter(stretch.text for stretch in stretches)
        columns: dict[str, list[float]] = {
            "mass": list(map(_mass, stretches)),
            "chars": [len(stretch.text.encode()) for stretch in stretches],
            "digits": [position in outline.with_digits for position in range(len(stretches))],
            "headings": [bool(stretch.box.heading) for stretch in stretches],
            "repeated": [counts[stretch.text] > 2 for stretch in stretches],
            "labels": [stretch.text[-1] in ":：" or stretch.box.tag in ("th", "dt") for stretch in stretches],
            "other_pages": list(under_other_pages(outline)[:-1]),
        }
        columns |= {f"in_{name}": [stretch.box.is_in(name) for stretch in stretches] for name in REGIONS}
        self.totals = {name: [0, *accumulate(values)] for name, values in columns.items()}

    def of(self, name: str, rows: Sequence[ProposedRow]) -> float:
        total = self.totals[name]
        return sum(total[row.end] - total[row.start] for row in rows)


def _mass(stretch: Stretch) -> float:
    """Return how much of the page a text is. A long one counts for less than several short ones."""
    if stretch.box.is_in("hidden"):
        return 0
    return float(len(stretch.text.encode()) ** 0.5)


class _Described(NamedTuple):
    rows: Sequence[ProposedRow]
    starts: set[int]
    features: dict[str, float]

    @property
    def like_mass(self) -> float:
        return self.features["mass"] * self.features["alike"]

    @property
    def worth(self) -> float:
        """Return a rough measure of how much of a list it is, by which the rivals are picked."""
        texts = min(self.features["texts"], FULL_ROW)
        count = min(self.features["count"], FULL_LIST)
        return float(self.like_mass * texts * count**0.5)


def row_features(page: Proposer, proposals: Sequence[Rows]) -> list[dict[str, float]]:
    """Return the features of each proposal: those of its rows, and how it compares with its rivals."""
    sums = _Sums(page.outline)
    described = [
        _Described(proposal.rows, {row.start for row in proposal.rows}, _of_rows(page, sums, proposal))
        for proposal in proposals
    ]
    best = sorted(described, key=lambda proposal: -proposal.worth)[:MAX_RIVALS]
    for proposal in described:
        proposal.features["worth"] = proposal.worth / (best[0].worth or 1)
        proposal.features.update(_beside_rivals(proposal, [rival for rival in best if rival is not proposal]))
    return [proposal.features for proposal in described]


def _beside_rivals(proposal: _Described, rivals: Sequence[_Described]) -> dict[str, float]:
    """A rival lies inside these rows, has more or fewer of them, or has fuller rows."""
    first, last, count = proposal.rows[0], proposal.rows[-1], len(proposal.starts)
    mass = proposal.features["mass"]
    inner, longer, shorter, fuller = [], [], [], []
    for rival in rivals:
        shared_rows = len(proposal.starts & rival.starts)
        more_alike = rival.features["least_alike"] - proposal.features["least_alike"]
        if len(rival.rows) > count:
            lies_inside = first.start <= rival.rows[0].start and rival.rows[-1].end <= last.end
            if lies_inside and rival.features["texts"] > MIN_INNER_TEXTS:
                inner.append(rival.like_mass)
            if shared_rows > count / 2 and rival.features["mass"] > mass:
                longer.append(more_alike)
        elif len(rival.rows) < count and shared_rows > len(rival.rows) / 2:
            shorter.append(more_alike)
        starts_alike = rival.rows[0].start < first.end and first.start < rival.rows[0].end
        if starts_alike and abs(len(rival.rows) - count) < 2:
            fuller.append(rival.like_mass)
    return {
        "inner_mass": max(inner, default=0) / (mass or 1),
        "longer_alike": max(longer, default=-1),
        "shorter_alike": max(shorter, default=-1),
        "fuller": max(fuller, default=0) / (proposal.like_mass or 1),
    }


def _of_rows(page: Proposer, sums: _Sums, proposal: Rows) -> dict[str, float]:
    rows, outline = proposal.rows, page.outline
    first, last, middle = rows[0], rows[-1], rows[len(rows) // 2]
    judged = rows if len(rows) <= JUDGED_ROWS else [*rows[: JUDGED_ROWS // 2], *rows[-JUDGED_ROWS // 2 :]]
    sizes = [row.size for row in judged]
    size, texts = median(sizes), sum(sizes)
    usual = page.usual_shape(judged)
    alike = [jaccard(page.shape(row), usual) for row in judged]
    starts = [outline.stretches[row.start] for row in judged]
    ends = [outline.stretches[row.end - 1] for row in judged]
    containers = {row.parent for row in rows}
    block = common_box(first.parent, last.end - 1)
    page_mass = sums.totals["mass"][-1] or 1
    holds_title = any(row.start <= outline.title < row.end for row in judged)

    boxes = {row.box for row in rows}
    siblings = [box for box in page.children[middle.parent] if box not in boxes][:JUDGED_ROWS]
    as_rows = [ProposedRow(box.element, box.start, box.end, box, middle.parent) for box in siblings]
    beside = [jaccard(page.shape(row), usual) for row in as_rows]

    features = {name: sums.of(name, judged) / texts for name in sums.totals if name != "mass"}
    features |= {f"is_{tag}": middle.item.tag == tag for tag in TAGS}
    return features | {
        "count": len(rows),
        "mass": sums.of("mass", rows) / page_mass,
        "texts": size,
        "lines": median(end.line - start.line for start, end in zip(starts, ends)),
        "size_spread": fmean(abs(other - size) for other in sizes) / size,
        "smallest": min(sizes) / size,
        "largest": max(sizes) / size,
        "first_size": sizes[0] / size,
        "last_size": sizes[-1] / size,
        "alike": fmean(alike),
        "least_alike": min(alike),
        "first_alike": alike[0],
        "last_alike": alike[-1],
        "shape_size": len(usual),
        "has_picture": any(isinstance(kind, tuple) and kind[0] == "img" for kind in usual),
        "has_heading": any(isinstance(kind, tuple) and kind[0] in HEADINGS for kind in usual),
        "is_named": bool(page.kind(middle.box)[1]),
        "is_called_item": not LIST_WORDS.isdisjoint((*middle.box.names, *middle.parent.names)),
        "kinds": len({page.kind(row.box) for row in judged}),
        "starts_with_link": fmean(start.box.is_in("link") or bool(start.box.heading) for start in starts),
        "starts_differ": len({start.text for start in starts}) / len(judged),
        "starts_alike": Counter(page.kind(start.box) for start in starts).most_common(1)[0][1] / len(judged),
        "containers": len(containers),
        "depths": len({box.depth for box in containers}),
        "density": proposal.size / (last.end - first.start),
        "of_block": proposal.size / block.size,
        "before_in_block": (first.start - first.parent.start) / size,
        "after_in_block": (last.parent.end - last.end) / size,
        "alike_beside": len([likeness for likeness in beside if likeness >= ALIKE]),
        "most_alike_beside": max(beside, default=0),
        "position": sums.totals["mass"][first.start] / page_mass,
        "end_position": sums.totals["mass"][last.end] / page_mass,
        "from_title": first.start - outline.title,
        "holds_title": holds_title and outline.stretches[outline.title].box.heading == 1,
    }
