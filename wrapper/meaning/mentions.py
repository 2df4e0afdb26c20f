"""The parts of a page that could be a field's value. The model then says how likely each is."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from wrapper.meaning.clues import Clues
from wrapper.page.items import Item, has_word
from wrapper.page.labels import COLON
from wrapper.page.markup import Statement
from wrapper.page.site_names import TITLE_PARTS
from wrapper.page.spelling import letters
from wrapper.page.visible_text import attribute_of, clean, text_of
from wrapper.structure.cues import WORD, words_of
from wrapper.structure.outline import MAX_TITLE_CHARS, Box, Outline

MAX_PLACES = 70  # stretches that are looked at for one field; those with most cues come first
MAX_STATED = 12  # values from each other source
MAX_JOINED = 5  # stretches in an element that is taken as one value
MAX_CUED = 12  # stretches in an element whose class says what they are
NEAR_TITLE = range(-6, 25)
MAX_NAME_CHARS = 90
SEPARATOR = re.compile(
    r"\s*[|｜•·／]\s*|\s[-–—/]\s|[,;，]\s|\s?[()（）]\s?|\s(?:on|am|le|el|in|for)(?:\s(?=[\dA-Z])|$)"
)
CODE = re.compile(r"(?<![\w./-])(?=[A-Za-z_./-]*\d)[A-Za-z\d][A-Za-z\d_./-]{2,30}(?<![./-])")
EDGES = " :：,;|｜/／•·-–—#="
IMAGE_NAME = re.compile(r"([^/=?&]+?)(?:-\d+x\d+|-scaled)*\.(?:jpe?g|png|webp|avif|gif)", re.I)


@dataclass(slots=True, eq=False)
class Mention:
    text: str
    key: str  # the same for all spellings of one value
    source: str  # "text", "element", "json-ld", "microdata", "meta", "attribute", "script" or "address"
    box: Box | None = None
    start: int = 0  # its range of stretches
    end: int = 0
    item: Item | None = None
    before: str = ""  # the rest of the text that it was cut from
    after: str = ""
    name: str = ""  # of its property or attribute
    is_guess: bool = False
    type: str = ""  # of the item that states it
    order: int = 0  # among the values of its source

    @property
    def is_shown(self) -> bool:
        return self.source in ("text", "element")


def mentions_of(outline: Outline, clues: Clues) -> list[Mention]:
    stated = list(_stated(outline, clues))
    for at, mention in enumerate(stated):
        mention.order = at
    if clues.shape == "image":
        return stated + list(_images(outline, clues))
    shown = _shown(outline, clues, _places(outline, clues, stated))
    mentions = [*stated, *shown, *_in_attributes(outline, clues), *_elsewhere(outline, clues, bool(stated))]
    # If the markup gives both the date of publication and that of the last change, the latter is ruled out.
    others = (
        statement for statement in outline.statements if stated and statement.property in clues.not_properties
    )
    ruled_out = {key_of(other.values[0], clues) for other in others} - {mention.key for mention in stated}
    return [mention for mention in mentions if mention.key not in ruled_out]


def key_of(text: str, clues: Clues, language: str = "") -> str:
    if clues.shape == "image":
        names = IMAGE_NAME.findall(text.replace("%2F", "/"))
        return letters(names[-1] if names else text.partition("?")[0])
    return next((spot.key for spot in clues.spot(text, language)), "") if clues.spot else letters(text)


def _cuts(text: str, clues: Clues, language: str) -> Iterator[tuple[int, int, str, bool]]:
    """The start, end and key of each possible value in a text, and whether its reading is a guess."""
    if clues.spot:
        yield from clues.spot(text, language)
        return
    if clues.shape == "state" and not clues.words.count(words_of(text)):
        return
    spans = [(0, len(text))]
    if clues.shape == "code":
        spans += [found.span() for found in CODE.finditer(text)][:MAX_JOINED]
    if clues.shape != "title":
        words = words_of(text)
        labels = [*clues.labels.found_in(words), *clues.not_labels.found_in(words)]
        tokens = list(WORD.finditer(text)) if labels else []
        labels = labels if len(tokens) == len(words) and clues.shape != "state" else []
        edges = [(tokens[start].start(), tokens[end - 1].end()) for start, end in labels]
        edges += [found.span() for pattern in (COLON, SEPARATOR) for found in pattern.finditer(text)]
        edges = [(0, 0), *sorted(edges)[:MAX_JOINED], (len(text), len(text))]
        spans += [(one[1], other[0]) for one, other in zip(edges, edges[1:])]
        spans += [(end, len(text)) for _, end in edges[1:3]]
    for start, end in dict.fromkeys(_trimmed(text, *span) for span in spans):
        part = text[start:end]
        if has_word(part) and (clues.shape in ("title", "text") or len(part) <= MAX_NAME_CHARS):
            yield start, end, letters(part), False


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return end - len(part.lstrip(EDGES)), start + len(part.rstrip(EDGES))


def _stated(outline: Outline, clues: Clues) -> Iterator[Mention]:
    statements = [statement for statement in outline.statements if statement.property in clues.properties]
    if clues.shape == "title" and outline.head_title:
        element = outline.document.root.find(".//title")
        statements.append(Statement("meta", "", "<title>", [outline.head_title], element))
    texts = [(statement, value) for statement in statements for value in statement.values[:MAX_JOINED]]
    for (syntax, kind, name, _, element), text in texts[: 2 * MAX_STATED]:
        text = re.sub(r"^https?://schema\.org/", "", text)
        parts = [text, *TITLE_PARTS.split(text)[:3]] if clues.shape in ("title", "name") else [text]
        for part in dict.fromkeys(parts):
            is_address = clues.shape != "image" and re.search(r"://|^#|\S@\S+\.", part)
            if not is_address and (key := key_of(part, clues, outline.language)):
                before, _, after = text.partition(part)
                value = outline.document.absolute(part) if clues.shape == "image" else part
                yield Mention(
                    value, key, syntax, item=element, before=before, after=after, name=name, type=kind
                )


def _places(outline: Outline, clues: Clues, stated: list[Mention]) -> list[int]:
    """The stretches that anything speaks for. This only saves time, so it is generous."""
    reasons = Counter(outline.title + step for step in NEAR_TITLE)
    for at in outline.having(clues.labels):
        reasons.update({at - 1, at, at + 1, at + 2, *outline.under.get(at, ())})
    reasons.update(outline.having(clues.words))
    cued = (box for box in outline.named(clues.classes) if box.end - box.start <= MAX_CUED)
    reasons.update({at for box in cued for at in range(box.start, box.end)})
    keys = clues.values | {mention.key for mention in stated if not clues.spot}
    form = clues.profile.form
    is_numeric = clues.shape in ("date", "price", "duration") or (form and form.is_telling)
    for at, (stretch, spelling) in enumerate(zip(outline.stretches, outline.spellings)):
        if not spelling or (clues.spot and at not in outline.with_digits):
            del reasons[at]
        elif spelling in keys or (clues.shape == "title" and stretch.box.heading in (1, 2)):
            reasons[at] += 2
        elif is_numeric and at in outline.with_digits:
            reasons[at] += 1
    places = (at for at, count in reasons.items() if count and 0 <= at < len(outline.stretches))
    return sorted(places, key=lambda at: (-reasons[at], abs(at - outline.title)))


def _shown(outline: Outline, clues: Clues, places: list[int]) -> Iterator[Mention]:
    seen: set[tuple[int, str]] = set()
    fruitful = 0
    for at in places[: 6 * MAX_PLACES]:
        known = len(seen)
        for text, source, box, start, end, item in _pieces(outline, at):
            cuts = [*_cuts(text, clues, outline.language)]
            if clues.shape == "name" and at == outline.title:  # a product's name often starts with its brand
                cuts += [
                    (0, word.end(), letters(text[: word.end()]), False) for word in [*WORD.finditer(text)][:2]
                ]
            for left, right, key, is_guess in cuts:
                if (at, key) not in seen:
                    seen.update((position, key) for position in range(start, end))
                    parts = text[left:right], text[:left], text[right:]
                    yield Mention(
                        parts[0], key, source, box, start, end, item, *parts[1:], "", is_guess, order=start
                    )
        if len(seen) > known:
            fruitful += 1
        if fruitful == MAX_PLACES:
            return


def _pieces(outline: Outline, at: int) -> Iterator[tuple[str, str, Box, int, int, Item]]:
    """A stretch, and the short elements around it. A lone number is read with the signs beside it."""
    stretch = outline.stretches[at]
    box: Box | None = stretch.box
    pictures: list[tuple[str, str, Box, int, int, Item]] = [
        (stretch.text, "text", stretch.box, at, at + 1, stretch.item)
    ]
    is_number, texts = not any(map(str.isalpha, stretch.text)), {stretch.text}
    while box and box.end - box.start <= MAX_JOINED and stretch.box.depth - box.depth <= 3:
        if is_number or box.end - box.start > 1:
            if box not in outline.texts:
                outline.texts[box] = text_of(box.element)
            if (text := outline.texts[box]) not in texts and len(text) <= MAX_TITLE_CHARS:
                texts.add(text)
                place = 0 if box.end - box.start == 1 else len(pictures)
                pictures.insert(place, (text, "element", box, box.start, box.end, box.element))
        box = box.parent
    return iter(pictures)


def _in_attributes(outline: Outline, clues: Clues) -> Iterator[Mention]:
    if clues.shape not in ("date", "code", "price"):
        return
    found = []
    for name, words, value, box in outline.attributes:
        if clues.classes.share(words) < 0.5:
            continue
        if key := key_of(value, clues, outline.language):
            found.append(Mention(value, key, "attribute", box, box.start, box.end, box.element, name=name))
    yield from sorted(found, key=lambda mention: abs(mention.start - outline.title))[:MAX_STATED]


def _elsewhere(outline: Outline, clues: Clues, is_stated: bool) -> Iterator[Mention]:
    """A date or a code may be part of the page's address, and a script may name any value."""
    if clues.shape in ("date", "code"):
        path = "/" + outline.address.partition("//")[2].partition("/")[2].partition("?")[0]
        text = path if clues.spot else re.sub(r"\.[a-z]+$|[/_-]", " ", path)
        for start, end, key, _ in _cuts(text, clues, "xx"):
            if " " not in text[start:end]:
                yield Mention(text[start:end], key, "address")
    if not is_stated and clues.properties and clues.shape != "title" and outline.is_whole:
        names = "|".join(re.escape(name.rpartition(".")[2]) for name in clues.properties)
        pattern = re.compile(rf"""(?i)["']({names})["'] ?: ?["']?([^"'\\{{}}\[\],<]{{2,60}})["',}}]""")
        for name, value in pattern.findall(outline.script_text)[:MAX_STATED]:
            if value not in ("null", "true", "false") and (key := key_of(value, clues, outline.language)):
                yield Mention(clean(value), key, "script", name=name.lower())


def _images(outline: Outline, clues: Clues) -> Iterator[Mention]:
    boxes = [box for box in outline.boxes.values() if box.tag == "img"]
    for box in sorted(boxes, key=lambda box: abs(box.start - outline.title))[:MAX_PLACES]:
        if address := attribute_of(box.element, "src", outline.document):
            key = key_of(address, clues)
            yield Mention(address, key, "element", box, box.start, box.start, box.element, name="src")
