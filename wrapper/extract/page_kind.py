"""Whether a page is of the template at all. A site's listings, error and log-in pages share its frame."""

import re
from collections import Counter

from wrapper.extract import evidence
from wrapper.extract.reading import PageReading
from wrapper.match.exact_walk import Match
from wrapper.match.features import marks_of
from wrapper.match.tolerant_walk import TolerantMatch
from wrapper.page.parse import Document
from wrapper.page.trees import select
from wrapper.page.visible_text import text_of

# Pages of one template differ in their optional parts, which few samples can't all show;
# pages of another have next to none of its data places.
MIN_FIT = 0.4
MIN_TOLERANT_FIT = 0.55  # with classes set aside, any page fits a little
DOUBTFUL_FIT = 0.6  # below it, the exact walk may have gone wrong without leaving a trace
CHANGED_FIT = 0.8  # below it, a value that is not at its place may well be elsewhere
MIN_LISTED = 3  # times that a listing has what a sample had once
MAX_NOTICE_CHARS = 60
FAILURE = (
    r"went wrong|an error (?:has )?occurred|internal server error|too many requests|service unavailable"
    r"|fehler (?:ist )?aufgetreten|erreur est survenue|произошла ошибка"
    r"|出错了|加载失败|エラーが発生|오류가 발생"
)
NOTICE = re.compile(
    r"(?i)^(?:error\W*)?(?:40[0134]|410|50[0-4])\b\W*(?:error|$|[|:–-])"
    r"|not (?:be )?found|(?:can.?t|cannot|couldn.t) (?:be )?f[io]u?nd"
    r"|(?:no longer|not) available|does(?:n.t| not) exist|access denied|^(?:please )?(?:sign|log) ?in\b"
    rf"|{FAILURE}"
    r"|introuvable|non trouvée|nicht gefunden|no encontrad|não encontrad|non trovat|niet gevonden|не найден"
    r"|不存在|找不到|未找到|^(?:请先?|用户)?登[录錄]|見つかりません|存在しません|^ログイン|찾을 수 없|^로그인"
)


def tolerant_fits(match: TolerantMatch, exact_fits: bool) -> bool:
    if match.fit >= MIN_TOLERANT_FIT or (exact_fits and not match.scorer.restyled):
        return True
    # A true page may lack parts that the samples happened to share. The frame alone proves nothing.
    return match.is_same_site and (match.fit >= MIN_FIT or match.coverage >= MIN_TOLERANT_FIT)


def other_kind(reading: PageReading, exact: Match) -> str:
    """Why a page that the template fits is another kind of page all the same, or ""."""
    model = reading.model
    usual = [reading.values.fields[field.name] for field in model.fields if field.usual]
    sure = [each for each in usual if each.chosen and not each.problems]
    lists = [each for each in reading.values.lists.values() if each.rows and not each.problems]
    if exact.fit == 1 and len(sure) == len(usual) and (lists or not model.records):
        return ""
    is_an_article = exact.fit == 1 and model.content  # its sections may look like its title
    if 2 * len(sure) <= len(usual) and not is_an_article and _is_a_listing(reading):
        return "The page lists many things, where each sample showed one"
    if (
        (exact.fit < DOUBTFUL_FIT or 3 * len(sure) <= 2 * len(usual))
        and not lists
        and is_a_notice(reading.document)
    ):
        return "The page is an error or log-in page"
    if (
        isinstance(reading.match, TolerantMatch)
        and exact.fit < DOUBTFUL_FIT
        and not _has_more_than_shape(reading)
    ):
        return "The page has the site's frame, but none of the template's labels, classes or forms of value"
    return ""


def _is_a_listing(reading: PageReading) -> bool:
    """Does the page have several times over what each sample had once: most values, or their block?"""
    nodes = reading.match.matcher.nodes
    places = [
        nodes[field.locators[0].node] for field in reading.model.fields if field.usual and field.locators
    ]
    named = [node for node in places if node.unique and node.marks and node.tag not in ("h1", "tr", "table")]
    if named:  # a card may have the same classes on other tags
        shown = Counter(map(marks_of, reading.document.body.iter()))
        counts = (sum(n for marks, n in shown.items() if marks.issuperset(node.marks)) for node in named)
        return 2 * sum(count >= MIN_LISTED for count in counts) > len(named)
    matcher = reading.match.matcher
    around = Counter(node.id for place in places for node in matcher.lineage(place.id))
    contests = reading.match.found.contests.items()
    return any(
        len(each.items) >= MIN_LISTED and around[node] > max(1, len(places) / 2) for node, each in contests
    )


def is_a_notice(document: Document) -> bool:
    headings = map(text_of, select(document.root, "head/title | (//h1)[position() < 3] | (//h2)[1]"))
    return any(NOTICE.search(text[:MAX_NOTICE_CHARS]) for text in headings) or bool(
        document.root.xpath("//main//input[@type='password']")
    )


def _has_more_than_shape(reading: PageReading) -> bool:
    """Does more than the shape of its blocks say that the page is of this template?"""
    match = reading.match
    if not isinstance(match, TolerantMatch) or match.scorer.restyled and not keeps_its_frame(match):
        return True
    chosen = [each.chosen for each in reading.values.fields.values() if each.chosen]
    if sum(evidence.NAMED in each.evidence for each in chosen) > max(1, len(reading.values.fields) / 2):
        return True
    core = [node for node in match.matcher.expected if node.core]
    words = frozenset().union(*(match.tolerant.subtrees.words[node.id] for node in core))
    if words and 2 * len(words & match.scorer.counter.of(match.document.root).words) >= len(words):
        return True
    marked = [node for node in core if node.marks and node.varies and not node.children]
    if 2 * sum(not match.scorer.page_marks.isdisjoint(node.marks) for node in marked) > len(marked):
        return True
    forms = [(field.form, reading.values.fields[field.name]) for field in reading.model.fields]
    has_rows = any(each.rows for each in reading.values.lists.values())
    return has_rows or any(form and form.kind not in ("", "words") and each.chosen for form, each in forms)


def keeps_its_frame(match: Match) -> bool:
    frame = [node for node in match.matcher.expected if node.marks and not node.core]
    marks = {mark for each in match.document.body.iter() for mark in marks_of(each)}
    return 2 * sum(not marks.isdisjoint(node.marks) for node in frame) > len(frame)
