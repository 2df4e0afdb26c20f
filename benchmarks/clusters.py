"""The adjusted Rand index of `cluster` against the sites' names. usage: clusters.py CORPUS [SITE=SITE ...]

SITE=SITE says that two sites share a template.
"""

import random
import sys
from pathlib import Path

from sklearn.metrics import adjusted_rand_score

import wrapper


def main() -> None:
    same = dict(each.split("=") for each in sys.argv[2:])
    pages = sorted(Path(sys.argv[1]).glob("*/pages/*"))
    random.Random(0).shuffle(pages)
    names = [same.get(page.parent.parent.name, page.parent.parent.name) for page in pages]
    groups = [
        f"stray {index}" if group is None else str(group)
        for index, group in enumerate(wrapper.cluster(pages))
    ]
    print(f"{len(pages)} pages, {len(set(groups))} groups: {adjusted_rand_score(names, groups):.3f}")


if __name__ == "__main__":
    main()
