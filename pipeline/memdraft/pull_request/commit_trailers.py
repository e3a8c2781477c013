"""Write and read the commit trailers that list the changes under review.

The entries' text is only in the commit's files. A message outlives a rebase, and leaves no file
behind when the branch is merged.
"""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.edit import OPERATIONS
from memdraft.errors import MemdraftError
from memdraft.model import Change, Json, present
from memdraft.pull_request.proposal import SHOW, Proposal

VERSION = 1


class Trailers(NamedTuple):
    """What a commit on the rolling branch records in its message."""

    proposals: Sequence[Proposal] = ()
    spent: int = 0
    """How many entries reviewers rejected in this request. They still count against `promote.limit`."""
    after: int = 0
    """The number of the last closed or merged pull request whose rejections are included."""

    def text(self) -> str:
        """Return the trailer lines: the state, and then one line for each change."""
        state = {"version": VERSION, **present(spent=self.spent, after=self.after)}
        rows = [("State", state), *(("Change", _row(proposal)) for proposal in self.proposals)]
        return "".join(f"Memdraft-{name}: {_inert(row)}\n" for name, row in rows)


def commit_message(title: str, trailers: Trailers, tree: str, base: str) -> str:
    """Return a commit message that lists the changes, and names the base commit and the commit's own tree."""
    return f"{title}\n\n{trailers.text()}Memdraft-Base: {base}\nMemdraft-Tree: {tree}\n"


def recorded_base(message: str) -> str:
    """Return the base commit that a commit was planned on, or an empty string if its message does not say."""
    found: list[str] = re.findall(r"(?m)^Memdraft-Base: ([0-9a-f]{40,64})$", message)
    return found[-1] if found else ""


def is_untouched(message: str, tree: str) -> bool:
    """Return whether memdraft made this commit and nobody has amended it."""
    return f"\nMemdraft-Tree: {tree}\n" in message + "\n"


def read_trailers(message: str) -> Trailers | None:
    """Read the trailers in a commit message, or return None if they are missing or damaged.

    A squashed commit may hold several sets, and the last counts. The changes come without their text.
    """
    _, found, text = message.rpartition("\nMemdraft-State: ")
    if not found:
        return None
    try:
        state = json.loads(text.partition("\n")[0])
        if state["version"] != VERSION:
            raise MemdraftError("the rolling branch was made by a newer memdraft. Upgrade this one.")
        proposals = [_proposal(json.loads(row)) for row in re.findall(r"(?m)^Memdraft-Change: (.*)", text)]
        return Trailers(proposals, int(state.get("spent", 0)), int(state.get("after", 0)))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def _row(proposal: Proposal) -> Json:
    change = proposal.change
    row = present(op=change.op, id=change.id, file=change.file, replaces=change.replaces)
    row |= present(date=proposal.date, seal=proposal.seal, untracked=proposal.untracked)
    row |= present(
        rivals=proposal.contradictions, missing=proposal.missing, reason=change.reason, related=change.related
    )
    if change.op == SHOW and proposal.untracked:  # No file on the branch or the base holds its words.
        row |= present(title=change.title, text=change.text)
    return row


def _proposal(row: Json) -> Proposal:
    if row["op"] not in (*OPERATIONS, SHOW):
        raise ValueError(row["op"])
    texts = {key: str(row.get(key, "")) for key in Change._fields if key != "related"}
    rivals, missing, related = (tuple(map(str, row.get(key, ()))) for key in ("rivals", "missing", "related"))
    change = Change(**texts, related=related)
    return Proposal(change, str(row["date"]), str(row.get("seal", "")), bool(row.get("untracked")), rivals, missing)


def _inert(row: Json) -> str:
    """Return JSON that is escaped so that it mentions nobody, closes no issue and holds no `[skip ci]`."""
    active = r'(?i)[@#<]|(?<=:)/|(?<=gh)-|\[(?!")'
    return re.sub(active, lambda match: f"\\u{ord(match[0]):04x}", json.dumps(row))
