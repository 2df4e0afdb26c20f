"""How likely a value is right, and an empty one truly absent. Both are logistic models over the evidence.

They are fitted on real misses and on edited pages; see docs/training.md.

>>> from wrapper.extract.reading import Found
>>> plain = Candidate([Found("£5", None)], [evidence.AT_PLACE, evidence.NAMED])
>>> shifted = Candidate([Found("£5", None)], [evidence.AT_PLACE, evidence.DISTURBED, evidence.OTHER_LABEL])
>>> of_value(plain) > 0.95 > 0.8 > of_value(shifted)
True
"""

from collections.abc import Mapping
from math import exp

from wrapper.extract import evidence
from wrapper.extract.evidence import Evidence
from wrapper.extract.reading import Candidate, Reading
from wrapper.structure.trees import stored

FULL_SUPPORT = 5  # more than this, for or against, says nothing further
NAMES = {piece: name.lower() for name, piece in vars(evidence).items() if isinstance(piece, Evidence)}


def value_features(candidate: Candidate, rival: Candidate | None) -> dict[str, float]:
    """Evidence that training seldom met counts through the support alone."""
    support = max(-FULL_SUPPORT, min(FULL_SUPPORT, candidate.support))
    features = {NAMES.get(piece) or piece.warning: 1.0 for piece in candidate.evidence}
    features |= {"base": 1, "support": support}
    if rival:
        features["rival_nearness"] = max(0, FULL_SUPPORT - abs(candidate.support - rival.support))
    return features | dict(candidate.measures or ())


def absence_features(reading: Reading) -> dict[str, float]:
    features = {"base": 1.0, **(reading.signs or {})}
    if reading.rival:
        features |= {"has_candidate": 1, "candidate_support": max(-FULL_SUPPORT, reading.rival.support)}
    return features


def of_value(candidate: Candidate, rival: Candidate | None = None) -> float:
    """A value that was found by meaning alone has the likelihood that the model of meaning gave it."""
    measures = candidate.measures or {}
    if "meant" in measures:
        return measures["meant"]
    return _logistic("value", value_features(candidate, rival))


def of_reading(reading: Reading) -> float:
    if reading.chosen:
        return of_value(reading.chosen, reading.rival)
    return _logistic("absence", absence_features(reading))


def _logistic(model: str, features: Mapping[str, float]) -> float:
    weights = stored("likelihood")[model]
    return 1 / (1 + exp(-sum([weights.get(name, 0) * value for name, value in features.items()])))
