"""Write a pull request's title and body. The local `body.md` and the job summary use the same text."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from memdraft.canon.entry import entry_from_text
from memdraft.markdown.escape import for_github, for_terminal
from memdraft.markdown.inline import counted, unbolded
from memdraft.model import Change, Classification
from memdraft.planning.items import PlanItem, count_outcomes
from memdraft.planning.missing_entries import ANSWERS, Absence
from memdraft.planning.promotion import Plan
from memdraft.planning.related import Relative
from memdraft.pull_request.body_marks import NOTHING, VERBS, Marker, box_line, replacement_box
from memdraft.pull_request.proposal import FROM_NOTES, SHOW, Proposal, proposals_of

MAX_BODY = 65_536
MAX_DECISIONS = 20_000
MAX_ABSENCES = 4_000
ROOM_FOR_NOTICE = 200
FROM_DRAFTS = "../.."
"""The way from `body.md` to the repository's root."""
INSTRUCTIONS = (
    "memdraft drafted this from the agents' notes and the canon.\n\n"
    "**To accept** what is ticked, merge it (mark a draft ready first).\n\n"
    "**To say no** to an entry, untick it here or delete it on the branch; to all of them, close this pull request.\n"
    "None of those is proposed again, unless you run `memdraft reopen`. Your edits on the branch are kept."
)
BRANCH_INSTRUCTIONS = (
    "memdraft drafted this from the agents' notes and the canon. **To accept** it, merge the branch.\n\n"
    "**To say no** to an entry, delete it on the branch; to all of them, delete the branch.\n"
    "None of those is proposed again, unless you run `memdraft reopen`. Your edits on the branch are kept."
)
RELATED = (
    "Each of these may repeat or overturn what is below it. Merge to keep both, or untick one in the list of entries."
)
BRANCH_RELATED = (
    "Each of these may repeat or overturn what is below it. Merge to keep both, or delete one on the branch."
)
WITHHELD = "`memdraft check` names each unsafe line. Remove it from its note, and revoke any secret."
LEAVING = "These go to an archive. To keep one, untick it."
BRANCH_LEAVING = "These go to an archive. To keep one, put it back on the branch."


def title_and_body(plan: Plan, link_base: str = FROM_DRAFTS) -> tuple[str, str]:
    """Return the title and body for a plan. Links to notes start with `link_base`."""
    body = Body(proposals_of(plan), plan.items, link_base, absences=plan.absences)
    return body.title(), body.text(Marker())


