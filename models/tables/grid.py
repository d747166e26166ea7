"""Split a file into rows of cells, before anything is known about what they mean."""

import csv
import io
import itertools
import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .cells import is_number, name_key
from .settings import (
    MOST_BYTES,
    MOST_CELLS,
    MOST_COLUMNS,
    MOST_LINES,
    SEPARATORS,
    TableError,
    TableSettings,
)

SAMPLE_ROWS, SAMPLE_COLUMNS = 200, 100  # the layout of a table is judged from this much


@dataclass
class Grid:
    """A file's cells, indexed by line number. Blank rows are dropped, and short rows padded."""

    cells: pd.DataFrame  # text, without the spaces around it
    widths: pd.Series  # how many cells each row had in the file
    separator: str
    quotes_first_cells: bool
    notes: list[str]


def read_grid(path: Path, settings: TableSettings, lone_name: str | None = None) -> Grid:
    """Parse the file. `lone_name` is a column that may be the only one in it."""
    lines = _read_lines(path, settings.encoding)
    for skipped in settings.skip:
        for number in range(max(skipped.start, 1), min(skipped.stop, len(lines) + 1)):
            lines[number - 1] = "\n"
    separator = settings.separator or _choose_separator(lines, lone_name)
    if separator == " ":
        lines = [_single_spaced(line) for line in lines]

    notes: list[str] = []
    rows = _parse(lines, separator, notes)
    if not rows:
        raise TableError("The file is empty.")
    quoted = lines[max(rows) - 1].startswith('"')
    del lines  # a large file should not be in memory three times over
    widths = pd.Series(list(map(len, rows.values())), list(rows))
    width = int(widths.max())
    padded = [row + ("",) * (width - len(row)) for row in rows.values()]
    cells = pd.DataFrame(padded, widths.index, dtype=object)
    has_text = (cells != "").any(axis=1)
    if not has_text.any():
        raise TableError("The file has only empty cells.")
    return Grid(cells[has_text], widths[has_text], separator, quoted, notes)


def _read_lines(path: Path, encoding: str | None) -> list[str]:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise TableError(f"Cannot read the file: {error.strerror}.") from None
    if len(content) > MOST_BYTES:
        raise TableError(f"The file is over the limit of {MOST_BYTES // 10**6} MB. Use fewer rows.")
    if max(content.count(b"\n"), content.count(b"\r")) > MOST_LINES:
        raise TableError(f"The file is over the limit of {MOST_LINES:,} lines. Use fewer rows.")

    try:
        text = content.decode(encoding or json.detect_encoding(content))  # by byte-order mark
    except LookupError:
        raise TableError(f"There is no encoding {encoding!r}. Try cp1252 or utf-8.") from None
    except UnicodeError as error:
        line = len(content[: getattr(error, "start", 0) + 1].splitlines())
        raise TableError(
            f"Line {line} is not {encoding or 'UTF-8'} text. If this is a workbook or an archive, "
            "save the table in it as CSV.",
            "Otherwise name its encoding: Excel in western countries needs --encoding cp1252.",
        ) from None
    if "\0" in text:
        line = len(text[: text.index("\0") + 1].splitlines())
        raise TableError(f"Line {line} has a NUL byte, so the file is damaged, or is not text.")
    if re.match(r"\s*(\[\s*)?\{\s*\"|\s*<(!doctype|html|\?xml)", text[:1000], re.IGNORECASE):
        raise TableError("This is JSON, HTML or XML. Save the table as CSV.")
    text = text.replace("\ufeff", "").rstrip("\x1a")  # marks that joined files and DOS leave
    return io.StringIO(text.rstrip("\r\n") + "\n", newline=None).readlines()


def _single_spaced(line: str) -> str:
    """Prepare a line for splitting at spaces: replace tabs, and join a leading # to its word."""
    return re.sub(r"^# +", "#", line.replace("\t", " ").strip()) + "\n"


def _reader(lines: list[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _parse(lines: list[str], separator: str, notes: list[str]) -> dict[int, tuple[str, ...]]:
    """The cells of each row, by its first line.

    This uses `csv`, since `pandas.read_csv` keeps neither line numbers nor the lengths of rows.
    """
    reader = _reader(lines, separator)
    rows: dict[int, tuple[str, ...]] = {}
    texts: dict[str, str] = {}  # equal cells share one string
    line, widest_line, width = 1, 1, 0
    try:
        for row in reader:
            if reader.line_num > line or reader.line_num == len(lines):
                _check_quotes(lines[line - 1 : reader.line_num], separator)
            if reader.line_num > line and not notes:
                notes.append(
                    f"Some quoted cells run over several lines. The first is in line {line}."
                )
            if len(row) > width:
                widest_line, width = line, len(row)
            if width > MOST_COLUMNS or width * (len(rows) + bool(row)) > MOST_CELLS:
                raise TableError(
                    f"Line {widest_line} has {width:,} cells, in a file of {len(lines):,} lines. "
                    f"The limits are {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
                )
            if row:
                rows[line] = tuple([texts.setdefault(text, text) for text in map(str.strip, row)])
            line = reader.line_num + 1
    except csv.Error:
        raise TableError(
            f"Line {line} has a quote that is not closed, or a cell of over "
            f"{csv.field_size_limit():,} characters.",
            f"Correct it, or pass --skip {line}.",
        ) from None
    return rows


def _check_quotes(row_lines: list[str], separator: str) -> None:
    """Raise `csv.Error` unless each quote closes at a cell's end. Stray quotes swallow rows."""
    unpadded = [re.sub(r'" +(?=[\t;|,\n])', '"', line) for line in row_lines]
    next(_reader(unpadded, separator, strict=True))


def _choose_separator(lines: list[str], lone_name: str | None) -> str:
    """The separator that splits the most lines into the same number of sensible cells."""
    filled = (line for line in lines if line.strip(" \t\n,;|"))
    sample = list(itertools.islice(filled, 5 * SAMPLE_ROWS))
    if not sample:
        raise TableError("The file is empty.")
    sample = ([line for line in sample if not line.startswith("#")] or sample)[:SAMPLE_ROWS]
    if lone_name and name_key(lone_name) in [name_key(line.strip('" \t\n')) for line in sample]:
        return "\t"  # in a single column, the comma of 1,5 separates nothing
    scores = {separator: _score(sample, separator) for separator in SEPARATORS.values()}
    best = max(scores, key=scores.__getitem__)  # a tie goes to the one that is rarer in text
    if best == "," and scores[","] == scores[" "] > 0:
        raise TableError(
            "Either commas or spaces could separate the columns.",
            "Pass --separator comma or --separator space.",
        )
    return best if scores[best] else "\t"  # a single column


def _score(sample: list[str], separator: str) -> float:
    """One point for each line of the usual width, and up to one more if its cells look sensible."""
    if separator == " ":
        sample = [_single_spaced(line) for line in sample]
    try:
        rows = list(_reader(sample, separator))
    except csv.Error:
        return 0
    width = usual_width([len(row) for row in rows])
    others = re.escape("\t;|,".replace(separator, ""))
    unsplit = re.compile(rf"[{others}]|^-?\d+ +-?\d")  # a sign that a cell is really several
    firsts = [row[:SAMPLE_COLUMNS] for row in rows if len(row) == width > 1]
    return sum(
        2 - sum(bool(unsplit.search(cell)) and not is_number(cell) for cell in row) / len(row)
        for row in firsts
    )


def usual_width(widths: list[int]) -> int:
    """The most common width. In a tie, the later width wins, because titles come first."""
    return Counter(reversed(widths)).most_common(1)[0][0] if widths else 0
