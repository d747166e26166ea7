"""Text as data for a language model: characters become numbers, which are cut into windows."""

from collections import Counter
from itertools import pairwise
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np

from ..files import InputError
from .training import Array

MOST_HELD_OUT = 50_000  # characters. More would only make the test slow


def read_text(path: str | None) -> str:
    """The text of a UTF-8 file, or for None the pages of Python's own `help`."""
    if path is None:
        # Some pages repeat others. Each paragraph is kept once, so that the held-out text is new.
        paragraphs = "\n\n".join(topics.values()).split("\n\n")
        return "\n".join(dict.fromkeys(" ".join(paragraph.split()) for paragraph in paragraphs))
    try:
        text = Path(path).expanduser().read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: see byte {error.start:,}.") from None
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text: it holds a zero byte.")
    return text


def encode(text: str, window: int) -> tuple[list[str], Array, Array]:
    """The alphabet, and the text as positions in it: a part to train on, and the end to test on."""
    n_held_out = min(len(text) // 10, MOST_HELD_OUT)
    if n_held_out <= window:
        needed = 10 * (window + 1)
        raise InputError(f"The text has {len(text)} characters, and at least {needed} are needed.")
    alphabet = sorted(set(text))
    position = {character: k for k, character in enumerate(alphabet)}
    codes = np.fromiter(map(position.get, text), "int32")
    return alphabet, codes[:-n_held_out], codes[-n_held_out:]


def windows(codes: Array, starts: Array, length: int) -> tuple[Array, Array]:
    """A row of `length` characters from each start, and the character that follows each of them."""
    positions = starts[:, None] + np.arange(length)
    return codes[positions], codes[positions + 1]


def bigram_loss(train: Array, before: Array, after: Array, n_characters: int) -> float:
    """The cross-entropy of guessing each character `after` from just the one `before` it.

    The guess comes from counting pairs in `train`. Each count starts at a tenth, so that a pair
    that was never seen is not impossible.
    """
    pairs, firsts = Counter(pairwise(train.tolist())), Counter(train[:-1].tolist())
    chances = [
        (pairs[a, b] + 0.1) / (firsts[a] + 0.1 * n_characters)
        for a, b in zip(before.ravel().tolist(), after.ravel().tolist(), strict=True)
    ]
    return float(-np.log(chances).mean())
