"""Whether a page is of the template at all. A site's listings, error and log-in pages share its frame."""

import re
from collections import Counter

from wrapper.extract import evidence
from wrapper.extract.reading import PageReading
from wrapper.majority import most
from wrapper.match.exact_walk import Match
from wrapper.match.features import marks_of
from wrapper.match.tolerant_walk import TolerantMatch
from wrapper.model.template import Node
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
MAX_NOTICE_CHARS = 60  # a heading says at its start that something went wrong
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
    if match.fit >= MIN_TOLERANT_FIT or (exact_fits and not match.restyled):
        return True
    # A true page may lack parts that the samples happened to share. The frame alone proves nothing.
    return match.is_same_site and (match.fit >= MIN_FIT or match.coverage >= MIN_TOLERANT_FIT)


def other_kind(reading: PageReading, exact: Match) -> str:
    """Return why a page that the template fits is another kind of page all the same, or ""."""
    model = reading.model
    usual = [reading.values.fields[field.name] for field in model.fields if field.usual]
    sure = [value for value in usual if value.chosen and not value.problems]
    has_sure_list = any(listed.rows and not listed.problems for listed in reading.values.lists.values())
    if exact.fit == 1 and len(sure) == len(usual) and (has_sure_list or not model.records):
        return ""

    lacks_half = 2 * len(sure) <= len(usual)
    is_an_article = exact.fit == 1 and model.content  # its sections may look like its title
    if lacks_half and not is_an_article and _is_a_listing(reading):
        return "The page lists many things, where each sample showed one"

    fits_poorly = exact.fit < DOUBTFUL_FIT
    lacks_a_third = 3 * len(sure) <= 2 * len(usual)
    if (fits_poorly or lacks_a_third) and not has_sure_list and is_a_notice(reading.document):
        return "The page is an error or log-in page"

    match = reading.match
    if fits_poorly and isinstance(match, TolerantMatch) and not _has_more_than_shape(reading, match):
        return "The page has the site's frame, but none of the template's labels, classes or forms of value"
    return ""


def _is_a_listing(reading: PageReading) -> bool:
    """Return whether the page has several times what each sample had once: most values, or their block."""
    matcher = reading.match.matcher
    fields = [field for field in reading.model.fields if field.usual and field.locators]
    places = [matcher.nodes[field.locators[0].node] for field in fields]
    marked = [node for node in places if node.unique and node.marks]
    named = [node for node in marked if node.tag not in ("h1", "tr", "table")]
    if named:
        shown = Counter(map(marks_of, reading.document.body.iter()))
        return most(_times_shown(node, shown) >= MIN_LISTED for node in named)

    values_in = Counter(outer.id for place in places for outer in matcher.lineage(place.id))
    for number, contest in reading.match.found.contests.items():
        if len(contest.items) >= MIN_LISTED and values_in[number] > max(1, len(places) / 2):
            return True
    return False


def _times_shown(node: Node, shown: Counter[frozenset[str]]) -> int:
    """The tag is not compared, since a card may have the same classes on other tags."""
    return sum(count for marks, count in shown.items() if marks.issuperset(node.marks))


def is_a_notice(document: Document) -> bool:
    """Return whether the page's title or first headings tell of an error, or it asks for a password."""
    headings = select(document.root, "head/title | (//h1)[position() < 3] | (//h2)[1]")
    if any(NOTICE.search(text_of(heading)[:MAX_NOTICE_CHARS]) for heading in headings):
        return True
    return bool(select(document.root, "//main//input[@type='password']"))


def _has_more_than_shape(reading: PageReading, match: TolerantMatch) -> bool:
    """Return whether more than the shape of its blocks says that the page is of this template."""
    if match.restyled and not keeps_its_frame(match):
        return True

    values = reading.values.fields
    named = [value for value in values.values() if value.chosen and evidence.NAMED in value.chosen.evidence]
    if len(named) > max(1, len(values) / 2):
        return True

    core = [node for node in match.matcher.expected if node.core]
    words = {word for node in core for word in match.tolerant.subtrees.words[node.id]}
    if words and len(words & match.words_in(match.document.root)) >= len(words) / 2:
        return True

    leaves = [node for node in core if not node.children]
    marked = [node for node in leaves if node.marks and node.varies]
    if most(match.page_marks.intersection(node.marks) for node in marked):
        return True

    if any(listed.rows for listed in reading.values.lists.values()):
        return True
    telling = [field for field in reading.model.fields if field.form and field.form.is_telling]
    return any(values[field.name].chosen for field in telling)


def keeps_its_frame(match: Match) -> bool:
    """Return whether the page has the classes of most places around the template's data."""
    frame = [node for node in match.matcher.expected if node.marks and not node.core]
    marks = {mark for element in match.document.body.iter() for mark in marks_of(element)}
    return most(marks.intersection(node.marks) for node in frame)
