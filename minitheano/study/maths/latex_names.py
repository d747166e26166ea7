"""The user's names and other text, in LaTeX. Whatever a name contains, it is never run as LaTeX."""

import re

from minitheano.study.names import printable

GREEK = (
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi|chi"
    "|psi|omega|Gamma|Delta|Theta|Lambda|Pi|Sigma|Phi|Psi|Omega"
)
# These are for math mode, the only mode in which LaTeX, KaTeX and MathJax escape alike.
ESCAPES = {character: "\\" + character for character in "_{}$%&# "}
ESCAPES |= {"\\": r"\backslash ", "~": r"{\sim}", "^": r"{\wedge}", "'": r"\text{'}"}
ESCAPES |= {'"': r'\texttt{"}', "`": r"\text{`}", "…": r"\ldots "}


def escaped(text: str) -> str:
    """LaTeX that shows `text` as it is."""
    return "".join(
        ESCAPES.get(piece)
        or (rf"\text{{{piece}}}" if piece.isalnum() or not piece.isascii() else f"{{{piece}}}")
        for piece in re.findall(r"[^\W_]+|.", printable(text))  # a word, or one other character
    )


def typeset(name: str) -> str:
    """A name such as x, w_1, b2 or theta_old is a letter with a subscript. Any other is text."""
    match = re.fullmatch(rf"(?:({GREEK})|([A-Za-z]))(?:([0-9]+)|_([0-9]+|[A-Za-z])|_(\w+))?", name)
    if match is None:
        return f"{{{escaped(name)}}}"
    greek, latin, digits, symbol, word = match.groups("")
    letter, index = latin or f"{{\\{greek}}}", digits or symbol or escaped(word)
    return f"{letter}_{{{index}}}" if index else letter
