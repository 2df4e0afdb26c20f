"""Grouping pages by their structure, with no count given.

Sites differ in nearly everything, so a plain likeness tells them apart. The templates of one site share
its frame; they are told apart by each having steady parts that the other never has.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering
from sklearn.preprocessing import normalize

ROUND = 1500  # pages that are compared each with each; the others join the groups that these form
MAX_ROUNDS = 20
MAX_PARTS = 6  # of one cut; the first few may only peel off odd pages
SAME_SITE = 0.33  # mean cosine likeness; unrelated sites stay under 0.25
STEADY, NEVER = 0.9, 0.05  # shares of a group's pages
# Of a group's steady features, how many must be its own. A few pages agree on much by chance.
MIN_OWN_SHARE, CHANCE_SHARE, MIN_OWN = 0.08, 0.45, 3

Members = Any  # an array of row numbers


def group(features: Sequence[Any]) -> list[int | None]:
    """Return each page's group, the largest being 0; None for a page that is like no other."""
    matrix = _matrix(features)
    groups: list[Members] = []
    # An order that depends on the pages alone, and that mixes them.
    waiting = numpy.array(
        sorted(range(len(features)), key=lambda row: int(features[row].sum()) % 2**20), dtype=int
    )
    waiting = waiting[matrix.getnnz(axis=1)[waiting] > 0]
    for _ in range(MAX_ROUNDS):
        if len(waiting) < 2:
            break
        sites, waiting = _sites(matrix, waiting)
        groups += [members for site in sites for members in _templates(matrix, site)]
    labels: list[int | None] = [None] * len(features)
    ranked = sorted((rows for rows in groups if len(rows) > 1), key=lambda rows: (-len(rows), rows.min()))
    for number, members in enumerate(ranked):
        for row in members:
            labels[row] = number
    return labels


def _matrix(features: Sequence[Any]) -> Any:
    known, columns = numpy.unique(
        numpy.concatenate([*features, numpy.zeros(1, "uint32")]), return_inverse=True
    )
    starts = numpy.cumsum([0, *map(len, features)])
    return sparse.csr_matrix(
        (numpy.ones(starts[-1], "float32"), columns[:-1], starts), (len(features), len(known))
    )


def _linked(rows: Any, **stop: Any) -> Any:
    distances = numpy.clip(1 - (rows @ rows.T).toarray(), 0, None)
    return AgglomerativeClustering(metric="precomputed", linkage="average", **stop).fit_predict(distances)


def _nearest(unit: Any, seeds: Members, labels: Any, others: Members) -> tuple[Any, Any]:
    """Return for each of the others the group of seeds that it is most like on average, and how much."""
    shares = sparse.csr_matrix((1 / numpy.bincount(labels)[labels], (labels, numpy.arange(len(seeds)))))
    centres = (shares @ unit[seeds]).T.tocsr()
    best, likeness = numpy.zeros(len(others), int), numpy.zeros(len(others))
    for start in range(0, len(others), ROUND):
        alike = (unit[others[start : start + ROUND]] @ centres).toarray()
        best[start : start + ROUND], likeness[start : start + ROUND] = alike.argmax(axis=1), alike.max(axis=1)
    return best, likeness


def _sites(matrix: Any, waiting: Members) -> tuple[list[Members], Members]:
    unit = normalize(matrix)
    seeds, others = waiting[:ROUND], waiting[ROUND:]
    labels = _linked(unit[seeds], n_clusters=None, distance_threshold=1 - SAME_SITE)
    best, likeness = _nearest(unit, seeds, labels, others)
    joins = likeness >= SAME_SITE
    sites = [
        numpy.concatenate([seeds[labels == label], others[joins & (best == label)]])
        for label in range(labels.max() + 1)
    ]
    return sites, others[~joins]


def _templates(matrix: Any, site: Members) -> Iterator[Members]:
    pending = [site]
    while pending:
        members = pending.pop()
        if parts := _parts(matrix[members]):
            pending += [members[part] for part in parts]
        else:
            yield members


def _parts(rows: Any) -> list[Members]:
    """Return the group cut in two, or in a few, if each part has a build of its own."""
    count = rows.shape[0]
    unit, seeds, others = normalize(rows), numpy.arange(min(count, ROUND)), numpy.arange(ROUND, count)
    for wanted in range(2, min(count, MAX_PARTS + 1)):
        labels = _linked(unit[seeds], n_clusters=wanted)
        labels = numpy.concatenate([labels, _nearest(unit, seeds, labels, others)[0]])
        parts = [numpy.flatnonzero(labels == label) for label in range(wanted)]
        shares = [numpy.asarray(rows[part].mean(axis=0)).ravel() for part in parts]
        kin = _kin(shares, list(map(len, parts)))
        if len(set(kin)) > 1:
            return [numpy.flatnonzero(numpy.array(kin)[labels] == family) for family in sorted(set(kin))]
    return []


def _kin(shares: Sequence[Any], sizes: Sequence[int]) -> list[int]:
    """Return a number for each part, the same for those that belong together."""

    def differ(one: int, other: int) -> bool:
        pages = min(sizes[one], sizes[other])
        return _has_features_beyond(shares[one], shares[other], pages) and _has_features_beyond(
            shares[other], shares[one], pages
        )

    def is_bare_frame(part: int) -> bool:
        """A plain home or error page has nothing against either of two templates, and must not join them."""
        alike = [other for other in range(len(sizes)) if other != part and not differ(part, other)]
        for one, other in combinations(alike, 2):
            pages = min(sizes[one], sizes[other])
            both_have_more = all(
                _has_features_beyond(shares[side], shares[part], pages) for side in (one, other)
            )
            if pages > 1 and both_have_more and differ(one, other):
                return True
        return False

    kin = list(range(len(sizes)))
    for other, one in combinations([part for part in kin if not is_bare_frame(part)], 2):
        if not differ(one, other):
            kin = [kin[other] if family == kin[one] else family for family in kin]
    return kin


def _has_features_beyond(mine: Any, theirs: Any, pages: int) -> bool:
    """Return whether a group has enough steady features that the other never has."""
    steady = mine >= STEADY
    exclusive = numpy.count_nonzero(steady & (theirs <= NEVER))
    needed_share = MIN_OWN_SHARE + CHANCE_SHARE / pages
    return bool(exclusive >= max(MIN_OWN, needed_share * numpy.count_nonzero(steady)))
