"""The tracks `table` and `offered`: an untaught wrapper's columns, against all that a site's labels want."""

import re
from collections.abc import Iterable
from pathlib import Path

from fitness import RIGHT, OutputColumn, Values, agreement, fitness, is_rare, path_letters
from metrics import ADDRESS, as_list, squash
from redesign import parse
from sites import Site
from tracks import Note, Run, columns, tables

MAX_PAGES, MIN_PAGES = 8, 3  # samples are added where a site has too few other pages
COMPARED_CHARS = 30  # of a value's start or end, which must stand in the subject
LABEL_TAGS = ("th", "dt", "label", "h2", "h3", "h4", "h5")
DECLARED = "//title/text() | //meta/@content | //link[@rel='canonical']/@href | //script[@type='application/ld+json']/text()"


def table(site: Site, run: Run, note: Note) -> float:
    """No labels: all that the pages say of their subject, once and well named, and nothing else."""
    pages = _judged_pages(site)
    subjects = [_subject_letters(site, page) for page in pages]

    def tells_of_subject(column: OutputColumn) -> bool:
        inside = [
            _is_in(subject, value) for subject, values in zip(subjects, column.values) for value in values
        ]
        return column.name == "content" or inside.count(True) > inside.count(False)

    wanted = _wanted(site, pages)
    output = _output(site, list(map(run, pages)), wanted)
    return fitness(wanted, site.table.get("names", {}), output, tells_of_subject, note)


def offered(site: Site, run: Run, note: Note) -> float:
    """With every offer kept: the share of the wanted columns that are there, under any name."""
    pages = _judged_pages(site)
    wanted = _wanted(site, pages)
    output = _output(site, list(map(run, pages)), wanted)
    asked = [name for name in wanted if not is_rare(wanted[name])]
    missing = [name for name in asked if all(column.fit_for(name, wanted[name]) < RIGHT for column in output)]
    for name in missing:
        note(f"missing: {name}")
    return 1 - len(missing) / len(asked)


def _judged_pages(site: Site) -> list[Path]:
    pages = site.test[:MAX_PAGES]
    return pages + site.train[: max(0, MIN_PAGES - len(pages))]


def _texts(value: object) -> list[str]:
    return [str(item) for item in as_list(value) if squash(item)]


def _down_the_rows(pages: Iterable[list[dict] | None], key: str) -> Values:
    return [_texts([" ".join(_texts(row.get(key))) for row in rows or []]) for rows in pages]


def _wanted(site: Site, pages: list[Path]) -> dict[str, Values]:
    def labelled(kind: str) -> dict[str, Values]:
        by_page = [site.of(page, kind) or {} for page in pages]
        names = dict.fromkeys(name for values in by_page for name in values)
        return {name: [_texts(values.get(name)) for values in by_page] for name in names}

    wanted = labelled("pairs")
    for name, values in labelled("fields").items():
        # A value with no label that is the same on all samples can't be told from the template.
        on_samples = {tuple((site.of(page, "fields") or {}).get(name) or ()) for page in site.train}
        if len(on_samples) > 1 and values not in wanted.values():
            wanted[name] = values
    lists = [site.of(page, "records") or [] for page in pages]
    for name in dict.fromkeys(name for rows in lists for row in rows for name in row):
        wanted[name] = _down_the_rows(lists, name)
    return wanted


def _output(site: Site, results: list[dict], wanted: dict[str, Values]) -> list[OutputColumn]:
    labels = set.intersection(*map(_labels_on, site.train))
    by_page, lists_by_page = list(map(columns, results)), list(map(tables, results))
    by_holder: dict[str, list[OutputColumn]] = {}
    for holder, key in dict.fromkeys(name for page in by_page for name in page):
        if holder in ("fields", "pairs"):
            name, values = key, [_texts(page.get((holder, key))) for page in by_page]
        else:
            name, values = (
                key.rpartition("/")[2],
                _down_the_rows((lists.get(holder) for lists in lists_by_page), key),
            )
        has_label = holder == "pairs" or squash(name).lower() in labels
        by_holder.setdefault(holder, []).append(OutputColumn(name, values, has_label))

    shown_whole = ["fields", "pairs"]
    if site.has("records"):
        shown_whole += list(results[0].get("records") or {})[:1]
    output = [column for holder in shown_whole for column in by_holder.pop(holder, [])]
    output.append(
        OutputColumn("content", [_texts(result.get("content")) for result in results], has_label=True)
    )
    for holder, of_list in by_holder.items():
        output += _of_a_side_list(holder.rpartition("/")[2], of_list, wanted)
    return output


def _of_a_side_list(name: str, of_list: list[OutputColumn], wanted: dict[str, Values]) -> list[OutputColumn]:
    """A side list is one thing to its reader. It counts as its wanted columns, or else as one column."""
    useful = [
        column
        for column in of_list
        if any(agreement(column.values, values) >= RIGHT for values in wanted.values())
    ]
    if useful:
        return [OutputColumn(f"{name} {column.name}", column.values, column.has_label) for column in useful]
    by_page = zip(*(column.values for column in of_list))
    return [OutputColumn(name, [[text for texts in page for text in texts] for page in by_page])]


def _labels_on(page: Path) -> set[str]:
    root = parse(page)
    labels = [element.xpath("string()") for element in root.iter(*LABEL_TAGS)]
    labels += (found[1] for text in root.xpath("body//text()") if (found := re.match("([^:：]*)[:：]", text)))
    return {squash(label).lower() for label in labels}


def _subject_letters(site: Site, page: Path) -> str:
    """Return the letters of the subject's texts and attributes, and of what the page declares about itself."""
    root = parse(page)
    declared = root.xpath(DECLARED)
    for xpath in site.table.get("not_subject", []):
        for element in root.xpath(xpath):
            element.clear(keep_tail=True)
    parts = []
    for inside in (".//text()[not(ancestor::script or ancestor::style)]", "descendant-or-self::*/@*"):
        for xpath in site.table["subject"]:
            parts += (text for block in root.xpath(xpath) for text in block.xpath(inside))
    return squash(parts + declared)


def _is_in(subject: str, value: str) -> bool:
    letters = path_letters(value) if ADDRESS.match(value) else squash(value)
    return letters[:COMPARED_CHARS] in subject or letters[-COMPARED_CHARS:] in subject
