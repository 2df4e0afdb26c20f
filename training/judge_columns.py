"""Let a language model judge the columns of further sites, and print the lines for judged/columns.tsv.

python training/judge_columns.py 'COMMAND' FOLDER... >> training/judged/columns.tsv
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpus import Site, digest, load_sites
from slot_tables import SAMPLES, survey_of
from wanted_columns import BY_LABEL, by_page, signature

from wrapper.judges.namer import name_kept
from wrapper.judges.outside import Choose, choose_with, command_as_judge
from wrapper.judges.untaught import judged
from wrapper.judges.verdict import Verdict
from wrapper.slots.propose import page_table
from wrapper.slots.slot import SlotTable


def judged_lines(site: Site, choose: Choose) -> Iterator[str]:
    table = page_table(survey_of(site.pages[:SAMPLES]))
    verdicts = judged(table)
    name_kept(verdicts)
    choose_with(choose, verdicts)
    return _lines(site, table, verdicts)


def _lines(site: Site, table: SlotTable, verdicts: Sequence[Verdict]) -> Iterator[str]:
    for verdict in (verdict for verdict in verdicts if verdict.is_kept):
        slot, kind = verdict.slot, "cell" if table.is_list else "field"
        name = BY_LABEL if slot.is_column else verdict.name
        if slot.pairs:
            kind, name = "pair", digest(slot.label)
        if slot.rows:
            kind = "list"
            yield from _lines(site, slot.rows, verdict.cells)
        texts = by_page(table, slot)
        pages = [" ".join(signature(texts.get(number, []))) for number in range(SAMPLES)]
        yield "\t".join([site.name, kind, name, *pages]).rstrip("\t")


if __name__ == "__main__":
    command, *folders = sys.argv[1:]
    for site in load_sites([Path(folder) for folder in folders]):
        print(*judged_lines(site, command_as_judge(command)), sep="\n")
