"""Regular expressions as Python 2 applied them. They decide how a program cuts text into words."""

import itertools
import re
from collections.abc import Iterator
from functools import partial
from operator import methodcaller
from typing import Any

INLINE_FLAGS = re.compile(r"(?<!\\)\(\?([iLmsux]+)\)")

ESCAPE = re.compile(r"\\\\|\\([a-zA-Z])")  # two backslashes, or one before a letter


def _without_unknown_escapes(text: str, known: str, kept: str) -> str:
    """Replace a backslash by the text `kept`, unless the letter after it is in `known`.

    Python 2 accepted such an unknown escape. Python 3 raises an error.
    """
    return ESCAPE.sub(
        lambda found: kept + found[1] if found[1] and found[1] not in known else found[0], text
    )


def compile(pattern: Any, flags: int = 0) -> Any:
    r"""`\w` and `\s` matched only ASCII without `re.U`, and `(?i)` could stand anywhere."""
    if isinstance(pattern, str):
        pattern = _without_unknown_escapes(pattern, "AbBdDsSwWZafnrtvx", "")
        for letter in "".join(INLINE_FLAGS.findall(pattern)):
            flags |= re.RegexFlag[letter.upper()]
        flags = flags & ~re.LOCALE | (0 if flags & re.UNICODE else re.ASCII)
        pattern = re.compile(INLINE_FLAGS.sub("", pattern), flags)
    may_be_empty = isinstance(pattern, re.Pattern) and pattern.match(pattern.pattern[:0])
    return MatchingNothing(pattern) if may_be_empty else pattern


class MatchingNothing:
    r"""A compiled pattern that can match the empty string, such as `(\W+)?`.

    Today such a pattern splits a word between all its letters. Python 2 skipped empty matches.
    """

    def __init__(self, pattern: re.Pattern[Any]) -> None:
        self._pattern = pattern

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pattern, name)

    def __reduce__(self) -> Any:
        return compile, (self._pattern,)

    def split(self, string: str, maxsplit: int = 0) -> list[Any]:
        matches = (found for found in self._pattern.finditer(string) if found[0])
        return _cut(string, matches, maxsplit, re.Match.groups)

    def sub(self, repl: Any, string: str, count: int = 0) -> str:
        return self.subn(repl, string, count)[0]

    def subn(self, repl: Any, string: str, count: int = 0) -> tuple[str, int]:
        replace = repl if callable(repl) else methodcaller("expand", repl)
        parts = _cut(string, self._replaced(string), count, lambda found: [replace(found) or ""])
        return "".join(parts), len(parts) // 2

    def _replaced(self, string: str) -> Iterator[re.Match[str]]:
        """The matches that `sub` replaced: all but an empty match right after another match."""
        end = None
        for found in self._pattern.finditer(string):
            if found.end() != end:
                yield found
            end = found.end()


def _cut(string: str, matches: Iterator[Any], limit: int, between: Any) -> list[Any]:
    """The pieces of the string around the matches, with `between(match)` in place of each match."""
    parts, end = [], 0
    for found in itertools.islice(matches, limit or None):
        parts += [string[end : found.start()], *between(found)]
        end = found.end()
    return [*parts, string[end:]]


def _call(name: str, /, pattern: Any, *values: Any, flags: int = 0, **named: Any) -> Any:
    """A function such as `re.split`: compile the pattern, and call its method `name`."""
    count = {"split": 2, "sub": 3, "subn": 3}.get(name, 1)  # a further value is the flags
    compiled = compile(pattern, *values[count:] or [flags])
    if name.startswith("sub") and values and isinstance(values[0], str):
        values = _without_unknown_escapes(values[0], "abfgnrtv", r"\\"), *values[1:]
    return getattr(compiled, name)(*values[:count], **named)


FUNCTIONS: dict[str, Any] = {
    name: partial(_call, name)
    for name in ("match", "search", "findall", "finditer", "split", "sub", "subn")
} | {"compile": compile}
