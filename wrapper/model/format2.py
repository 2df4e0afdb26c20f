"""Opening a wrapper file of format 2. Nothing else in the package knows that format.

Its pairs are found by the labels of its keys, and their values are split as they were.
"""

from typing import Any

Json = dict[str, Any]


def migrated(old: Json) -> Json:
    """The same wrapper in format 3."""
    return old | {
        "format": 3,
        "pair_blocks": [
            _without(block, "depth", "bare_keys", "key_styles") | {"splits_at_slash": True}
            for block in old.get("pair_blocks", [])
        ],
        "keys": [
            _without(key, "unique") | {"many": " | " in "".join(key.get("samples", ()))}
            for key in old.get("keys", [])
        ],
        "earlier": list(map(migrated, old.get("earlier", []))),
    }


def _without(part: Json, *names: str) -> Json:
    return {name: value for name, value in part.items() if name not in names}
