"""Find the line at which a table starts, below any title, and whether that line is a header.

A header is recognised by how it differs from the rows under it. It has words in columns that
otherwise hold numbers. In a column of categories, whose words repeat, the header has a word that
never occurs again.
"""

import functools
import math
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import pandas as pd

from .cells import MISSING_NUMBER, fold, is_date, is_number, name_key, names_an_id
from .grid import SAMPLE_ROWS, Grid
from .settings import TableError, listed

Rows = dict[int, list[str]]  # by line


class Likeness(NamedTuple):
    """How many cells of a row are like those under them, and how many are not."""

    numbers: int = 0
    repeated_words: int = 0
    words_above_numbers: int = 0
    one_off_words: int = 0

    @property
    def like(self) -> int:
        """The cells that could be data."""
        return self.numbers + self.repeated_words

    @property
    def unlike(self) -> int:
        """The cells that could be names."""
        return self.words_above_numbers + self.one_off_words

    @property
    def suggests_header(self) -> bool:
        """Whether the row looks like a header.

        A header may contain numbers, such as years. It hardly ever contains a word that occurs
        again in the same column.
        """
        if self.words_above_numbers and self.unlike > 1 and not self.repeated_words:
            return True
        return self.unlike > self.like or not self.like


def find_start(
    grid: Grid, width: int, has_header: bool | None, expected_names: Collection[str]
) -> tuple[int | None, int]:
    """The line of the header, if there is one, and the line from which the data starts."""
    top = grid.cells.head(2 * SAMPLE_ROWS)
    rows: Rows = dict(zip(top.index, top.to_numpy().tolist(), strict=True))
    shaped = _without_titles(rows, grid, width)
    header, start = (min(shaped) if has_header else None), min(shaped)
    if has_header is None:
        header, start = _judge(shaped, grid, {name_key(name) for name in expected_names})
    if header is not None:
        return header, header + 1

    # There is no header. The line just above the data is taken for a title, unless it has so many
    # cells that it may be a header with a misplaced separator.
    above = rows.get(start - 1, [""])
    is_prose = grid.separator == " " or " " in "".join(above)
    is_full = _filled(above) >= max(3 if is_prose else 2, width / 2)
    if has_header is None and is_full and not above[0].startswith("#"):
        raise TableError(
            f"Line {start - 1} has {grid.widths[start - 1]} cells, but the rows below it have "
            f"{width}. Is there a separator inside a name or a number, without quotes around it?",
            f"Correct that. If line {start - 1} is only a title, pass --skip {start - 1}.",
        )
    return None, start


def has_row_names(
    grid: Grid, rows: pd.DataFrame, line: int, extent: int, width: int, told: bool | None
) -> bool:
    """Whether each row starts with its own name, for which the header has no cell. R writes that.

    The header is in `line`. Rows have `width` cells, of which only the first `extent` are used.
    `told` is what the user said with --row-names or --no-row-names, or None.
    """
    header = list(grid.cells.loc[line])
    is_short = grid.widths[line] < width
    lacks_last_name = not header[extent - 1] and (rows[extent - 1] != "").mean() > 0.5
    if told is not None or not (is_short or lacks_last_name):
        return bool(told) and not header[width - 1]

    numbers = pd.to_numeric(rows[0], errors="coerce")
    numbers = numbers.where(numbers.abs() < math.inf)
    is_spoken_for = not header[0] or names_an_id(header[0])
    may_be_names = rows[0].is_unique and not (numbers % 1 > 0).any() and not is_spoken_for
    are_counted = numbers.count() > 1 and numbers.max() - numbers.min() == len(rows) - 1

    if not lacks_last_name:  # either a spare separator ends each row, or R's last column is empty
        do_rise = len(rows) > 5 and numbers.is_monotonic_increasing
        are_like_rs = are_counted or do_rise or (grid.quotes_first_cells and numbers.count())
        if not (may_be_names and are_like_rs):
            return False
    elif may_be_names and are_counted:
        return True
    elif not is_short:  # either a column has no name, or a spreadsheet has padded R's header
        if not may_be_names:
            return False
    elif may_be_names:  # among commas, an unquoted 1,5 would also make each row a cell longer
        has_points = rows.head(SAMPLE_ROWS).stack().str.fullmatch(r"-?\d*\.\d+").any()
        is_plausible = numbers.isna().all() or numbers.is_monotonic_increasing
        if grid.quotes_first_cells or (is_plausible and (grid.separator != "," or has_points)):
            return True
    raise TableError(
        f"The header in line {line} has one name fewer than the rows have cells. Is there a "
        "separator inside a cell, such as a decimal comma, without quotes around it?",
        "If each row starts with its name, as R writes them, pass --row-names. If the last column "
        f"has no name, pass --no-row-names. If line {line} is a title, pass --skip {line}.",
    )


