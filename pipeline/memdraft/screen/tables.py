"""Cells under a table heading such as "Password" or "API key"."""

from collections.abc import Iterator

from .detect import KEYWORDS
from .spans import Span


def find_in_columns(text: str) -> Iterator[Span]:
    columns: dict[int, str] = {}
    previous, start = "", 0
    for line in text.split("\n"):
        if "|" not in line:
            columns = {}
        elif "-" in line and not line.strip("|-: \t>"):
            columns = _secret_columns(previous)
        elif columns:
            yield from _secret_cells(line, start, columns)
        previous, start = line, start + len(line) + 1


def _secret_columns(header: str) -> dict[int, str]:
    cells = enumerate(header.split("|"))
    return {index: cell.strip() for index, cell in cells if len(cell) < 200 and any(map(cell.lower().count, KEYWORDS))}


def _secret_cells(row: str, start: int, columns: dict[int, str]) -> Iterator[Span]:
    from .names import rule_for

    for index, cell in enumerate(row.replace("\\|", "\\/").split("|")):
        value = cell.strip(" \t").removeprefix("**").removesuffix("**").strip("`\"'")
        if index in columns and len(value) > 3 and " " not in value and (rule := rule_for(columns[index], value)):
            at = cell.index(value)
            yield start + at, start + at + len(value), rule, value
        start += len(cell) + 1
