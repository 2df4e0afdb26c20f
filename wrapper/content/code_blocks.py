"""Highlighted code as a plain block that names its language and has no line numbers."""

import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice

from lxml import etree

from wrapper.page.parse import writable
from wrapper.page.trees import Element, whole_text

# What highlighters call line numbers, and the style that keeps them from being copied.
GUTTER = re.compile(
    r"(?i)line-?_?n(?:o|um)|gutter|numbering|blob-num|(?:^|[\s-])lnt?(?:$|[\s-])|user-select:\s*none"
)
CODE_CLASS = re.compile(r"(?i)highlight|(?<![a-z])code|hljs|syntax")
NUMBERS = re.compile(r"[\d\s.:|]*\d[\d\s.:|]*")
NAME = r"([A-Za-z][\w+#.-]*)"
LANGUAGE = re.compile(
    rf"(?:^|\s)(?:language-|lang[-:]|highlight-(?:source-)?|brush:\s*|(?:sourceCode|hljs|highlight|syntaxhighlighter)"
    rf"\s+(?!\S*-|notranslate|nogutter|sourceCode|hljs|highlight|prettyprint)){NAME}"
)
NO_LANGUAGE = frozenset(
    {"default", "none", "undefined", "auto", "nohighlight", "plain", "plaintext", "rouge"}
)
MAX_WRAPPERS = 7  # around a block, which count as part of it: a table's four, and the highlighter's own
MAX_LABEL_CHARS = 80  # that a wrapper may hold besides the code, such as a file's name


def settle_code(body: Element) -> None:
    for table in reversed(list(body.iter("table"))):
        _without_gutter_column(table)
    for block in list(body.iter("pre")):
        wrappers = list(_wrappers(block, body))
        for element in list((wrappers[:2] or [block])[-1].iter()):
            if _is_gutter(element):
                element.clear(keep_tail=True)
                element.tag = "span"
        if block.tag == "pre" and (language := _language([*block.iterfind("code"), block, *wrappers])):
            _name_language(block, language)


def _is_gutter(element: Element) -> bool:
    """Some highlighters give the same class to the whole block, which then holds a <code>."""
    marks = f"{element.get('class', '')} {element.get('style', '')}"
    return (
        len(marks) > 1
        and bool(GUTTER.search(marks) and NUMBERS.fullmatch(whole_text(element)))
        and next(element.iter("code"), None) is None
    )


def _without_gutter_column(table: Element) -> None:
    """A table of code has line numbers in its first column: a row for each line, or one row for all."""
    rows = table.findall("tr") or table.findall("tbody/tr")
    if not rows or any([cell.tag for cell in row] != ["td", "td"] for row in rows):
        return
    has_block = len(rows) == 1 and all(next(cell.iter("pre"), None) is not None for cell in rows[0])
    is_named = GUTTER.search(rows[0][0].get("class", "")) and CODE_CLASS.search(
        f"{table.get('class', '')} {rows[0][1].get('class', '')}"
    )
    if not (has_block or is_named or next(table.iterancestors("pre"), None) is not None):
        return
    numbers = " ".join(text for row in rows for text in row[0].itertext()).split()
    if not all(map(str.isdecimal, numbers)) or not (is_named or _count_up(numbers)):
        return
    cells = [row[1] for row in rows]
    language = _language([*cells[0].iter("pre", "code"), table])
    code = "\n".join(_code_in(cell).removesuffix("\n") for cell in cells)
    is_in_block = next(table.iterancestors("pre"), None) is not None
    table.clear(keep_tail=True)
    table.tag, table.text = "span" if is_in_block else "pre", writable(code)
    if language:
        table.set("data-lang", language)


def _count_up(numbers: list[str]) -> bool:
    return all(len(b) < 9 and len(a) < 9 and int(b) == int(a) + 1 for a, b in zip(numbers, numbers[1:]))


def _code_in(cell: Element) -> str:
    """Lines end at a line feed, a <br> or the end of a <div>."""
    holder = next(cell.iter("pre"), cell)
    for inner in holder.iterdescendants("br", "div"):
        if inner.tag == "br" or (inner.find(".//div") is None and not (inner.tail or "").startswith("\n")):
            inner.tail = writable(f"\n{inner.tail or ''}")
    return whole_text(holder)


def _wrappers(block: Element, body: Element) -> Iterator[Element]:
    """The elements around a block that hold next to nothing else."""
    inner, others = block, 0
    for outer in islice(block.iterancestors(), MAX_WRAPPERS):
        if outer is body or len(outer) > MAX_WRAPPERS:
            return
        texts = [outer.text or "", *(child.tail or "" for child in outer)]
        texts += [whole_text(child) for child in outer if child is not inner]
        others += sum(len(text.strip()) for text in texts if not NUMBERS.fullmatch(text[:MAX_LABEL_CHARS]))
        if others > MAX_LABEL_CHARS:
            return
        yield (inner := outer)


def _language(elements: list[Element]) -> str:
    for element in elements:
        stated = element.get("data-lang") or element.get("data-language") or ""
        for name in (*re.findall(rf"\A{NAME}\Z", stated), *LANGUAGE.findall(element.get("class", ""))):
            if name.lower() not in NO_LANGUAGE:
                return str(name.lower())
    return ""


def _name_language(block: Element, language: str) -> None:
    """The converter takes it from the class of a <code> that fills the block."""
    etree.strip_tags(block, "code")
    code = block.makeelement("code", {"class": f"language-{language}"})
    code.text, block.text = writable(block.text or ""), None
    code.extend(list(block))
    block.append(code)


def blocks_by_code(body: Element) -> dict[str, Element]:
    """Each block under its code less white space, by which `restore_blocks` knows it again."""
    return {_squeezed(block): block for block in body.iter("pre")}


def restore_blocks(body: Element, originals: dict[str, Element]) -> None:
    """Put back the blocks that lost their language, or their white space, in another library."""
    for block in body.xpath(".//pre[not(ancestor::pre)]"):
        if (original := originals.get(_squeezed(block))) is not None:
            block.clear(keep_tail=True)
            block.text = writable(original.text or "")
            block.extend(map(deepcopy, original))


def _squeezed(block: Element) -> str:
    return "".join(whole_text(block).split())
