"""Rows as aligned text, and as CSV in which a name such as `=1+1.jpg` stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from grainscope.runtime.text import visible

# A spreadsheet takes a cell that starts with one of these for a formula, even after spaces.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def aligned(rows: Sequence[Sequence[str]], labels: int) -> list[str]:
    """One line a row. The first `labels` columns are set left, and the rest, the figures, right."""
    cells = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(f"{cell:{'<' if at < labels else '>'}{widths[at]}}" for at, cell in enumerate(row)).rstrip()
        for row in cells
    ]


def csv_cell(value: Any) -> Any:
    """A value that no spreadsheet will run. Numbers pass unchanged."""
    if not isinstance(value, str):
        return value
    text = visible(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def csv_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """CSV in which no text can act as a formula. A tuple is joined with semicolons."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(headings)
    writer.writerows([csv_cell("; ".join(each) if isinstance(each, tuple) else each) for each in row] for row in rows)
    return text.getvalue()


def write_csv(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    """The first row's keys are the heading."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([*rows[:1], *([csv_cell(value) for value in row.values()] for row in rows)])
