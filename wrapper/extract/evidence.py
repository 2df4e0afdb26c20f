"""All that can speak for or against a candidate, and how much.

The sum of these weights is a candidate's support, which ranks it among its rivals. The unit is set so that an
undisturbed place is enough by itself. How likely the first is right is then told by a model that was fitted
on the same evidence; see likelihood.py.
"""

from typing import NamedTuple


class Evidence(NamedTuple):
    weight: float
    says: str
    warning: str = ""  # the code of the warning that a value gets if it is chosen in spite of this


# Where it stands
OWN_RULE = Evidence(6, "Your own selector gives it.")
IN_SCRIPT = Evidence(4, "It stands at its path in a script's JSON.")
AT_PLACE = Evidence(2, "It stands at its place in the template.")
SEVERAL_IN_SCRIPT = Evidence(-1, "The JSON has several values there, where the samples had one.", "unread")
SELECTED = Evidence(2, "The selector that was learned for it gives it.")
BESIDE_PLACE = Evidence(1.5, "It is built like its place, and stands beside it.")
LIKE_A_CELL = Evidence(1, "It looks like its column's cells, in a row that is marked up otherwise.")
NAMED = Evidence(2, "Its element has a class, id or tag that only this value had.")
DISTURBED = Evidence(
    -3, "The page has more or fewer such elements than the samples, so they may have shifted."
)
OTHER_MARKUP = Evidence(-1, "Its element has another tag or class than on the samples.")
FALLBACK = Evidence(-1, "It comes from a fallback.")
ELSEWHERE = Evidence(0, "It is not at the place that it had on every sample.", "moved")
CLASS_GONE = Evidence(-2, "No element has the class that the value had.")
LEFT_EMPTY = Evidence(-3, "The value's own place is there, and empty.")
RETRACTED = Evidence(-3, "It is struck out or hidden, and a like value beside it is not.")
STRUCK = Evidence(-1, "It is struck out, and on the samples it was not.", "unusual")
REPLACES_STRUCK = Evidence(2, "It is of the same kind as the struck-out value beside it.")
EXCERPT = Evidence(-4, "It is the start of a longer text that the page has too.")
MOVED_BLOCK = Evidence(1, "Its block was found by its surroundings.", "moved")
AROUND_PLACE = Evidence(1, "Its block is gone, so the one around it was read.", "moved")
IN_NEW_LAYER = Evidence(-1, "It was found by its class, inside a block that the samples lacked.", "moved")
AWAY_FROM_PLACE = Evidence(-2, "It was found by its label, away from its place.", "moved")
LATER_BLOCK = Evidence(-3, "An earlier block has the same label, so this one tells of another thing.")
MAX_MOVED = 1.5  # for a place that the tolerant walk is sure of

# What it stands under, and between
UNDER_LABEL = Evidence(3, "It stands under its label.")
OTHER_LABEL = Evidence(-3.5, "It does not stand under its label.", "label")
UNDER_HEADER = Evidence(1, "It stands under its column's header.")
REWORDED_HEADER = Evidence(0, "Its column's header has been reworded.", "moved")
SAME_LINK_TEXT = Evidence(3, "Its link says the same as on the samples.")
OTHER_LINK_TEXT = Evidence(-7, "Its link says something else than on all the samples.")
ANCHORED = Evidence(0.5, "A constant text stands beside it as on the samples.")
BETWEEN_ANCHORS = Evidence(1, "Nothing has come or gone between the constant texts around it.")
UNANCHORED = Evidence(-1, "A constant text that stood beside it on the samples does not.")
CROWDED = Evidence(-3.5, "It shares its line with other text, which the value never did.")
PAST_ANCHOR = Evidence(-3, "It stands on the wrong side of a constant text.")

# What it looks like
KNOWN_FORM = Evidence(0.5, "It looks like the known values.")
OWN_FORM = Evidence(2, "It looks like the known values, and not like their neighbours.")
NEIGHBOURS_FORM = Evidence(-2.5, "It looks more like the known values' neighbours than like them.")
UNLIKE = Evidence(-1.5, "It is unlike all the values that the samples had.", "unusual")
COUNTS_ANOTHER = Evidence(-9, "Its words say that it counts another thing than the known values do.")
ENDS_AS_LABEL = Evidence(-8, "It ends in a colon, as a label does.")
FAR_SHORTER = Evidence(-1, "It is far shorter than the main text of any sample.", "unusual")
UNLIKE_AND_MOVED = Evidence(-2, "Neither its place nor its form is the known one.")
TEMPLATE_TEXT = Evidence(-8, "It is a constant text of the template.")

# Whether the page says the same elsewhere
IN_HEAD = Evidence(1.5, "The page's title or meta tags say the same.")
NOT_IN_HEAD = Evidence(-1, "The page's title and meta tags don't say so, as they did on the samples.")

# What the model of meaning says
LIKELY_MEANT = 0.2  # below it, most values were wrong in cross-validation
SURELY_MEANT = 0.6  # above it, few were
BY_MEANING = Evidence(0, "Its place is gone, so it was found by what it says.", "meaning")
SURE_GUESS = 0.85  # a field that was asked for by name and is less likely right is in doubt
MEANS_OTHER = Evidence(-3, "Another text on the page is surely this field.")


SUPPORT_A_LIKELIHOOD = 6  # turns a difference in likelihood or quality into support


def meant(likelihood: float) -> Evidence:
    says = f"It is this field with a likelihood of {likelihood:.0%}, by its label, markup, form and place."
    warning = "" if likelihood >= SURELY_MEANT else "unsure"
    return Evidence(SUPPORT_A_LIKELIHOOD * (likelihood - LIKELY_MEANT), says, warning)


RESTYLED = "The page's classes have changed."
# The quality from which on the tolerant walk speaks for a place. It is higher if the classes remain.
ENOUGH_IF_RESTYLED, ENOUGH_OTHERWISE = 0.45, 0.65


def moved(quality: float, is_restyled: bool) -> Evidence:
    """Return the evidence of a place that the tolerant walk found, with a quality from 0 to 1."""
    if is_restyled:
        enough, change = ENOUGH_IF_RESTYLED, RESTYLED
    else:
        enough, change = ENOUGH_OTHERWISE, "Its place has changed."
    weight = min(MAX_MOVED, SUPPORT_A_LIKELIHOOD * (quality - enough))
    return Evidence(weight, f"It was found by its surroundings. {change}", "moved")
