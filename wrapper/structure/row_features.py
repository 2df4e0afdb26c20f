"""What speaks for a proposal being just the rows of a page's main list, and all of them."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean, median

from wrapper.page.items import HEADINGS
from wrapper.structure.outline import Outline, common_box
from wrapper.structure.row_proposals import ALIKE, ProposedRow, Proposer, Rows, shared
from wrapper.structure.sections import under_other_pages

JUDGED_ROWS = 30
REGIONS = ("menu", "foot", "side", "related", "comments", "form", "head", "main", "link", "bold")
TAGS = ("li", "tr", "td", "div", "article", "a", "p", "span", "table", "ul", "section", "#group", "#line")
LIST_WORDS = frozenset("result item product card row entry post listing article hit offer".split())


class _Sums:
    """Running totals over a page's stretches, so that a row's share of each takes two look-ups."""

    def __init__(self, outline: Outline) -> None:
        stretches, counts = outline.stretches, Counter(each.text for each in outline.stretches)
        columns: dict[str, list[float]] = {
            "mass": [len(each.text.encode()) ** 0.5 * (not each.box.is_in("hidden")) for each in stretches],
            "chars": [len(each.text.encode()) for each in stretches],
            "digits": [at in outline.with_digits for at in range(len(stretches))],
            "headings": [bool(each.box.heading) for each in stretches],
            "repeated": [counts[each.text] > 2 for each in stretches],
            "labels": [each.text[-1] in ":：" or each.box.tag in ("th", "dt") for each in stretches],
            "other_pages": list(under_other_pages(outline)[:-1]),
        }
        columns |= {f"in_{name}": [each.box.is_in(name) for each in stretches] for name in REGIONS}
        self.totals = {name: [0, *accumulate(values)] for name, values in columns.items()}

    def of(self, name: str, rows: Sequence[ProposedRow]) -> float:
        total = self.totals[name]
        return sum(total[row.end] - total[row.start] for row in rows)


def row_features(page: Proposer, proposals: Sequence[Rows]) -> list[dict[str, float]]:
    sums = _Sums(page.outline)
    rows = [_of_rows(page, sums, each) for each in proposals]
    # A list of like rows that is larger, or lies inside these, is a rival.
    worth = [row["mass"] * row["alike"] * min(row["texts"], 4) * min(row["count"], 8) ** 0.5 for row in rows]
    best = sorted(range(len(rows)), key=lambda at: -worth[at])[:JUDGED_ROWS]
    starts = {at: {row.start for row in proposals[at].rows} for at in best}
    for at, (row, each) in enumerate(zip(rows, proposals)):
        first, last, own = each.rows[0], each.rows[-1], {row.start for row in each.rows}
        others = [(rows[n], worth[n], proposals[n].rows, len(own & starts[n])) for n in best if n != at]
        inner = [
            other
            for other, _, theirs, _ in others
            if first.start <= theirs[0].start and theirs[-1].end <= last.end and len(theirs) > len(own)
        ]
        longer = [
            other for other, _, theirs, same in others if same > len(own) / 2 and len(theirs) > len(own)
        ]
        shorter = [
            other for other, _, theirs, same in others if same > len(theirs) / 2 and len(theirs) < len(own)
        ]
        row["worth"] = worth[at] / (worth[best[0]] or 1)
        row["inner_mass"] = max(
            (other["mass"] * other["alike"] * (other["texts"] > 1.5) for other in inner), default=0
        ) / (row["mass"] or 1)
        row["longer_alike"] = max(
            (other["least_alike"] - row["least_alike"] for other in longer if other["mass"] > row["mass"]),
            default=-1,
        )
        row["shorter_alike"] = max(
            (other["least_alike"] - row["least_alike"] for other in shorter), default=-1
        )
        row["fuller"] = max(
            (
                other["mass"] * other["alike"]
                for other, _, theirs, _ in others
                if abs(len(theirs) - len(own)) < 2
                and theirs[0].start < first.end
                and first.start < theirs[0].end
            ),
            default=0,
        ) / (row["mass"] * row["alike"] or 1)
    return rows


def _of_rows(page: Proposer, sums: _Sums, proposal: Rows) -> dict[str, float]:
    rows, outline = proposal.rows, page.outline
    judged = rows if len(rows) <= JUDGED_ROWS else [*rows[: JUDGED_ROWS // 2], *rows[-JUDGED_ROWS // 2 :]]
    sizes, usual = [row.end - row.start for row in judged], page.usual_shape(judged)
    alike, size = [shared(page.shape(row), usual) for row in judged], median(sizes)
    first, last, middle = rows[0], rows[-1], rows[len(rows) // 2]
    texts, mass = sum(sizes), sums.of("mass", rows)
    block = common_box(first.parent, last.end - 1)
    starts = [outline.stretches[row.start] for row in judged]
    own, containers = {row.box for row in rows}, {row.parent for row in rows}
    siblings = [box for box in page.children[middle.parent] if box not in own][:JUDGED_ROWS]
    beside = [
        shared(page.shape(ProposedRow(box.element, box.start, box.end, box, middle.parent)), usual)
        for box in siblings
    ]
    features = {name: sums.of(name, judged) / texts for name in sums.totals if name != "mass"}
    features |= {f"is_{tag}": middle.item.tag == tag for tag in TAGS}
    return features | {
        "count": len(rows),
        "mass": mass / (sums.totals["mass"][-1] or 1),
        "texts": size,
        "lines": median(outline.stretches[row.end - 1].line - each.line for row, each in zip(judged, starts)),
        "size_spread": fmean(abs(each - size) for each in sizes) / size,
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
        "starts_with_link": fmean(each.box.is_in("link") or bool(each.box.heading) for each in starts),
        "starts_differ": len({each.text for each in starts}) / len(judged),
        "starts_alike": Counter(page.kind(each.box) for each in starts).most_common(1)[0][1] / len(judged),
        "containers": len(containers),
        "depths": len({box.depth for box in containers}),
        "density": sum(row.end - row.start for row in rows) / (last.end - first.start),
        "of_block": sum(row.end - row.start for row in rows) / block.size,
        "before_in_block": (first.start - first.parent.start) / size,
        "after_in_block": (last.parent.end - last.end) / size,
        "alike_beside": sum(each >= ALIKE for each in beside),
        "most_alike_beside": max(beside, default=0),
        "position": sums.totals["mass"][first.start] / (sums.totals["mass"][-1] or 1),
        "end_position": sums.totals["mass"][last.end] / (sums.totals["mass"][-1] or 1),
        "from_title": first.start - outline.title,
        "holds_title": any(row.start <= outline.title < row.end for row in judged)
        and outline.stretches[outline.title].box.heading == 1,
    }
