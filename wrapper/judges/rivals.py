"""What the other slots of a table say of one: how likely its wholes, parts and copies are."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wrapper.judges.standard_names import NONE, standard
from wrapper.judges.verdict import Verdict
from wrapper.slots.describe import Features
from wrapper.slots.nesting import Nesting
from wrapper.slots.slot import SlotTable
from wrapper.structure.trees import UNKNOWN

Numbers = NDArray[np.float32]
Mask = NDArray[np.bool_]
Columns = dict[str, Numbers]  # each feature, with a value for each verdict

MIN_RIVAL_LIKELIHOOD = 0.4  # a part that the first model finds so likely is usually kept
SOUGHT_CHARS, SEARCHED_CHARS = 60, 2000  # of a text's start, when one is looked for in another
MIN_COPY_CHARS = 3  # a shorter text stands in another by chance
# A slot's own features that say how much its rivals matter. Giving the model all of them made it worse.
OWN = """in_row source_list source_pair source_picture source_link source_part source_markup source_options
many subject in_foot distinct filled has_label is_main_text in_data_table list_mass all_chars""".split()


def rival_features(table: SlotTable, verdicts: Sequence[Verdict]) -> list[Features]:
    """Return, for each verdict, features of the first likelihoods of the others."""
    if not verdicts:
        return []
    rivals = _Rivals(table, verdicts)
    columns = rivals.of_table() | rivals.of_wholes_and_parts() | rivals.of_copies() | rivals.of_names()
    rows = np.array(list(columns.values())).T.tolist()
    return [
        dict(zip(columns, row)) | {name: verdict.features[name] for name in OWN}
        for verdict, row in zip(verdicts, rows)
    ]


class _Rivals:
    def __init__(self, table: SlotTable, verdicts: Sequence[Verdict]) -> None:
        self.verdicts = verdicts
        self.likelihoods = np.array([verdict.likelihood for verdict in verdicts], np.float32)
        self.nesting = Nesting(table, [verdict.slot for verdict in verdicts])
        self.is_other = ~np.eye(len(verdicts), dtype=bool)

    def best(self, is_rival: Mask, factors: Numbers | float = 1) -> Numbers:
        """Return the likelihood of each slot's likeliest rival, or 0."""
        return np.asarray(np.where(is_rival & self.is_other, self.likelihoods * factors, 0).max(axis=1))

    def feature(self, name: str) -> Numbers:
        return np.nan_to_num(np.array([verdict.features[name] for verdict in self.verdicts], np.float32))

    def have(self, feature: str) -> Mask:
        return self.feature(feature) > 0.5

    def of_table(self) -> Columns:
        likelihoods, slots = self.likelihoods, [verdict.slot for verdict in self.verdicts]
        is_likelier = likelihoods > likelihoods[:, None]
        of_source = _alike([slot.source for slot in slots])
        styles = [next((pair.style for pair in slot.pairs if pair), slot) for slot in slots]
        of_style = _alike(styles) & self.is_other
        return {
            "first_likelihood": likelihoods,
            "likelier": is_likelier.sum(axis=1),
            "likelier_of_source": (is_likelier & of_source).sum(axis=1),
            "best_of_source": self.best(of_source),
            "lead_in_source": likelihoods - self.best(of_source),
            "all_likelihoods": np.full_like(likelihoods, likelihoods.sum()),
            "best_list": self.best(self.have("source_list")),
            "best_listing": self.best(self.have("source_list"), self.feature("list_mass")),
            "best_title": self.best(self.have("is_title")),
            "best_of_style": self.best(of_style),
            "mean_of_style": of_style @ likelihoods / of_style.sum(axis=1).clip(min=1),
        }

    def of_wholes_and_parts(self) -> Columns:
        likelihoods, is_whole, is_part = self.likelihoods, self.nesting.is_in, self.nesting.is_in.T
        sizes = self.feature("all_chars").clip(min=1)
        is_near_in_size = np.minimum(sizes, sizes[:, None]) >= np.maximum(sizes, sizes[:, None]) / 2
        best_whole = np.where(is_whole, likelihoods, 0).argmax(axis=1)
        best_part = np.where(is_part, likelihoods, 0).argmax(axis=1)
        columns = {
            "best_whole": self.best(is_whole),
            "best_part": self.best(is_part),
            "best_near_whole": self.best(is_whole & is_near_in_size),
            "best_near_part": self.best(is_part & is_near_in_size),
            "best_at_place": self.best(self.nesting.is_same),
            "lead": likelihoods - self.best(self.nesting.overlaps),
            "all_wholes": is_whole @ likelihoods,
            "all_parts": is_part @ likelihoods,
            "of_best_whole": np.where(is_whole.any(axis=1), sizes / sizes[best_whole], UNKNOWN),
            "in_best_part": np.where(is_part.any(axis=1), sizes[best_part] / sizes, UNKNOWN),
            "in_likely_parts": (is_part & (likelihoods >= MIN_RIVAL_LIKELIHOOD)) @ sizes / sizes,
        }
        for kind in ("source_list", "source_pair", "is_main_text", "many"):
            columns[f"whole_{kind}"] = self.best(is_whole & self.have(kind))
            columns[f"part_{kind}"] = self.best(is_part & self.have(kind))
        for kind in ("is_price", "is_date", "is_time", "is_title", "has_label"):
            columns[f"part_{kind}"] = self.best(is_part & self.have(kind))
        return columns

    def of_copies(self) -> Columns:
        """Compare the slots by their texts, wherever those stand."""
        slots = [verdict.slot for verdict in self.verdicts]
        starts = [[spelling[:SEARCHED_CHARS] for spelling in slot.spellings] for slot in slots]
        is_in = np.zeros_like(self.is_other)
        for row, start in zip(is_in, starts):
            longest = max(start, key=len)
            unit, sought = start.index(longest), longest[:SOUGHT_CHARS]
            if len(sought) >= MIN_COPY_CHARS:
                row[:] = [sought in other[unit] for other in starts]
        return {
            "best_copy": self.best(is_in & is_in.T),
            "best_longer_copy": self.best(is_in & ~is_in.T),
            "best_shorter_copy": self.best(is_in.T & ~is_in),
        }

    def of_names(self) -> Columns:
        """A page has one price and one date, so the best slot for such a name is likelier than it looks."""
        names = np.array([list(verdict.names.values()) for verdict in self.verdicts], np.float32)
        none = standard().names.index(NONE)
        nameless = names[:, none].copy()
        names[:, none] = 0
        same_name, best_name = names @ names.T, names.max(axis=1)
        claims = names * self.likelihoods[:, None]
        return {f"name_{name}": column for name, column in zip(standard().names, names.T)} | {
            f"name_{NONE}": nameless,
            "best_name": best_name,
            "claim_to_name": (names * claims / claims.max(axis=0).clip(min=1e-6)).sum(axis=1),
            "name_is_elsewhere": self.best(~self.nesting.overlaps, same_name),
            "name_is_here": self.best(self.nesting.overlaps, same_name),
            "best_name_of_part": self.best(self.nesting.is_in.T, best_name),
            "best_name_of_whole": self.best(self.nesting.is_in, best_name),
        }


def _alike(keys: Sequence[object]) -> Mask:
    numbers = {key: number for number, key in enumerate(keys)}
    column = np.array([numbers[key] for key in keys])
    return np.asarray(column[:, None] == column)
