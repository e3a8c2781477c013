"""One sitting of `review`: a person's answers to a plan, gathered into a draft."""

from memdraft.canon.entry import entry_from_text, with_comment
from memdraft.canon.store import Canon
from memdraft.canon.three_way_merge import Version
from memdraft.errors import MemdraftError, suggestion
from memdraft.kinds import KINDS
from memdraft.model import Change, Draft, LedgerRow
from memdraft.planning.destinations import Destinations
from memdraft.planning.items import PlanItem
from memdraft.planning.promotion import change_for, ledger_rows_for
from memdraft.project import Project
from memdraft.screen import screen

DESTINED = [name for name, kind in KINDS.items() if kind.entry_type]


class ReviewSession:
    def __init__(self, project: Project, canon: Canon) -> None:
        self.project, self.destinations = project, Destinations(project, canon)
        self.changes: list[Change] = []
        self.answers: list[LedgerRow] = []
        self.rejected: list[str] = []
        self.edited: set[str] = set()

    @property
    def draft(self) -> Draft:
        return Draft(self.project.today, tuple(self.changes), tuple(self.answers))

    def accept(self, item: PlanItem, change: Change | None) -> None:
        """A rule on the agent's conduct has no change: the person has seen it."""
        self.changes += [change] if change else []
        self.answers += ledger_rows_for(item) if change else [item.answer("shown")]

    def reject(self, item: PlanItem) -> None:
        """A refused rewording keeps its entry's line `proposed`, under the new words' hash."""
        self.rejected.append(item.id)
        self.answers.append(item.answer("proposed" if item.replaces and item.replaces.id == item.id else "rejected"))

    def with_kind(self, item: PlanItem, kind: str) -> Change:
        if kind not in DESTINED:
            raise MemdraftError(f"'{kind}' is no kind of entry. {suggestion(kind, DESTINED)}")
        memory = item.memory._replace(kind=kind)
        if not (target := self.destinations.target(memory)):
            raise MemdraftError(f"the layout has no place for a {kind} outside a project. Choose another kind.")
        item.memory, item.target = memory, target
        return change_for(item, self.destinations, self.project.today)

    def with_text(self, change: Change, visible: str) -> Change:
        """The comment is not the person's to edit, and what they typed must be safe and still one entry."""
        old, visible = entry_from_text(change.text), visible.replace("\r\n", "\n").strip()
        if hits := screen(visible, self.project.config.allow).hits:
            raise MemdraftError(f"line {hits[0].line} is unsafe ({hits[0].rule}), so the edit was not taken.")
        text = with_comment(visible, old.meta)
        one = visible.startswith("# ") if old.is_page else _is_one_entry(change.file, text)
        if not one:
            shape = "start with its `# ` title" if old.is_page else "stay one bullet, with its other lines indented"
            raise MemdraftError(f"the entry must {shape}, so the edit was not taken.")
        self.edited.add(change.id)
        return change._replace(text=text, title=entry_from_text(text).title)

    def keeping_edit(self, before: Change, after: Change) -> Change:
        """The person's words under the new kind, unless a bullet has become a page or a page a bullet."""
        old, new = entry_from_text(before.text), entry_from_text(after.text)
        if before.id not in self.edited or old.is_page != new.is_page:
            return after
        return self.with_text(after, old.visible.replace(f"[{old.type}]", f"[{new.type}]", 1 if old.type else 0))


def _is_one_entry(path: str, text: str) -> bool:
    version = Version(path, text.encode())
    return len(version.tokens) == len(version.entries) == 1
