"""The CPU time of reading a lone page's list, over that of parsing it, and as the rows grow."""

from functools import partial

from lxml import etree
from scale import listing, seconds

import wrapper

ROUNDS = 3  # the least time counts, since a shared machine only ever adds to it


def cost(page: str, rows: int) -> float:
    main_list, *_ = wrapper.read(page, records=True).records.values()
    assert len(main_list) == rows
    return min(seconds(partial(wrapper.read, page, records=True)) for _ in range(ROUNDS))


def main() -> None:
    for links in (20, 1600):
        page = listing(0, 25, aisles=links)
        parse = min(seconds(partial(etree.HTML, page)) for _ in range(ROUNDS))
        print(
            f"25 cards on a page of {len(page) / 1000:.0f} KB: {cost(page, 25) / parse:.0f} times its parse"
        )
    small, large = (cost(listing(0, rows), rows) for rows in (500, 5000))
    print(f"5,000 rows against 500: {large / small:.1f} times")


if __name__ == "__main__":
    main()
