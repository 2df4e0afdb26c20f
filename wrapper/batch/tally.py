"""How a batch went: pages by status, how often each name had a value, and what was unlike the samples."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from wrapper.batch.unusual import Watch
from wrapper.model.edit import entries
from wrapper.model.rules import Model

SHOWN_PROBLEMS = 5
PARTS = ("fields", "pairs", "records")


class Fill(NamedTuple):
    wrapper: str
    name: str
    share: float
    usual: bool  # the samples had it nearly always, so a low share is news


class Tally:
    def __init__(self, models: Sequence[Model]) -> None:
        self.models = models
        self.statuses: Counter[str] = Counter()
        self.problems: list[str] = []
        self._statuses: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
        self._warnings: defaultdict[str | None, dict[object, dict[str, Any]]] = defaultdict(dict)
        self._names = {entry.path for model in models for entry in entries(model)} | {"content"}
        self._read: Counter[str] = Counter()
        self._filled: Counter[tuple[str, ...]] = Counter()
        self._rows: Counter[tuple[str, str]] = Counter()
        self._cells: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._keys = {key.name or key.label for model in models for key in model.keys}
        self._keys |= {field.name for model in models for field in model.fields if field.is_pair}
        self._watches = {model.name: Watch(model) for model in models}

    def add(self, result: dict[str, Any]) -> None:
        status, wrapper = result["status"], result["wrapper"]
        self.statuses[status] += 1
        self._statuses[wrapper][status] += 1
        for warning in result["warnings"]:
            key = warning["code"], warning["field"] if (warning["field"] or "") in self._names else None
            first = {**warning, "source": result["source"], "pages": 0}
            self._warnings[wrapper].setdefault(key, first)["pages"] += 1
        if status != "ok" and len(self.problems) < SHOWN_PROBLEMS:
            reasons = [warning["message"] for warning in result["warnings"]][:1]
            self.problems.append(
                result.get("error") or " ".join([f"{result['source']}: {status}.", *reasons])
            )
        if status in ("ok", "drifted"):
            self._read[wrapper] += 1
            if watch := self._watches.get(wrapper):
                watch.add(result, result["source"] or f"page {self.statuses.total() - 1}")
            for part in PARTS:
                filled = [name for name, value in result[part].items() if _has(value)]
                if part == "pairs":
                    filled = [name for name in filled if name in self._keys]
                self._filled.update([(wrapper, part, name) for name in filled])
            if result["content"]:
                self._filled[wrapper, "", "content"] += 1
            for name, rows in result["records"].items():
                self._rows[wrapper, name] += len(rows)
                keys = [key for row in rows for key, value in row.items() if value or value == 0]
                self._cells[wrapper, name].update(keys)

    def summary(self) -> dict[str, Any]:
        """All that was counted, as plain data. A warning stands once, with its first page and how many had
        it.
        """
        fills = list(self.fills())
        wrappers = {
            name: {
                "statuses": dict(self._statuses[name]),
                "fill": {fill.name: round(fill.share, 4) for fill in fills if fill.wrapper == name},
                "warnings": list(self._warnings[name].values()),
                "unlike_the_samples": list(watch.notices()),
            }
            for name, watch in self._watches.items()
        }
        return {"pages": self.statuses.total(), "statuses": dict(self.statuses), "wrappers": wrappers}

    def notices(self) -> Iterator[str]:
        """A line for each value whose fill or form differs plainly from the samples'."""
        for name, watch in self._watches.items():
            prefix = f"{name}: " if len(self.models) > 1 else ""
            yield from (prefix + notice for notice in watch.notices())

    def fills(self) -> Iterator[Fill]:
        """Of the pages that were read; for a list's column, of its rows."""
        for model in (model for model in self.models if self._read[model.name]):
            keys = [key for key in model.keys if not (key.dropped or key.joins)]
            names = [(field.part, field.name, field.usual or model.taught) for field in model.fields]
            names += (("pairs", key.name or key.label, key.usual) for key in keys)
            names += (
                ("records", listed.name, model.taught or listed is model.records[0])
                for listed in model.records
            )
            if model.content:
                names.append(("", "content", True))
            for part, name, usual in names:
                yield Fill(
                    model.name, name, self._filled[model.name, part, name] / self._read[model.name], usual
                )
            for records in (records for records in model.records if self._rows[model.name, records.name]):
                for column in records.columns:
                    filled = self._cells[model.name, records.name][column.name]
                    share = filled / self._rows[model.name, records.name]
                    yield Fill(model.name, f"{records.name}.{column.name}", share, column.usual)


def _has(value: Any) -> bool:
    return value is not None and value != []
