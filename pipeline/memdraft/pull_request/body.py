"""The title and body of the pull request, for a reviewer with two minutes. `body.md` and the job summary are it too."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote

from memdraft.canon.entry import entry_from_text
from memdraft.markdown.escape import for_github, for_terminal
from memdraft.markdown.inline import counted, unbolded
from memdraft.model import Change, Classification
from memdraft.planning.items import PlanItem, tally
from memdraft.planning.promotion import Plan
from memdraft.pull_request.body_marks import Marker, box_line
from memdraft.pull_request.proposal import FROM_NOTES, SHOW, Proposal, proposals_of

MAX_BODY = 65_536
MAX_DECISIONS = 20_000
FROM_DRAFTS = "../.."
"""The way from `body.md` to the repository's root."""
HOW_TO_ANSWER = (
    "memdraft drafted this from the agents' notes and the canon. **To accept** what is ticked, merge it.\n\n"
    "**To say no** to an entry, untick it here or delete it on the branch; to all of them, close this pull request.\n"
    "None of those is proposed again, unless you run `memdraft reopen`. Your edits on the branch are kept."
)


def title_and_body(plan: Plan, root: str = FROM_DRAFTS) -> tuple[str, str]:
    """`root` is what a link to a note starts with."""
    body = Body(proposals_of(plan), plan.items, root)
    return body.title(), body.text(Marker())


class Body:
    def __init__(self, proposals: Sequence[Proposal], items: Sequence[PlanItem], root: str) -> None:
        self.items, self.root = items, root
        self.rules = [proposal for proposal in proposals if proposal.op == SHOW]
        self.changes = {proposal.id: proposal for proposal in proposals if proposal.op != SHOW}
        ids = {proposal.id for proposal in proposals}
        self.notes = {
            c.id: c.memory for c in reversed(items) if c.id in ids and c.outcome in ("proposed", "redirected")
        }

    def title(self) -> str:
        count = len(self.changes)
        if not count and self.rules:
            return f"memdraft: {counted(len(self.rules), 'rule')} to place by hand"
        if all(proposal.op in FROM_NOTES for proposal in self.changes.values()):
            return f"memdraft: {counted(count, 'entry', 'entries')} for the canon"
        return f"memdraft: {counted(count, 'change')} to the canon"

    def text(self, marker: Marker, notice: str = "") -> str:
        opening = HOW_TO_ANSWER if self.changes or self.rules else "Nothing to propose."
        return self._under("\n\n".join(filter(None, [str(marker), opening, notice])) + "\n")

    def preview(self) -> str:
        """For a page where nobody can answer."""
        return self._under("" if self.changes or self.rules else "Nothing.\n")

    def _under(self, head: str) -> str:
        rest = tally(self.items)
        foot = f"\n---\nNot proposed: {rest}.\n" if rest else ""
        head += _fitted(list(self._decisions()), MAX_DECISIONS, ("point", "points"))
        entries = _fitted(list(self._entries()), MAX_BODY - _size(head + foot), ("entry", "entries"))
        return head + entries + foot

    def _decisions(self) -> Iterator[tuple[str, str]]:
        heading = "## Decide first"
        for rule in self.rules:
            text = sentence(rule.change.title, rule.change.text)
            yield heading, f"- Place by hand (in `AGENTS.md`, say), as it is about the agent: {text}{self._note(rule)}"
        for pair in self._conflicts():
            sides = "".join(f"\n  - {label_of(side.change.title, side.change.text)}{self._note(side)}" for side in pair)
            yield heading, f"- These contradict each other, so keep one:{sides}"
        for proposal in self.changes.values():
            title = sentence(proposal.change.title)
            if proposal.op == "replace":
                yield heading, f"- {title} sends an entry to the archive: {_line(proposal.change.reason)}."
            if proposal.missing:
                paths = ", ".join(_code(path) for path in proposal.missing)
                yield heading, f"- {title} cites {paths}, which the repository does not have."

    def _conflicts(self) -> Iterator[list[Proposal]]:
        pairs = (tuple(sorted((id, rival))) for id, proposal in self.changes.items() for rival in proposal.rivals)
        return ([self.changes[id] for id in pair] for pair in dict.fromkeys(pairs) if set(pair) <= self.changes.keys())

    def _entries(self) -> Iterator[tuple[str, str]]:
        """By file, and within a file by section, each in the order in which it first comes up."""
        files: dict[str, dict[str, list[Proposal]]] = {}
        for proposal in self.changes.values():
            place, heading = _destination(proposal.change)
            files.setdefault(place, {}).setdefault(heading, []).append(proposal)
        for heading, proposals in (group for sections in files.values() for group in sections.items()):
            yield from ((heading, self._entry(proposal)) for proposal in proposals)

    def _entry(self, proposal: Proposal) -> str:
        change = proposal.change
        about = (_line(why_proposed(change)) + self._note(proposal)).strip()
        below = " · ".join(filter(None, [about, *_below_first_line(change.text)]))
        return box_line(change.op, change.id, label_of(change.title, change.text)) + (f"\n  {below}" if below else "")

    def _note(self, proposal: Proposal) -> str:
        if proposal.untracked:
            return " (from an **untracked** note)"
        memory = self.notes.get(proposal.id)
        return f" ({self._link(memory)})" if memory and memory.candidate.raw_path and proposal.op in FROM_NOTES else ""

    def _link(self, memory: Classification) -> str:
        path = memory.candidate.raw_path
        if not memory.origin.lines:
            return _code(path)
        first, last = memory.origin.lines
        label, anchor = (f"{first}-{last}", f"L{first}-L{last}") if last > first else (f"{first}", f"L{first}")
        return f"[{_code(f'{path}:{label}')}]({self.root}/{quote(path)}?plain=1#{anchor})"


