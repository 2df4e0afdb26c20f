"""How the CPU time grows when a page is ten times as large in one way. usage: growth.py [SHAPE...]"""

import gc
import random
import re
import sys
import time
from collections.abc import Callable
from functools import partial

import wrapper

ROUNDS = 2  # the least time counts, since a shared machine only ever adds to it


def word(*seed: object) -> str:
    return "".join(random.Random(str(seed)).choices("aeioubdklmnrst", k=7))


def framed(page: int, main: str) -> str:
    menu = (
        '<nav class="menu"><a href="/">Home</a> <a href="/new">New titles</a> <a href="/help">Help</a></nav>'
    )
    return (
        f'<html><body>{menu}<main class="main"><h1 class="title">{word(page)}</h1>{main}</main></body></html>'
    )


def rows(page: int, size: int) -> str:
    items = (
        f'<li class="item"><h3 class="name">{word(page, at)}</h3><span class="price">£{at % 97}.50</span></li>'
        for at in range(size)
    )
    return framed(page, f'<h2>On offer</h2><ul class="items">{"".join(items)}</ul>')


def labels(page: int, size: int) -> str:
    cells = (f"<tr><th>{word(at)}:</th><td>{word(page, at)}</td></tr>" for at in range(size))
    return framed(page, f'<table class="facts">{"".join(cells)}</table>')


def siblings(page: int, size: int) -> str:
    return framed(page, "".join(f'<div class="{word(at)}">{word(page, at)}</div>' for at in range(size)))


def nesting(page: int, size: int) -> str:
    layers = (f'<div class="{word(at)}"><p>{word(page, at)}</p>' for at in range(size))
    return framed(page, "".join(layers) + "</div>" * size)


SHAPES = {
    "rows": (rows, 2000),
    "labels": (labels, 200),
    "siblings": (siblings, 100),
    "nesting": (nesting, 100),
}


def restyled(html: str) -> str:
    return re.sub(r'class="(\w+)"', lambda found: f'class="x{found[1][::-1]}q"', html)


def seconds(work: Callable[[], object]) -> float:
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def costs(make: Callable[[int, int], str], size: int) -> dict[str, float]:
    pages, learned = [make(page, size) for page in range(4)], []
    return {
        "learn": seconds(lambda: learned.append(wrapper.learn(pages[:3]))),
        "apply": seconds(partial(learned[0].apply, pages[3])),
        "restyled": seconds(partial(learned[0].apply, restyled(pages[3]))),
    }


def main() -> None:
    costs(rows, 10)  # loads the libraries
    for name in sys.argv[1:] or SHAPES:
        make, size = SHAPES[name]
        small, large = ([costs(make, count) for _ in range(ROUNDS)] for count in (size, 10 * size))
        ratios = {
            job: min(costs[job] for costs in large) / min(costs[job] for costs in small) for job in small[0]
        }
        shown = ", ".join(f"{job} {ratio:.1f}" for job, ratio in ratios.items())
        print(f"{name}, {10 * size:,} against {size:,}: {shown} times", flush=True)


if __name__ == "__main__":
    main()
