"""The CPU time of reading a lone page's list, over that of parsing it, and as the page grows."""

from functools import partial

from lxml import etree
from scale import listing, seconds

import wrapper

ROUNDS = 3  # the least time counts, since a shared machine only ever adds to it


def cost(page: str, rows: int) -> float:
    main_list, *_ = wrapper.read(page, records=True).records.values()
    assert len(main_list) == rows
    return min(seconds(partial(wrapper.read, page, records=True)) for _ in range(ROUNDS))


def table(columns: int) -> str:
    head = "".join(f"<th>Measure {column}</th>" for column in range(columns))
    cells = ("".join(f"<td>{row * 7 + column}</td>" for column in range(columns)) for row in range(25))
    return f"<table><tr>{head}</tr>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def main() -> None:
    for links in (20, 1600):
        page = listing(0, 25, aisles=links)
        parse = min(seconds(partial(etree.HTML, page)) for _ in range(ROUNDS))
        print(
            f"25 cards on a page of {len(page) / 1000:.0f} KB: {cost(page, 25) / parse:.0f} times its parse"
        )
    small, large = (cost(listing(0, rows), rows) for rows in (500, 5000))
    print(f"5,000 rows against 500: {large / small:.1f} times")
    small, large = (cost(listing(0, 25, aisles=links), 25) for links in (200, 2000))
    print(f"A menu of 2,000 links against 200: {large / small:.1f} times")
    small, large = (cost(table(columns), 25) for columns in (30, 300))
    print(f"300 columns against 30: {large / small:.1f} times")


if __name__ == "__main__":
    main()