def _fitted(rows: list[tuple[str, str]], room: int, unit: tuple[str, str]) -> str:
    """Rows under their headings, cut after the last that fits."""
    parts, above = list[str](), ""
    for count, (heading, row) in enumerate(rows):
        part = f"{row}\n" if heading == above else f"\n{heading}\n\n{row}\n"
        if (room := room - _size(part)) < 200:
            return (
                "".join(parts) + f"\n**{counted(len(rows) - count, *unit)} left out** for lack of room: see the diff.\n"
            )
        parts.append(part)
        above = heading
    return "".join(parts)


def _size(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def why_proposed(change: Change) -> str:
    """Not "Why:", which in an entry is the memory's own reason."""
    opening = "Kept as" if change.op in FROM_NOTES else "Reason:"
    return f"{opening} {change.reason}" if change.reason else ""


def _destination(change: Change) -> tuple[str, str]:
    """The file, or a page's folder; and the heading."""
    if entry_from_text(change.text).is_page:
        folder = change.file.rpartition("/")[0] + "/"
        return folder, f"## Pages in {_code(folder)}"
    return change.file, f"## {_line(change.section)} in {_code(change.file)}"


def _below_first_line(text: str) -> Iterator[str]:
    """A box shows only the first line of its entry. Of the rest it gives the scope, and how much else there is."""
    entry = entry_from_text(text)
    if entry.scope:
        yield _line(f"applies to {', '.join(f'`{glob}`' for glob in entry.scope)}")
    if count := sum(bool(line.strip()) for line in entry.visible.split("\n")[1:]) - bool(entry.scope):
        yield f"{counted(count, 'more line')} in the diff"


def label_of(title: str, text: str) -> str:
    """What stands beside the box of the entry with this text."""
    entry = entry_from_text(text)
    rest = "" if entry.is_page else entry.visible.partition("\n")[0].partition("** — ")[2]
    return sentence(title, rest.removesuffix(f" ({entry.date})"))


def sentence(title: str, rest: str = "") -> str:
    return f"**{_line(title)}**" + (f" — {_line(rest)}" if rest else "")


def _code(text: str) -> str:
    return _line(f"`{text.replace('`', '')}`", 600)


def _line(text: str, width: int = 300) -> str:
    """The canon's escapes are undone first, or they would show."""
    text = unbolded(for_terminal(text)).replace("&lt;", "<").replace("--&gt;", "-->")
    return for_github(text if len(text) <= width else text[:width].rpartition(" ")[0] + " …")
