"""Presentation MathML as TeX. A sign with no common command stays as it is, which KaTeX and MathJax read."""

import re
import unicodedata

from wrapper.page.trees import Element, whole_text
from wrapper.page.visible_text import clean

MAX_DEPTH = 100  # of nested elements; a deeper part is given as its plain text
COMMANDS = dict(
    pair.split(":")
    for pair in """±:pm ∓:mp ×:times ÷:div ⋅:cdot ·:cdot ≤:leq ≥:geq ≠:neq ≈:approx ≡:equiv ∼:sim ∞:infty
    ∑:sum ∏:prod ∫:int ∮:oint ∂:partial ∇:nabla ∈:in ∉:notin ⊂:subset ⊆:subseteq ∪:cup ∩:cap ∅:emptyset
    ∀:forall ∃:exists →:to ←:leftarrow ⇒:Rightarrow ⇔:Leftrightarrow …:ldots ⋯:cdots ∘:circ ∝:propto
    ⟨:langle ⟩:rangle λ:lambda Λ:Lambda {:{ }:} %:% #:# &:& $:$ _:_ \\:backslash""".split()
)
PLAIN = {"−": "-", "′": "'", "∗": "*"} | dict.fromkeys("\u2061\u2062\u2063\u2064", "")  # invisible operators
GREEK = re.compile(
    r"GREEK (?:SMALL LETTER (?!OMICRON)(\w+)|CAPITAL LETTER (GAMMA|DELTA|THETA|XI|PI|SIGMA|PHI|PSI|OMEGA))"
)
FUNCTIONS = frozenset("sin cos tan cot sec csc sinh cosh tanh log ln exp lim max min sup inf det gcd".split())
ACCENTS = {
    "^": "hat",
    "ˆ": "hat",
    "¯": "bar",
    "‾": "bar",
    "→": "vec",
    "\u20d7": "vec",
    "~": "tilde",
    "˙": "dot",
}
# Each takes its children in order. The first is a base, which needs braces only if it is several signs.
LAYOUTS = {
    "msup": "{base}^{1}",
    "msub": "{base}_{1}",
    "msubsup": "{base}_{1}^{2}",
    "mover": r"\overset{1}{0}",
    "munder": "{base}_{1}",
    "munderover": "{base}_{1}^{2}",
    "mfrac": r"\frac{0}{1}",
    "mroot": r"\sqrt[{1}]{0}",
}
ONE_SIGN = re.compile(r"\\[A-Za-z]+|[\d.]+|.")


def tex_of(math: Element) -> str:
    """The TeX that the formula was made from if it is given, or else a translation."""
    for annotation in math.iter("annotation"):
        if re.search(r"(?i)tex\b", annotation.get("encoding", "")) and whole_text(annotation).strip():
            return whole_text(annotation)
    return math.get("alttext") or _tex(math, 0)


def _tex(element: Element, depth: int) -> str:
    tag = str(element.tag)
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not len(element) or depth > MAX_DEPTH:
        return _token(tag, clean(whole_text(element)))
    parts = [_tex(child, depth + 1) for child in element]
    if tag == "mover" and len(parts) == 2 and (accent := ACCENTS.get(whole_text(element[1]).strip())):
        return rf"\{accent}{{{parts[0]}}}"
    if tag in LAYOUTS and len(parts) == LAYOUTS[tag].count("{"):
        groups = [f"{{{part}}}" for part in parts]
        if "{base}" in LAYOUTS[tag]:
            groups = [part if len(part) == 1 else group for part, group in zip(parts, groups)]
        return LAYOUTS[tag].format(*groups, base=parts[0] if ONE_SIGN.fullmatch(parts[0]) else groups[0])
    match tag:
        case "msqrt":
            return rf"\sqrt{{{_joined(parts)}}}"
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr" | "mlabeledtr":
            return " & ".join(parts)
        case "mfenced":
            opening, closing = _token("mo", element.get("open", "(")), _token("mo", element.get("close", ")"))
            return _joined([opening, element.get("separators", ",")[:1].join(parts), closing])
    return _joined(parts)


def _token(tag: str, text: str) -> str:
    if tag == "mtext":
        return text and r"\text{" + re.sub(r"[{}%#&$_]", r"\\\g<0>", text) + "}"
    return rf"\{text}" if text in FUNCTIONS else _joined([_sign(character) for character in text])


def _sign(sign: str) -> str:
    if sign in COMMANDS:
        return rf"\{COMMANDS[sign]}"
    if greek := GREEK.fullmatch(unicodedata.name(sign, "")):
        return "\\" + (greek[1].lower() if greek[1] else greek[2].capitalize())
    return PLAIN.get(sign, sign)


def _joined(parts: list[str]) -> str:
    """A space keeps a command apart from a letter that follows it."""
    parts = list(filter(None, parts))
    spaced = []
    for before, part in zip(["", *parts], parts):
        would_join_a_command = part[0].isalnum() and re.search(r"\\[A-Za-z]+$", before[-20:])
        spaced.append(f" {part}" if would_join_a_command else part)
    return "".join(spaced)
