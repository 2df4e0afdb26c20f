"""The one decision that every field, cell, pair and main text goes through."""

from collections.abc import Mapping, Sequence

from wrapper.extract.likelihood import of_reading, of_value
from wrapper.extract.reading import Candidate, Problem, Reading
from wrapper.page.spelling import letters

# A value with a likelihood under the first is never given without a warning. From the second on, a rival is
# no reason for one.
DOUBTFUL, BEYOND_DOUBT = 0.5, 0.93
RULED_OUT = -2  # with less support, a candidate is plainly another value and needs no mention
CLEAR_LEAD = 3  # what a label is worth; a rival that could stand alone and is nearer than this is reported
SMALL_LEAD = 2.5  # the same for a rival that could not
TIED = 0.5
SHOWN_CHARS = 60
WITHHELD = ("rival", "unusual")  # an optional value with such a doubt is not worth a flagged page

ABSENT = Reading(why_empty="The page has nothing at its place.")


def decide(candidates: Sequence[Candidate], is_expected: bool = True) -> Reading:
    """Choose the candidate with most support, or none. Of equals, the first is chosen.

    A value that is not expected on every page may be withheld without a warning.
    """
    if not candidates:
        return ABSENT
    best, rival = candidates[0], None
    if len(candidates) > 1:
        best, *others = sorted(candidates, key=lambda each: -each.support)
        rival = next((each for each in others if _spelling(each) != _spelling(best)), None)
    support, likelihood = best.support, of_value(best, rival)
    is_taken = support > 0 or (support >= RULED_OUT and likelihood > DOUBTFUL and _is_flagged(best))
    problems = tuple(Problem(each.warning, each.says) for each in best.evidence if each.warning)
    if rival and is_taken and support - rival.support < (CLEAR_LEAD if rival.support > 0 else SMALL_LEAD):
        if problems and support - rival.support < TIED:  # not even its place speaks for the first
            message = f"It may be {shown(best)} or {shown(rival)}, and nothing tells which."
            return Reading(None, best, (Problem("uncertain", message),) * is_expected, message)
        problems += (Problem("rival", f"It may also be {shown(rival)}."),)
    if likelihood >= BEYOND_DOUBT:
        problems = tuple(each for each in problems if each.code != "rival")
    elif likelihood < DOUBTFUL and not problems and is_expected:
        reason = (
            min(best.evidence).says if min(best.evidence).weight < 0 else "It is unlike the samples' values."
        )
        problems = (Problem("unsure", f"It is right with a likelihood of {likelihood:.0%}. {reason}"),)
    if is_taken and not is_expected and (doubts := [each for each in problems if each.code in WITHHELD]):
        return Reading(None, best, why_empty=f"{shown(best)} was not taken. {doubts[0].message}")
    if is_taken:
        return Reading(best, rival, problems)
    against = min(best.evidence).says
    if support < RULED_OUT or not is_expected:
        return Reading(None, best, why_empty=f"{shown(best)} was not taken. {against}")
    message = f"It may be {shown(best)}, but too little speaks for that. {against}"
    return Reading(None, best, (Problem("uncertain", message),), message)


def judged_empty(reading: Reading, signs: Mapping[str, float]) -> Reading:
    """An empty value that the samples always had gets a warning unless it is likely absent."""
    reading = reading._replace(signs=signs)
    if reading.problems or not signs.get("usual") or of_reading(reading) >= DOUBTFUL:
        return reading
    return reading._replace(
        problems=(Problem("missing", "It was not found, and is likely still on the page."),)
    )


def _is_flagged(candidate: Candidate) -> bool:
    return any(each.warning == "moved" for each in candidate.evidence)


def _spelling(candidate: Candidate) -> list[str]:
    return [letters(text) for text, _ in candidate.found]


def shown(candidate: Candidate) -> str:
    return repr(" | ".join(candidate.values)[:SHOWN_CHARS])
