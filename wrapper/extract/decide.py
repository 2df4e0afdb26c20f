"""The one decision that every field, cell, pair and main text goes through."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

from wrapper.extract.likelihood import of_reading, of_value
from wrapper.extract.reading import Candidate, Problem, Reading
from wrapper.page.spelling import letters

# A value with a likelihood under the first is never given without a warning. From the second on, a rival is
# no reason for one.
DOUBTFUL, BEYOND_DOUBT = 0.5, 0.93
RULED_OUT = -2  # with less support, a candidate is plainly another value and needs no mention
CLEAR_LEAD = 3  # what a label is worth; a rival that could stand alone and is nearer than this is reported
SMALL_LEAD = 2.5  # the same for a rival that could not
TIED = 0.5  # the least that any evidence is worth
SHOWN_CHARS = 60
WITHHELD = ("rival", "unusual")  # an optional value with such a doubt is not worth a flagged page

ABSENT = Reading(why_empty="The page has nothing at its place.")


def decide(candidates: Sequence[Candidate], is_expected: bool = True) -> Reading:
    """Choose the candidate with most support, or none. Of equals, the first is chosen.

    A value that is not expected on every page may be withheld without a warning.
    """
    if not candidates:
        return ABSENT
    best, rival = _best_and_rival(candidates)
    likelihood = of_value(best, rival)
    if not _is_taken(best, likelihood):
        return _refused(best, is_expected)

    problems = [Problem(piece.warning, piece.says) for piece in best.evidence if piece.warning]
    if rival and _is_close(rival, best):
        if problems and best.support - rival.support < TIED:  # not even its place speaks for the first
            message = f"It may be {shown(best)} or {shown(rival)}, and nothing tells which."
            return _uncertain(best, message, is_expected)
        if likelihood < BEYOND_DOUBT:
            problems.append(Problem("rival", f"It may also be {shown(rival)}."))
    if is_expected and not problems and likelihood < DOUBTFUL:
        problems.append(_unsure(best, likelihood))

    doubts = [problem for problem in problems if problem.code in WITHHELD]
    if doubts and not is_expected:
        return Reading(None, best, why_empty=f"{shown(best)} was not taken. {doubts[0].message}")
    return Reading(best, rival, tuple(problems))


def _best_and_rival(candidates: Sequence[Candidate]) -> tuple[Candidate, Candidate | None]:
    """Return the candidate with most support, and the next one that has another text."""
    if len(candidates) == 1:
        return candidates[0], None
    best, *others = sorted(candidates, key=attrgetter("support"), reverse=True)
    return best, next((other for other in others if _spelling(other) != _spelling(best)), None)


def _is_taken(candidate: Candidate, likelihood: float) -> bool:
    """A likely value with too little support is taken too if it has moved, since it then gets a warning."""
    support = candidate.support
    if support > 0:
        return True
    has_moved = any(piece.warning == "moved" for piece in candidate.evidence)
    return has_moved and support >= RULED_OUT and likelihood > DOUBTFUL


def _is_close(rival: Candidate, best: Candidate) -> bool:
    needed_lead = CLEAR_LEAD if rival.support > 0 else SMALL_LEAD
    return best.support - rival.support < needed_lead


def _refused(best: Candidate, is_expected: bool) -> Reading:
    against = min(best.evidence).says
    if best.support < RULED_OUT or not is_expected:
        return Reading(None, best, why_empty=f"{shown(best)} was not taken. {against}")
    return _uncertain(
        best, f"It may be {shown(best)}, but too little speaks for that. {against}", is_expected
    )


def _uncertain(best: Candidate, message: str, is_expected: bool) -> Reading:
    problems = (Problem("uncertain", message),) if is_expected else ()
    return Reading(None, best, problems, why_empty=message)


def _unsure(candidate: Candidate, likelihood: float) -> Problem:
    worst = min(candidate.evidence)
    reason = worst.says if worst.weight < 0 else "It is unlike the samples' values."
    return Problem("unsure", f"It is right with a likelihood of {likelihood:.0%}. {reason}")


def judged_empty(reading: Reading, signs: Mapping[str, float]) -> Reading:
    """An empty value that the samples always had gets a warning unless it is likely absent."""
    reading = reading._replace(signs=signs)
    if reading.problems or not signs.get("usual") or of_reading(reading) >= DOUBTFUL:
        return reading
    missing = Problem("missing", "It was not found, and is likely still on the page.")
    return reading._replace(problems=(missing,))


def empty_with_warning(code: str, message: str) -> Reading:
    return Reading(problems=(Problem(code, message),), why_empty=message)


def _spelling(candidate: Candidate) -> list[str]:
    return list(map(letters, candidate.values))


def shown(candidate: Candidate) -> str:
    return repr(" | ".join(candidate.values)[:SHOWN_CHARS])
