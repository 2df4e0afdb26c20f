"""What each heading of a page stands over, and whether that is about other pages."""

import re

from wrapper.page.items import HEADINGS
from wrapper.structure.outline import Box, Outline

OTHER_PAGES = re.compile(
    r"(?i)\b(?:related|recommended|similar|popular|trending|sponsored|latest|more (?:like|from)"
    r"|also|aussi|ähnliche|relacionad|correlat|podobn|похожи|рекоменд)"
    r"|推荐|推薦|相关|相關|热门|熱門|喜欢|関連|おすすめ|人気|관련|추천"
)


def sections(outline: Outline) -> list[tuple[Box, int]]:
    """Return each heading, and where the block ends that it stands over."""
    found = []
    for box in outline.boxes.values():
        is_called = box.size == 1 and ("title" in box.names or "heading" in box.names)
        outer = box.parent
        is_a_heading = box.tag in HEADINGS or is_called
        if is_a_heading and box.size and outer:
            while outer.parent and outer.end - box.end < 2:
                outer = outer.parent
            found.append((box, outer.end))
    return found


def under_other_pages(outline: Outline) -> list[bool]:
    """Return for each stretch whether it stands under a heading such as "You may also like"."""
    announced = [False] * (len(outline.stretches) + 1)
    for heading, end in outline.view(sections):
        if heading.tag != "h1" and OTHER_PAGES.search(outline.stretches[heading.start].text[:60]):
            announced[heading.start : end] = [True] * (end - heading.start)
    return announced