class Body:
    """The text that presents proposals to a reviewer. Links to notes start with `link_base`, if there is one.

    Without `boxes` the entries are a plain list, for a host on which memdraft cannot read the request.
    """

    def __init__(
        self,
        proposals: Sequence[Proposal],
        items: Sequence[PlanItem],
        link_base: str,
        boxes: bool = True,
        absences: Sequence[Absence] = (),
    ) -> None:
        self.items, self.link_base, self.boxes, self.absences = items, link_base, boxes, absences
        self.rules = [proposal for proposal in proposals if proposal.op == SHOW]
        self.changes = {proposal.id: proposal for proposal in proposals if proposal.op != SHOW}
        ids = {proposal.id for proposal in proposals}
        self.notes = {
            item.id: item.memory
            for item in reversed(items)
            if item.id in ids and item.outcome in ("proposed", "redirected")
        }

    def title(self) -> str:
        """Return the title, which counts the changes."""
        count = len(self.changes)
        if not count and self.rules:
            return f"memdraft: {counted(len(self.rules), 'rule')} to place by hand"
        if all(proposal.op in FROM_NOTES for proposal in self.changes.values()):
            return f"memdraft: {counted(count, 'entry', 'entries')} for the canon"
        return f"memdraft: {counted(count, 'change')} to the canon"

    def text(self, marker: Marker, notice: str = "") -> str:
        """Return the whole body: the marker, the instructions, any notice, and the proposals."""
        instructions = INSTRUCTIONS if self.boxes else BRANCH_INSTRUCTIONS
        opening = instructions if self.changes or self.rules else NOTHING
        paragraphs = filter(None, [str(marker) if self.boxes else "", opening, notice])
        return self._with_proposals("\n\n".join(paragraphs) + "\n")

    def preview(self) -> str:
        """Return the body without its instructions, for a page where nobody can review."""
        return self._with_proposals("" if self.changes or self.rules else "Nothing.\n")

    def _with_proposals(self, head: str) -> str:
        """Return `head` with the decisions, as many entries as fit, and the count of what is not proposed."""
        rest = count_outcomes(self.items)
        foot = f"\n---\nNot proposed: {rest}.\n" if rest else ""
        if any(item.outcome == "withheld" for item in self.items):
            foot += f"\n{WITHHELD}\n"
        foot = _fitted(list(self._absences()), MAX_ABSENCES, ("entry", "entries")) + foot
        head += _fitted(list(self._decisions()), MAX_DECISIONS, ("point", "points"))
        head += _fitted(list(self._related()), MAX_DECISIONS, ("pair", "pairs"))
        entries = _fitted(list(self._entries()), MAX_BODY - _size(head + foot), ("entry", "entries"))
        return head + entries + foot

    def _decisions(self) -> Iterator[tuple[str, str]]:
        """Yield a heading and a line for each point that needs the reviewer's judgement."""
        heading = "## Decide first"
        for rule in self.rules:
            text = title_line(rule.change.title, rule.change.text)
            yield (
                heading,
                f"- Place by hand (in `AGENTS.md`, say), as it is about the agent: {text}{self._note_link(rule)}",
            )
        for pair in self._conflicts():
            sides = "".join(
                f"\n  - {label_of(side.change.title, side.change.text)}{self._note_link(side)}" for side in pair
            )
            yield heading, f"- These contradict each other, so keep one:{sides}"
        for proposal in self.changes.values():
            title = title_line(proposal.change.title)
            if proposal.op == "replace" and not proposal.change.related:
                old = "".join(f"\n  - {_relative(other)}" for other in proposal.relatives)
                yield heading, f"- {title} sends an entry to the archive: {_line(_why_replaced(proposal), 900)}.{old}"
            if proposal.missing:
                paths = ", ".join(_code(path) for path in proposal.missing)
                yield heading, f"- {title} cites {paths}, which the repository does not have."

    def _absences(self) -> Iterator[tuple[str, str]]:
        """Yield a heading and a line for the entries that are missing, and for each that a person took out."""
        if missing := [absence for absence in self.absences if absence.is_missing]:
            count = counted(len(missing), "merged entry", "merged entries")
            yield "## Missing", f"{count} cannot be found, and nobody said no. `memdraft status` gives the cure."
        for absence in self.absences:
            if not absence.is_missing:
                undo = _code(f"memdraft reopen {absence.id}")
                yield "## Taken as a no", f"- {title_line(absence.title)}: {ANSWERS[absence.cause]}. To undo: {undo}"

    def _related(self) -> Iterator[tuple[str, str]]:
        """Yield each new entry above what it is related to, with the box that lets it replace an entry."""
        heading = f"## Related: keep both, or one\n\n{RELATED if self.boxes else BRANCH_RELATED}"
        for proposal in self.changes.values():
            change = proposal.change
            if not (change.related and proposal.relatives):
                continue
            lines = [f"- New: {label_of(change.title, change.text)}"]
            for other in proposal.relatives:
                lines.append(f"  - {_relative(other)}")
                if other.state == "entry" and self.boxes:
                    lines.append(f"    {replacement_box(change.id, other.id, other.id == change.replaces)}")
            yield heading, "\n".join(lines)

    def _conflicts(self) -> Iterator[list[Proposal]]:
        """Yield each pair of proposals that contradict each other, once."""
        seen = set()
        for id, proposal in self.changes.items():
            for opposite in proposal.contradictions:
                pair = tuple(sorted((id, opposite)))
                if opposite in self.changes and pair not in seen:
                    seen.add(pair)
                    yield [self.changes[side] for side in pair]

    def _entries(self) -> Iterator[tuple[str, str]]:
        """Yield a heading and a checkbox for each change: what leaves the canon, then the rest by file and section."""
        files: dict[str, dict[str, list[Proposal]]] = {}
        for proposal in self.changes.values():
            if proposal.op == "retire":
                yield f"## Leaving the canon\n\n{LEAVING if self.boxes else BRANCH_LEAVING}", self._entry(proposal)
                continue
            place, heading = _destination(proposal.change)
            files.setdefault(place, {}).setdefault(heading, []).append(proposal)
        for sections in files.values():
            for heading, proposals in sections.items():
                for proposal in proposals:
                    yield heading, self._entry(proposal)

    def _entry(self, proposal: Proposal) -> str:
        change = proposal.change
        about = (_line(why_proposed(change), 500) + self._note_link(proposal)).strip()
        place = f"now in {_code(change.file)}" if change.op == "retire" else ""
        below = " · ".join(filter(None, [about, place, *_below_first_line(change.text)]))
        label = label_of(change.title, change.text)
        box = box_line(change.op, change.id, label) if self.boxes else f"- {VERBS.get(change.op, '')}{label}"
        return f"{box}\n  {below}" if below else box

    def _note_link(self, proposal: Proposal) -> str:
        """Return the link to a proposal's note, in brackets, or an empty string if it has none."""
        if proposal.untracked:
            return " (from an **untracked** note)"
        memory = self.notes.get(proposal.id)
        if memory and memory.candidate.raw_path and proposal.op in FROM_NOTES:
            return f" ({self._link(memory)})"
        return ""

    def _link(self, memory: Classification) -> str:
        path = memory.candidate.raw_path
        if not memory.origin.lines:
            return _code(path)
        first, last = memory.origin.lines
        label, anchor = f"{first}", f"L{first}"
        if last > first:
            label, anchor = f"{first}-{last}", f"L{first}-L{last}"
        place = _code(f"{path}:{label}")
        return f"[{place}]({self.link_base}/{quote(path)}?plain=1#{anchor})" if self.link_base else place


