"""Collect a person's decisions during `memdraft review` into a draft."""

from memdraft.canon.entry import Entry, entry_from_text, with_comment
from memdraft.canon.store import Canon
from memdraft.canon.three_way_merge import Version
from memdraft.errors import MemdraftError, suggestion
from memdraft.kinds import ENTRY_KINDS
from memdraft.model import Change, Draft, LedgerRow
from memdraft.planning.destinations import Destinations
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import change_for, ledger_rows_for
from memdraft.planning.related import KEPT_BOTH, Relative, as_replacement, one_line
from memdraft.project import Project
from memdraft.screen import screen
from memdraft.similarity import signature, to_sketch


class ReviewSession:
    """Collects what a person accepts, rejects and edits in one run of `review`."""

    def __init__(self, project: Project, canon: Canon) -> None:
        self.project, self.destinations = project, Destinations(project, canon)
        self.changes: list[Change] = []
        self.answers: list[LedgerRow] = []
        self.rejected: list[str] = []
        self.edited: set[str] = set()
        self.canon = canon
        self.successors: dict[str, Change] = {}
        """What the person took instead of an entry or a proposal, by the id of that."""

    @property
    def draft(self) -> Draft:
        """Return the draft of everything decided so far."""
        return Draft(self.project.today, tuple(self.changes), tuple(self.answers))

    def accept(self, item: PlanItem, change: Change | None) -> None:
        """Add an accepted item to the draft.

        A rule on the agent's conduct has no change, and is only recorded as shown.
        """
        if change:
            self.changes.append(change)
            own, *others = ledger_rows_for(item)
            self.answers += [own._replace(beside="\n".join(change.related)), *others]
        else:
            self.answers.append(item.to_ledger_row("shown"))

    def reject(self, item: PlanItem) -> None:
        """Record that the person rejected an item.

        If the item rewords an entry under the same id, the entry's row stays `proposed` and takes the
        hash of the new text, so that the rewording is not offered again.
        """
        if item.id not in self.rejected:
            self.rejected.append(item.id)
        is_rewording = item.replaces and item.replaces.id == item.id
        self.answers.append(item.to_ledger_row("proposed" if is_rewording else "rejected"))

    def accept_instead(self, item: PlanItem, change: Change, other: PlanItem | Entry) -> None:
        """Accept an item in place of an entry, or of another proposal, whatever was answered on that.

        If the other proposal would have replaced an entry, this one does.
        """
        old = other if isinstance(other, Entry) else other.replaces
        if old:
            item.replaces = old
            change = as_replacement(change, old.id)
        if isinstance(other, PlanItem):
            undone = {other.id, *(earlier.replaces for earlier in self.changes if earlier.id == other.id)}
            self.changes = [earlier for earlier in self.changes if earlier.id != other.id]
            self.answers = [row for row in self.answers if row.id not in undone]
            self.reject(other)
        self.successors[other.id] = change
        self.accept(item, change)

    def retire(self, change: Change) -> None:
        """Add an entry's retirement to the draft."""
        self.changes.append(change)
        sketch = "" if self.canon.ledger.get(change.id) else to_sketch(signature(entry_from_text(change.text).fact))
        self.answers.append(LedgerRow(change.id, "retired", sketch=sketch))

    def keep(self, change: Change) -> None:
        """Record that the person turned down a retirement, so that it is not proposed again."""
        self.rejected.append(change.id)
        self.answers.append(LedgerRow(change.id, "rejected", "retire"))

    def keep_both(self, old: Entry, new: Entry) -> None:
        """Record that two related entries both stay. An entry that a person typed has no row of its own."""
        ledger = self.canon.ledger.updated(self.answers)
        row = ledger.get(new.id) or ledger.get(new.id, KEPT_BOTH) or LedgerRow(new.id, "rejected", KEPT_BOTH)
        self.answers.append(row._replace(beside=f"{row.beside}\n{old.id}".strip("\n")))

    def current_relatives(self, item: PlanItem) -> list[Relative]:
        """Return an item's relatives after the answers so far, with each replaced one swapped for its replacement."""
        found = {}
        for other in item.relatives:
            while (heir := self.successors.get(other.id)) and heir.id != item.id:
                other = Relative(heir.id, "new", one_line(self.canon, entry_from_text(heir.text)))
            if not (self.is_gone(other.id) or other.id in self.rejected):
                found[other.id] = other
        return list(found.values())

    def is_gone(self, id: str) -> bool:
        """Tell whether the answers so far take an entry out of the canon."""
        return any(row.id == id and row.state == "retired" for row in self.answers)

    def with_kind(self, item: PlanItem, kind: str) -> Change:
        """Give an item another kind, and return the change that puts it where that kind goes."""
        if kind not in ENTRY_KINDS:
            raise MemdraftError(f"'{kind}' is no kind of entry. {suggestion(kind, ENTRY_KINDS)}")
        memory = item.memory._replace(kind=kind)
        if not (target := self.destinations.target(memory)):
            raise MemdraftError(f"the layout has no place for a {kind} outside a project. Choose another kind.")
        item.memory, item.target = memory, target
        return change_for(item, self.destinations, self.project.today)._replace(related=item.related)

    def with_text(self, change: Change, visible: str) -> Change:
        """Return the change with the person's edited text in place of its own.

        The entry's metadata comment is kept. The text must be safe and must still be one entry.
        """
        old = entry_from_text(change.text)
        visible = visible.replace("\r\n", "\n").strip()
        if hits := screen(visible, self.project.config.allow).hits:
            raise MemdraftError(f"line {hits[0].line} is unsafe ({hits[0].rule}), so the edit was not taken.")
        text = with_comment(visible, old.meta)
        is_one_entry = visible.startswith("# ") if old.is_page else _is_one_entry(change.file, text)
        if not is_one_entry:
            shape = "start with its `# ` title" if old.is_page else "stay one bullet, with its other lines indented"
            raise MemdraftError(f"the entry must {shape}, so the edit was not taken.")
        self.edited.add(change.id)
        return change._replace(text=text, title=entry_from_text(text).title)

    def carry_over_edit(self, before: Change, after: Change) -> Change:
        """Carry the person's edited text over to the change made for a new kind.

        The edit is dropped if a bullet has become a page, or a page a bullet.
        """
        old, new = entry_from_text(before.text), entry_from_text(after.text)
        if before.id not in self.edited or old.is_page != new.is_page:
            return after
        visible = old.visible
        if old.type:
            visible = visible.replace(f"[{old.type}]", f"[{new.type}]", 1)
        return self.with_text(after, visible)


def _is_one_entry(path: str, text: str) -> bool:
    version = Version(path, text.encode())
    return len(version.tokens) == len(version.entries) == 1
