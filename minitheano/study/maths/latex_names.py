"""The user's names and other text, in LaTeX. Whatever a name contains, it is never run as LaTeX."""

import re

from minitheano.study.names import MATHEMATICAL, printable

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
    """A name such as x, b2, y_hat or theta_old is a letter with its marks. Any other is text."""
    match = MATHEMATICAL.fullmatch(name)
    if match is None:
        return f"{{{escaped(name)}}}"
    letter, accent, index = match.groups()
    if len(letter) > 1:
        letter = f"{{\\{letter}}}"
    if accent:
        letter = rf"\{accent}{{{letter}}}"
    if not re.fullmatch("[0-9]*|[A-Za-z]", index):
        index = escaped(index)
    return f"{letter}_{{{index}}}" if index else letter
