"""Define the plain data that passes between stages, and its JSON form.

These are named tuples: frozen, quick to import and to build by the hundred thousand, and cached as plain tuples.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from memdraft.errors import place
from memdraft.kinds import KINDS

if TYPE_CHECKING:
    from memdraft.similarity import Signature

Json = dict[str, Any]
Progress = Callable[[int, int], None] | None
"""Is told how many notes have been read, and of how many."""

MAX_FACT = 8000
MAX_FIELD = 4000


def present(**values: object) -> Json:
    """Return only the keys that have a value, since optional JSON keys are left out, never null."""
    return {key: value for key, value in values.items() if value}


class Candidate(NamedTuple):
    """Holds one memory as read from a note: a MemoryCandidate, version 1."""

    id: str
    source: str
    fact: str
    raw_path: str = ""
    why: str = ""
    how: str = ""
    suggested_type: str = "unknown"
    confidence: float = 0.5
    references: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """Join the fact, its reason and its how-to into one text."""
        if not (self.why or self.how):
            return self.fact
        return "\n\n".join(filter(None, (self.fact, self.why, self.how)))

    def to_json(self) -> Json:
        """Return the candidate as MemoryCandidate JSON."""
        return {
            "schemaVersion": 1,
            "id": self.id,
            "source": self.source,
            **present(rawPath=self.raw_path),
            "fact": self.fact,
            **present(why=self.why, howToApply=self.how),
            "suggestedType": self.suggested_type,
            "confidence": self.confidence,
            "references": list(self.references),
        }


class Origin(NamedTuple):
    """Describes where a candidate is in its note, and what the note says around it."""

    lines: tuple[int, int] | None = None
    title: str = ""
    headings: tuple[str, ...] = ()
    """Outermost first; a label or lead-in above a list counts as a heading."""
    context: str = ""
    """The heading without which the fact makes no sense."""
    date: str = ""
    scope: tuple[str, ...] = ()
    shape: str = "paragraph"
    labels: tuple[str, ...] = ()
    """The names of a record's fields."""
    declared: tuple[tuple[str, str], ...] = ()
    """What the front matter says of it: id, kind, route, project, confidence, type."""
    unsafe: str = ""
    """The screen's rule that withholds it."""
    span: str = ""
    """Hashes of its first and last passage, by which the ledger keeps its boundaries."""
    margins: tuple[int, ...] = ()
    """How sure the splitter is of the cut above it, of the joins inside it and of the cut below it."""
    note_size: int = 0
    """The bytes in its note."""
    in_chat: bool = False
    """Whether it lies in a chat that was pasted into the note."""
    written_scope: tuple[str, ...] | None = None
    """The globs as the note writes them, where its agent reads them otherwise."""

    def declared_value(self, key: str) -> str:
        """Return the value that the note declares for a key, or ""."""
        for name, value in self.declared:
            if name == key:
                return value
        return ""


class Memory(NamedTuple):
    """Pairs a candidate with its origin."""

    candidate: Candidate
    origin: Origin


class Classification(NamedTuple):
    """Holds a memory with its kind, the reason for that kind, and its worth."""

    candidate: Candidate
    origin: Origin
    kind: str
    reason: str
    """The rule that decided, and on what words."""
    worth: float
    """The chance that it is worth keeping."""
    merit: float
    """The chance that a maintainer would merge it as it stands, with a little extra for a hard-won lesson."""
    turns: bool = False
    """Whether its wording takes something back, as "no longer" does."""
    may_end: bool = True
    """Whether its note or its words might give it a last day. Few do, so a plan reads only those for one."""

    @property
    def signature(self) -> "Signature":
        """Return the signature by which the memory is compared with others."""
        from memdraft.similarity import signature

        return signature(self.candidate.fact, self.origin.context)

    @property
    def route(self) -> str:
        """Return the route that the memory's kind takes."""
        return KINDS[self.kind].route

    @property
    def place(self) -> str:
        """Return the memory's location as `path:line`."""
        lines = self.origin.lines
        return place(self.candidate.raw_path or self.candidate.id, lines[0] if lines else None)


class Target(NamedTuple):
    """Names a file of the canon and a section in it."""

    file: str
    section: str


class Finding(NamedTuple):
    """Locates something unsafe in a note. It never holds the text."""

    path: str
    line: int
    rule: str
    fingerprint: str


class Problem(NamedTuple):
    """Describes a file that could not be read."""

    path: str
    line: int | None
    message: str

    def __str__(self) -> str:
        return f"{place(self.path, self.line)}: {self.message}"

    def to_json(self) -> Json:
        """Return the problem as JSON."""
        return {"path": self.path, **present(line=self.line), "message": self.message}


class Change(NamedTuple):
    """Describes one edit to the canon. `canon.edit` says what each `op` does."""

    op: str
    id: str
    file: str
    section: str
    title: str
    text: str
    reason: str
    replaces: str = ""
    related: tuple[str, ...] = ()
    """The ids of what a reviewer should see beside it: entries, other changes, or rejected memories."""

    def to_json(self) -> Json:
        """Return the change as JSON, without `replaces` and `related` when they are empty."""
        required = {key: value for key, value in self._asdict().items() if key not in self._field_defaults}
        return required | present(replaces=self.replaces, related=list(self.related))


class LedgerRow(NamedTuple):
    """Records the decision on one memory or, with `op`, on one operation on an entry."""

    id: str
    state: str
    op: str = ""
    sketch: str = ""
    path: str = ""
    heading: str = ""
    """A hash of the heading above the memory."""
    digest: str = ""
    """A hash of all that the memory said."""
    span: str = ""
    """See `Origin.span`. A row of version 0.1 has none."""
    gist: str = ""
    """A hash of the same, which a formatter does not change."""
    signs: str = ""
    """The comparisons and other signs that the sketch lacks."""
    expires: str = ""
    """A hash of the `expires` that its note declared, if it did."""
    written: str = ""
    """A hash of its entry as proposed, which tells whether a person has edited that."""
    note: str = ""
    """A hash of the memories that its note had then."""
    beside: str = ""
    """The related entries that a person kept it beside, one id a line."""
    file: str = ""
    """The document that its entry was written to, or for a page the folder with a closing `/`."""
    bulk: str = ""
    """How it was rejected along with its whole draft, if it was: "closed" or "reverted"."""
    pr: int = 0

    def to_json(self) -> Json:
        """Return the row as JSON, without its empty fields."""
        return present(**self._asdict())


class Settled(NamedTuple):
    """Names the memories that the ledger has a row for. They keep their boundaries, and so their ids."""

    ids: frozenset[str]
    """Those of version 0.1, which split notes by rules alone."""
    spans: dict[str, tuple[str, ...]]
    """The spans of later ones, by note."""
    by_rules: bool = False
    """Whether to split every note as version 0.1 did."""


NOTHING_SETTLED = Settled(frozenset(), {})


class Draft(NamedTuple):
    """Holds changes to the canon and the ledger rows that are written with them."""

    date: str
    changes: tuple[Change, ...] = ()
    answers: tuple[LedgerRow, ...] = ()

    def to_json(self) -> Json:
        """Return the draft as JSON, version 1."""
        return {
            "version": 1,
            "date": self.date,
            "changes": [change.to_json() for change in self.changes],
            "answers": [row.to_json() for row in self.answers],
        }

    @classmethod
    def from_json(cls, data: Json) -> "Draft":
        """Read a draft back from the output of `to_json`."""
        changes = tuple(Change(**change | {"related": tuple(change.get("related", ()))}) for change in data["changes"])
        return cls(data["date"], changes, tuple(LedgerRow(**row) for row in data["answers"]))
