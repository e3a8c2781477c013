"""One sitting of `review`: a person's answers to a plan, gathered into a draft."""

from memdraft.canon.entry import entry_from_text, with_comment
from memdraft.canon.store import Canon
from memdraft.errors import MemdraftError, suggestion
from memdraft.kinds import KINDS
from memdraft.model import Answer, Change, Draft
from memdraft.project import Project
from memdraft.promote.homes import Homes
from memdraft.promote.outcomes import Case
from memdraft.promote.plan import answers_for, change_for
from memdraft.publish.entry_merge import Version
from memdraft.screen import screen

DESTINED = [name for name, kind in KINDS.items() if kind.entry_type]


class Sitting:
    def __init__(self, project: Project, canon: Canon) -> None:
        self.project, self.homes = project, Homes(project, canon)
        self.changes: list[Change] = []
        self.answers: list[Answer] = []
        self.rejected: list[str] = []
        self.edited: set[str] = set()

    @property
    def draft(self) -> Draft:
        return Draft(self.project.today, tuple(self.changes), tuple(self.answers))

    def accept(self, case: Case, change: Change | None) -> None:
        """A rule on the agent's conduct has no change: the person has seen it."""
        self.changes += [change] if change else []
        self.answers += answers_for(case) if change else [case.answer("shown")]

    def reject(self, case: Case) -> None:
        """A refused rewording keeps its entry's line `proposed`, under the new words' hash."""
        self.rejected.append(case.id)
        self.answers.append(case.answer("proposed" if case.replaces and case.replaces.id == case.id else "rejected"))

    def with_kind(self, case: Case, kind: str) -> Change:
        if kind not in DESTINED:
            raise MemdraftError(f"'{kind}' is no kind of entry. {suggestion(kind, DESTINED)}")
        item = case.item._replace(kind=kind)
        if not (target := self.homes.target(item)):
            raise MemdraftError(f"the layout has no place for a {kind} outside a project. Choose another kind.")
        case.item, case.target = item, target
        return change_for(case, self.homes, self.project.today)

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
