"""Fitting the networks of wrapper/judges/network.py, so that of each set of rivals a right one wins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wrapper.judges.network import as_inputs

MEMBERS, HIDDEN = 4, 32
EPOCHS, BATCH = 15, 64  # a batch has so many contests
RATE, DECAY, DROPPED = 0.004, 0.3, 0.1  # some inputs are dropped at random, so that none is relied on
DIGITS = 4


class Contest(NamedTuple):
    """The rivals for one answer. If none is right, choosing none is."""

    fold: int
    features: list[str]
    table: np.ndarray
    is_right: np.ndarray
    counts: np.ndarray  # how many rivals each row stands for, since plainly wrong ones are drawn
    weight: float


def fit_network(contests: Sequence[Contest]) -> dict:
    inputs = as_inputs(np.vstack([contest.table for contest in contests]))
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.1
    ends = np.cumsum([len(contest.table) for contest in contests])
    tables = np.split((inputs - mean) / spread, ends[:-1])
    scaled = [contest._replace(table=table) for contest, table in zip(contests, tables)]
    members = [_fit_member(scaled, np.random.default_rng(seed)) for seed in range(MEMBERS)]
    hidden = np.hstack([member["hidden"] for member in members]) / spread[:, None]
    direct = np.mean([member["direct"] for member in members], axis=0) / spread
    weights = {
        "hidden": hidden,
        "bias": np.hstack([member["bias"] for member in members]) - mean @ hidden,
        "output": np.hstack([member["output"] for member in members]) / MEMBERS,
        "direct": direct,
        "base": np.mean([member["base"] for member in members]) - mean @ direct,
    }
    rounded = {name: np.round(np.float64(numbers), DIGITS).tolist() for name, numbers in weights.items()}
    return {"features": contests[0].features, **rounded}


def _fit_member(contests: Sequence[Contest], chance: np.random.Generator) -> dict[str, np.ndarray]:
    """It descends by Adam with weight decay, at a rate that falls to nothing."""
    width = contests[0].table.shape[1]
    weights = {
        "hidden": np.float32(chance.normal(0, width**-0.5, (width, HIDDEN))),
        "bias": np.zeros(HIDDEN, np.float32),
        "output": np.float32(chance.normal(0, 0.1, HIDDEN)),
        "direct": np.zeros(width, np.float32),
        "base": np.full(1, -4, np.float32),
    }
    speeds, squares = ({name: np.zeros_like(array) for name, array in weights.items()} for _ in range(2))
    orders = np.hstack([chance.permutation(len(contests)) for _ in range(EPOCHS)])
    batches = np.array_split(orders, len(orders) // BATCH or 1)
    for step, batch in enumerate(batches, 1):
        rate = RATE * (1 - step / len(batches))
        for name, slope in _slopes(weights, [contests[number] for number in batch], chance).items():
            speeds[name] += 0.1 * (slope - speeds[name])
            squares[name] += 0.01 * (slope**2 - squares[name])
            size = np.sqrt(squares[name] / (1 - 0.99**step)) + 1e-6
            decay = 0 if name in ("bias", "base") else DECAY * weights[name]
            weights[name] -= rate * (speeds[name] / (1 - 0.9**step) / size + decay)
    return weights


def _slopes(weights: dict, batch: Sequence[Contest], chance: np.random.Generator) -> dict[str, np.ndarray]:
    """The loss is minus the logarithm of the share that the right rivals get."""
    sizes = [len(contest.table) for contest in batch]
    starts = np.cumsum([0, *sizes[:-1]])
    is_kept = np.float32(chance.random((len(batch), len(weights["direct"]))) >= DROPPED)
    inputs = np.vstack([contest.table for contest in batch]) * np.repeat(
        is_kept / (1 - DROPPED), sizes, axis=0
    )
    hidden = np.maximum(inputs @ weights["hidden"] + weights["bias"], 0)
    scores = hidden @ weights["output"] + inputs @ weights["direct"] + weights["base"]
    odds = np.exp(scores.clip(-30, 30)) * np.hstack([contest.counts for contest in batch])
    right = odds * np.hstack([contest.is_right for contest in batch])
    shares = odds / np.repeat(1 + np.add.reduceat(odds, starts), sizes)
    due = right / np.repeat(np.add.reduceat(right, starts).clip(1e-20), sizes)
    errors = np.float32((shares - due) * np.repeat([contest.weight for contest in batch], sizes) / len(batch))
    inner = np.where(hidden > 0, np.outer(errors, weights["output"]), 0)
    return {
        "hidden": inputs.T @ inner,
        "bias": inner.sum(axis=0),
        "output": errors @ hidden,
        "direct": errors @ inputs,
        "base": errors.sum(keepdims=True),
    }
