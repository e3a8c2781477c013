"""What a commit says of itself. Its trailers list the pending changes; their text is in its tree alone.

A message outlives a rebase, and leaves no file behind when the branch is merged.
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
    proposals: Sequence[Proposal] = ()
    spent: int = 0
    """Slots freed by a reviewer's no, which are not filled again."""
    after: int = 0
    """The last finished pull request whose answers have been taken in."""

    def text(self) -> str:
        state = {"version": VERSION, **present(spent=self.spent, after=self.after)}
        rows = [("State", state), *(("Change", _row(proposal)) for proposal in self.proposals)]
        return "".join(f"Memdraft-{name}: {_inert(row)}\n" for name, row in rows)


def commit_message(title: str, trailers: Trailers, tree: str) -> str:
    return f"{title}\n\n{trailers.text()}Memdraft-Tree: {tree}\n"


def is_untouched(message: str, tree: str) -> bool:
    """Whether memdraft made this commit, and nobody has amended it."""
    return f"\nMemdraft-Tree: {tree}\n" in message + "\n"


def read_trailers(message: str) -> Trailers | None:
    """The last in the message, as commits may have been squashed. Its changes have no text yet."""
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
    words = present(title=change.title, text=change.text) if change.op == SHOW and proposal.untracked else {}
    own = {key: getattr(proposal, key) for key in ("date", "seal", "untracked", "rivals", "missing")}
    return present(op=change.op, id=change.id, file=change.file, replaces=change.replaces, **own) | (
        present(reason=change.reason) | words
    )


def _proposal(row: Json) -> Proposal:
    if row["op"] not in (*OPERATIONS, SHOW):
        raise ValueError(row["op"])
    change = Change(*(str(row.get(key, "")) for key in Change._fields))
    rivals, missing = (tuple(map(str, row.get(key, ()))) for key in ("rivals", "missing"))
    return Proposal(change, str(row["date"]), str(row.get("seal", "")), bool(row.get("untracked")), rivals, missing)


def _inert(row: Json) -> str:
    """JSON that mentions nobody, closes no issue and holds no `[skip ci]`."""
    return re.sub(r'(?i)[@#<]|(?<=:)/|(?<=gh)-|\[(?!")', lambda match: f"\\u{ord(match[0]):04x}", json.dumps(row))
