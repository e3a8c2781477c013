"""Read and write the ledger of people's answers: one JSON line a memory, sorted so that it merges by id."""

import json
from collections.abc import Iterable, Iterator

from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.markdown.fences import refuse_conflict_markers
from memdraft.model import Json, LedgerRow, Problem, Settled
from memdraft.tree import Tree

LEDGER = ".memdraft/ledger.jsonl"
VERSION = 1
STATES = ("proposed", "shown", "rejected", "retired", "reopened")
"""Where a merge left two lines for one id, the state that comes later here counts."""
CURE = "Mend the line, or restore the file from git."
CONFLICT_CURE = "Run `memdraft resolve`, or resolve it by hand."

Key = tuple[str, str]
"""A row's id and its operation, which is "" in the row about the memory itself."""


def key_of(row: Json) -> Key:
    """Return the key under which a ledger holds a row."""
    return row["id"], row.get("op", "")


class Ledger:
    """People's answers, by memory and operation."""

    def __init__(self, rows: dict[Key, Json]) -> None:
        self.rows = rows
        """By id and operation, with any keys that this version does not know."""

    def get(self, id: str, op: str = "") -> LedgerRow | None:
        """Return the answer about a memory, or about one operation on an entry."""
        row = self.rows.get((id, op))
        return _typed_row(row) if row else None

    def answers(self) -> list[LedgerRow]:
        """Return every row of the ledger."""
        return list(map(_typed_row, self.rows.values()))

    def settled(self) -> Settled:
        """Return the memories whose boundaries must stay, because a row is about them."""
        ids, spans = set(), dict[str, tuple[str, ...]]()
        for row in self.rows.values():
            if "span" in row and "path" in row:
                spans[row["path"]] = (*spans.get(row["path"], ()), row["span"])
            elif "op" not in row:
                ids.add(row["id"])
        return Settled(frozenset(ids), spans)

    def updated(self, answers: Iterable[LedgerRow]) -> "Ledger":
        """Return a ledger with these answers added. Their empty fields leave those of an old row as they are."""
        rows = dict(self.rows)
        for answer in answers:
            rows[answer.id, answer.op] = rows.get((answer.id, answer.op), {}) | answer.to_json()
        return Ledger(rows)

    def to_bytes(self, old: bytes | None = None) -> bytes:
        """Write the ledger as a file, with the line ends of `old`, the file that it replaces."""
        newline = "\r\n" if old and b"\r\n" in old else "\n"
        rows = [{"version": VERSION}, *(self.rows[key] for key in sorted(self.rows))]
        lines = (json.dumps(row, ensure_ascii=False) + newline for row in rows)
        return "".join(lines).encode("utf-8", "backslashreplace")


def _typed_row(row: Json) -> LedgerRow:
    return LedgerRow(**{key: row[key] for key in LedgerRow._fields if key in row})


def read_ledger(tree: Tree) -> Ledger:
    """Read a tree's ledger, and refuse one that is damaged."""
    text = decode(LEDGER, tree.read(LEDGER) or b"")
    refuse_conflict_markers(LEDGER, text, CONFLICT_CURE)
    rows: dict[Key, Json] = {}
    for number, line in enumerate(text.split("\n"), 1):
        row = checked_row(line, number) if line.strip() else {}
        if "id" in row:
            key = key_of(row)
            if key not in rows or STATES.index(row["state"]) >= STATES.index(rows[key]["state"]):
                rows[key] = row
    return Ledger(rows)


def checked_row(line: str, number: int) -> Json:
    """Read one line of a ledger, and refuse one that is damaged."""
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict):
        raise FileError(LEDGER, f"this is not a JSON object. {CURE}", number)
    if "id" not in row and "version" in row:
        if row["version"] != VERSION:
            raise FileError(
                LEDGER, "this ledger has a format that this memdraft does not know. Upgrade memdraft.", number
            )
        return row
    if not is_valid_row(row):
        raise FileError(LEDGER, f"a line needs an id and one of the states {', '.join(STATES)}. {CURE}", number)
    return row


def is_valid_row(row: Json) -> bool:
    """Tell whether a row has an id, a known state, and the right type in each field."""
    typed = all(type(row[key]) is (int if key == "pr" else str) for key in LedgerRow._fields if key in row)
    return typed and bool(row.get("id")) and row.get("state") in STATES


def unreadable_sketches(tree: Tree) -> Iterator[Problem]:
    """Report each sketch that planning has to pass over. The ledger must have been read without error."""
    from memdraft.similarity import SketchError, from_sketch

    text = decode(LEDGER, tree.read(LEDGER) or b"")
    for number, line in enumerate(text.split("\n"), 1):
        row = json.loads(line) if line.strip() else {}
        if "id" in row and row.get("sketch"):
            try:
                from_sketch(row["sketch"])
            except SketchError as error:
                yield Problem(LEDGER, number, str(error))
