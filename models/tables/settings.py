"""The flags with which a user describes a table, and the limits on a table's size."""

import argparse
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields

from ..files import InputError

MOST_BYTES = 200_000_000
MOST_LINES = 5_000_000
MOST_COLUMNS = 10_000
MOST_CELLS = 100_000_000  # in the table, and again once the categories have become dummies
MOST_CATEGORIES = 1_000  # in one column, the label included

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}


class TableError(InputError):
    """A table cannot be used. The advice names the flags of classify_table that would help."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause = cause


@dataclass(frozen=True)
class TableSettings:
    """The flags, which `add_table_flags` describes. None means: work it out from the table."""

    label: str | None = None
    features: Sequence[str] = ()
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    missing: Sequence[str] | None = None
    keep_case: bool = False
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    row_names: bool | None = None
    skip: Sequence[range] = ()
    numeric: Sequence[str] = ()

    @classmethod
    def from_flags(cls, options: argparse.Namespace) -> "TableSettings":
        """The settings in what a parser with `add_table_flags` has read."""
        given = vars(options)
        return cls(
            **{field.name: given[field.name] for field in fields(cls) if field.name in given}
        )


def add_table_flags(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each field of `TableSettings`."""
    add = parser.add_argument_group(
        "columns", "Give a column by its name or its number.", argument_default=argparse.SUPPRESS
    ).add_argument
    add("--label", metavar="COLUMN", help="the column to predict; without it, the last")
    for flag, text in [
        ("--features", "use these columns and no others"),
        ("--ignore", "leave these columns out"),
        ("--categorical", "the numbers in these columns are names of categories"),
        ("--numeric", "these columns are quantities, even if they look like dates or ids"),
    ]:
        add(flag, nargs="+", action="extend", metavar="COLUMN", help=text)

    add = parser.add_argument_group(
        "reading", "A message says when one of these is needed.", argument_default=argparse.SUPPRESS
    ).add_argument
    add("--missing", nargs="+", action="extend", metavar="WORD", help="what marks a missing cell")
    add("--keep-case", action="store_true", help="Aa and AA are different categories")
    add("--encoding", help="of the file's text, such as cp1252")
    add("--separator", type=_named(SEPARATORS), metavar="NAME", help=", ".join(SEPARATORS))
    add("--decimal", type=_named(DECIMAL_MARKS), metavar="NAME", help="point or comma")
    add("--header", action=argparse.BooleanOptionalAction, help="the first row names the columns")
    add("--row-names", action=argparse.BooleanOptionalAction, help="the header lacks a first name")
    add("--skip", nargs="+", action="extend", type=_lines, metavar="LINES", help="such as 1-3 17")


def _named(characters: dict[str, str]) -> Callable[[str], str]:
    def parse(text: str) -> str:
        character = characters.get(text.lower(), text.replace("\\t", "\t"))
        if character not in characters.values():
            raise argparse.ArgumentTypeError(f"must be one of: {', '.join(characters)}")
        return character

    return parse


def _lines(text: str) -> range:
    match = re.fullmatch(r"(\d+)(?:-(\d+))?", text)
    if not match:
        raise argparse.ArgumentTypeError(
            f"must be a line such as 2, or lines such as 1-3: {text!r}"
        )
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def shown(text: str, longest: int = 40) -> str:
    """A user's text, made safe for a report: one short line, without control characters."""
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[: longest + 1])
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few items for a report, as in: a, b and 3 more."""
    texts = [shown(str(item)) for item in items]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most} more" if len(texts) > most else "")


def counted(n: int, noun: str) -> str:
    """A number with its noun, as in 1 row or 1,000 rows."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
