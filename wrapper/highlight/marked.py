"""The user's marks, which are the examples that the wrapper is taught from."""

from typing import Any

from msgspec import Struct

from wrapper.errors import WrapperError
from wrapper.highlight.picking import Pinned, located, shared_depth, whole_list
from wrapper.page.parse import Document


class Marks(Struct):
    examples: dict[str, dict[str, Any]] = {}  # by page
    dismissed: list[str] = []  # suggestions

    def names(self) -> list[str]:
        names = []
        for name, value in (each for values in self.examples.values() for each in values.items()):
            names += [f"{name}.{key}" for row in value for key in row] if is_rows(value) else [name]
        return [
            name for name in dict.fromkeys(names) if not any(other.startswith(f"{name}.") for other in names)
        ]

    def homes(self, name: str, page: str | None = None) -> list[tuple[dict[str, Any], str]]:
        """The objects that hold this field or column, each with its key there."""
        outer, _, key = name.partition(".")
        pages = [values for each, values in self.examples.items() if page in (None, each)]
        rows = [
            (row, key)
            for values in pages
            if is_rows(values.get(outer))
            for row in values[outer]
            if key in row
        ]
        return rows + [(values, name) for values in pages if name in values]

    def set(
        self, page: str, document: Document, name: str, values: list[Pinned], many: bool, adding: bool
    ) -> None:
        own = self.examples.setdefault(page, {})
        outer, _, column = name.partition(".")
        if not outer or (not column and "." in name):
            raise WrapperError("Give a name, such as price, or a list and its column, such as offers.price.")
        if column:
            own[outer] = own[outer] if is_rows(own.get(outer)) else []
            _put_in_a_row(own[outer], document, column, values if many else values[0])
        elif adding:
            known = own.get(name) or []
            own[name] = whole_list(document, [*(known if isinstance(known, list) else [known]), *values])
        else:
            own[name] = values if many else values[0]

    def rename(self, name: str, new: str) -> None:
        (outer, dot, _), (new_outer, new_dot, column) = name.partition("."), new.partition(".")
        if not new_outer or dot != new_dot or (dot and not column) or new in self.names():
            raise WrapperError(f"{new!r} is taken, or is not a name of the same form as {name!r}.")
        moves = [(home, key, column or new) for home, key in self.homes(name)]
        moves += [(home, outer, new_outer) for home, _ in self.homes(outer)] if dot else []
        for home, old, key in moves:
            items = [(key if each == old else each, value) for each, value in home.items()]
            home.clear()
            home.update(items)

    def drop(self, name: str) -> None:
        for home, key in self.homes(name):
            del home[key]
        for values in self.examples.values():
            for key in [key for key, value in values.items() if is_rows(value)]:
                values[key] = [row for row in values[key] if row]
                if not values[key]:
                    del values[key]


def is_rows(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(each, dict) and "$text" not in each for each in value)


def _put_in_a_row(rows: list[dict[str, Any]], document: Document, column: str, value: Any) -> None:
    """A cell joins the row that it stands nearest to, unless that row has the column already."""

    def place(cell: Any) -> Any:
        return located(document, cell[0] if isinstance(cell, list) and cell else cell)

    def nearness(one: dict[str, Any], cell: Any) -> int:
        return max((shared_depth(place(each), place(cell)) for each in one.values()), default=0)

    nearest = max(rows, key=lambda row: nearness(row, value), default=None)
    apart = max(
        (nearness(a, cell) for a in rows for b in rows if a is not b for cell in b.values()), default=0
    )
    if nearest is not None and nearness(nearest, value) > apart and (column not in nearest or apart):
        nearest[column] = value
    else:
        rows.append({column: value})
