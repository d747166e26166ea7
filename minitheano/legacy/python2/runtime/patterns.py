"""Regular expressions as Python 2 applied them. They decide how a program cuts text into words."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any

FUNCTIONS = ["match", "search", "findall", "finditer", "split", "sub", "subn"]
INLINE_FLAGS = re.compile(r"(?<!\\)\(\?([iLmsux]+)\)")

ESCAPE = re.compile(r"\\\\|\\([a-zA-Z])")  # two backslashes, or one before a letter


def _without_unknown_escapes(text: str, known: str, kept: str) -> str:
    """Python 3 refuses a backslash before any other letter. `kept` takes that backslash's place."""
    return ESCAPE.sub(
        lambda found: kept + found[1] if found[1] and found[1] not in known else found[0], text
    )


def compile(pattern: Any, flags: int = 0) -> Any:
    r"""`\w` and its kin were ASCII without `re.U`, and `(?i)` could stand anywhere."""
    if isinstance(pattern, str):
        pattern = _without_unknown_escapes(pattern, "AbBdDsSwWZafnrtvx", "")
        for letter in "".join(INLINE_FLAGS.findall(pattern)):
            flags |= re.RegexFlag[letter.upper()]
        flags = flags & ~re.LOCALE | (0 if flags & re.UNICODE else re.ASCII)
        pattern = re.compile(INLINE_FLAGS.sub("", pattern), flags)
    may_be_empty = isinstance(pattern, re.Pattern) and pattern.match(pattern.pattern[:0])
    return MatchingNothing(pattern) if may_be_empty else pattern


class MatchingNothing:
    r"""A pattern such as `(\W+)?`, which today would split a word between all its letters."""

    def __init__(self, pattern: re.Pattern[Any]) -> None:
        self._pattern = pattern

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pattern, name)

    def __reduce__(self) -> Any:
        return compile, (self._pattern,)

    def split(self, string: str, maxsplit: int = 0) -> list[Any]:
        """An empty match did not split."""
        matches = (found for found in self._pattern.finditer(string) if found[0])
        parts, end = [], 0
        for found in itertools.islice(matches, maxsplit or None):
            parts += [string[end : found.start()], *found.groups()]
            end = found.end()
        return [*parts, string[end:]]

    def sub(self, repl: Any, string: str, count: int = 0) -> str:
        return self.subn(repl, string, count)[0]

    def subn(self, repl: Any, string: str, count: int = 0) -> tuple[str, int]:
        matches = list(itertools.islice(self._replaced(string), count or None))
        parts, end = [], 0
        for found in matches:
            new = repl(found) if callable(repl) else found.expand(repl)
            parts += [string[end : found.start()], new or ""]
            end = found.end()
        return "".join(parts) + string[end:], len(matches)

    def _replaced(self, string: str) -> Iterator[re.Match[str]]:
        """An empty match right after another match was passed over."""
        end = None
        for found in self._pattern.finditer(string):
            if found.end() != end:
                yield found
            end = found.end()


def function(name: str) -> Callable[..., Any]:
    """`re.name(pattern, ..., flags)`, which is the compiled pattern's method of that name."""
    before_flags = {"split": 2, "sub": 3, "subn": 3}.get(name, 1)

    def call(pattern: Any, *arguments: Any, flags: int = 0, **options: Any) -> Any:
        compiled = compile(pattern, *arguments[before_flags:] or [flags])
        if name.startswith("sub") and arguments and isinstance(arguments[0], str):
            replacement = _without_unknown_escapes(arguments[0], "abfgnrtv", r"\\")
            arguments = (replacement, *arguments[1:])
        return getattr(compiled, name)(*arguments[:before_flags], **options)

    return call