def _relative(other: Relative) -> str:
    return f"{other.label}: {_line(other.text, 400) or _code(other.id)}"


def _fitted(rows: list[tuple[str, str]], room: int, unit: tuple[str, str]) -> str:
    """Join rows under their headings, and say how many did not fit in `room`."""
    parts = []
    last_heading = ""
    for count, (heading, row) in enumerate(rows):
        part = f"{row}\n" if heading == last_heading else f"\n{heading}\n\n{row}\n"
        room -= _size(part)
        if room < ROOM_FOR_NOTICE:
            left_out = counted(len(rows) - count, *unit)
            parts.append(f"\n**{left_out} left out** for lack of room: see the diff.\n")
            break
        parts.append(part)
        last_heading = heading
    return "".join(parts)


def _size(text: str) -> int:
    """Return a text's length as GitHub counts it, in UTF-16 units."""
    return len(text.encode("utf-16-le")) // 2


def why_proposed(change: Change) -> str:
    """Return the reason for a change. It avoids "Why:", which in an entry is the memory's own reason."""
    opening = "Kept as" if change.op in FROM_NOTES and not change.reason.endswith(".") else "Reason:"
    return f"{opening} {change.reason}" if change.reason else ""


def _why_replaced(proposal: Proposal) -> str:
    """Return a replacement's reason without its kind, and without the old title where the old entry is shown."""
    reason = proposal.change.reason
    reason = reason.partition("; ")[2] or reason
    return re.sub(r', so it replaces "[^"]*"(?=;|$)', "", reason) if proposal.relatives else reason.rstrip(".")


def _destination(change: Change) -> tuple[str, str]:
    """Return the file or folder that a change goes to, and its heading in the body."""
    if entry_from_text(change.text).is_page:
        folder = change.file.rpartition("/")[0] + "/"
        return folder, f"## Pages in {_code(folder)}"
    return change.file, f"## {_line(change.section)} in {_code(change.file)}"


def _below_first_line(text: str) -> Iterator[str]:
    """Describe what an entry's checkbox does not show: its scope, and how many more lines it has."""
    entry = entry_from_text(text)
    count = sum(1 for line in entry.visible.split("\n")[1:] if line.strip())
    if entry.scope:
        globs = ", ".join(f"`{glob}`" for glob in entry.scope)
        yield _line(f"applies to {globs}")
        count -= 1
    if count:
        yield f"{counted(count, 'more line')} in the diff"


def label_of(title: str, text: str) -> str:
    """Return the words that stand beside an entry's checkbox."""
    entry = entry_from_text(text)
    rest = "" if entry.is_page else entry.visible.partition("\n")[0].partition("** — ")[2]
    return title_line(title, rest.removesuffix(f" ({entry.date})"))


def title_line(title: str, rest: str = "") -> str:
    """Return a bold title and its description on one line, escaped for the body."""
    return f"**{_line(title)}**" + (f" — {_line(rest)}" if rest else "")


def _code(text: str) -> str:
    return _line(f"`{text.replace('`', '')}`", 600)


def _line(text: str, width: int = 300) -> str:
    """Return text as one short, inert line. The canon's own escapes are undone first, or they would show."""
    text = unbolded(for_terminal(text)).replace("&lt;", "<").replace("--&gt;", "-->")
    return for_github(text if len(text) <= width else text[:width].rpartition(" ")[0] + " …")