def _without_titles(rows: Rows, grid: Grid, width: int) -> Rows:
    """`rows` without titles, which are rows that are too long, too short or mostly empty.

    A row that is just one cell short is kept, because it may be a header that R wrote.
    """
    usual = [row for line, row in rows.items() if grid.widths[line] == width]
    filled = sorted(map(_filled, usual))[len(usual) // 2]
    extent = max(k + 1 for row in usual for k, cell in enumerate(row) if cell)

    def is_title(line: int, row: list[str]) -> bool:
        if any(row[width:]) or grid.widths[line] < max(extent - 1, min(width, 2)):
            return True
        is_sparse = _filled(row) < min(filled, max(2, filled // 2 + 1))
        unnamed_index = extent == 2 and not row[0]
        return is_sparse and not unnamed_index and not is_number(next(filter(None, row)))

    return {line: row for line, row in rows.items() if not is_title(line, row)}


def _judge(rows: Rows, grid: Grid, expected: set[str]) -> tuple[int | None, int]:
    """Read down to the first row of data, and decide whether a row above it is the header.

    Returns the header's line or None, and the line at which the table starts.
    """
    candidates: list[int] = []
    for line, row in rows.items():
        likeness = _likeness(rows, line)
        is_expected = any(name_key(cell) in expected and not is_number(cell) for cell in row)
        if is_expected and likeness.repeated_words <= 1 and not (candidates and likeness.like):
            return line, line
        if not candidates and _counts_columns(rows, line, start=0):  # as pandas names them
            return line, line
        if likeness.like and not candidates and _is_above_a_header(rows, line):
            continue
        if candidates and (likeness.like or not likeness.unlike):
            break
        if likeness.suggests_header:
            candidates.append(line)
        elif (likeness.unlike or _counts_columns(rows, line, 1)) and not likeness.repeated_words:
            raise TableError(
                f"Line {line} ({listed(row, 5)}) could be a header or a row of data.",
                "Pass --header or --no-header.",
            )
        else:
            break

    remarks = [n for n in candidates if rows[n][0].startswith("#")]  # as np.savetxt writes
    candidates = [n for n in candidates if n not in remarks] or [
        n for n in remarks if grid.widths[n] == grid.widths[line]
    ]
    if not candidates:
        return None, line
    last = candidates[-1]
    if last - 1 in candidates and grid.widths[last - 1] == grid.widths[last]:
        raise TableError(
            f"Line {last - 1} or line {last} could be the header.",
            f"Pass --skip {last - 1} if the first is a title, or --skip {last} if the second "
            "holds units or notes.",
        )
    return last, last


def _is_above_a_header(rows: Rows, line: int) -> bool:
    """Whether a header follows soon. Then this row is a title, even if it looks like data."""
    following = [n for n in rows if n > line][:3]
    as_full = (_likeness(rows, n) for n in following if _filled(rows[n]) >= _filled(rows[line]))
    return any(likeness.words_above_numbers and not likeness.like for likeness in as_full)


def _likeness(rows: Rows, line: int) -> Likeness:
    row, below = rows[line], [other for n, other in rows.items() if n > line]
    if 10 * below.count(row) <= len(below):  # files that were joined repeat their header
        below = [other for other in below if other != row]
    kinds: Counter[str] = Counter()
    for k, cell in enumerate(row):
        if _is_missing(cell):
            continue
        column = [other[k] for other in below if not _is_missing(other[k])]
        if _is_quantity(cell):
            kinds["numbers"] += 1
        elif column and 2 * sum(map(_is_quantity, column)) >= len(column):
            kinds["words_above_numbers"] += 1
        elif fold(cell) in (words := Counter(map(fold, column))):
            kinds["repeated_words"] += 1
        elif words and 20 * list(words.values()).count(1) <= len(column):
            kinds["one_off_words"] += 1
    return Likeness(**kinds)


@functools.lru_cache(10_000)
def _is_quantity(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _is_missing(cell: str) -> bool:
    return fold(cell) in MISSING_NUMBER


def _counts_columns(rows: Rows, line: int, start: int) -> bool:
    """Whether the row's numbers are start, start + 1, ..., and differ from those below them."""
    numbers = {k: cell for k, cell in enumerate(rows[line]) if is_number(cell)}
    if len(numbers) < 3 or list(numbers.values()) != [str(start + n) for n in range(len(numbers))]:
        return False
    below = [row for n, row in rows.items() if n > line]
    return sum(all(row[k] != cell for row in below) for k, cell in numbers.items()) >= 2


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")
