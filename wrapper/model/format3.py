"""Opening a wrapper file of format 3. Format 4 adds keys to it, and has no `has_plan`."""

from typing import Any

from wrapper.model.history import paths_in
from wrapper.model.rules import FORMAT


def migrated(old: dict[str, Any]) -> dict[str, Any]:
    """Return the same wrapper in today's format."""
    new = old | {"format": FORMAT, "earlier": list(map(migrated, old.get("earlier", [])))}
    new.pop("has_plan", None)
    # Up to format 2, streamed blocks were not put in their places. This may be such a file, saved again.
    new["may_be_as_sent"] = True
    if old.get("steps"):
        first, *later = old["steps"]
        new["steps"] = [first | {"guessed": _guessed(old, first.get("rename", {}))}, *later]
    return new


def _guessed(old: dict[str, Any], new_names: dict[str, str]) -> list[str]:
    """Format 3 did not say which examples were guesses. A kind's all were, and a confidence shows others."""
    first = [page["values"] for page in old.get("examples", []) if not page.get("step")]
    columns = (column for records in old.get("records", []) for column in records.get("columns", []))
    doubted = {
        field["name"] for field in (*old.get("fields", []), *columns) if field.get("confidence", 1) < 1
    }
    paths = dict.fromkeys(path for values in first for path in paths_in(values))
    return [
        path for path in paths if old.get("kind") or new_names.get(path, path.rpartition(".")[2]) in doubted
    ]
