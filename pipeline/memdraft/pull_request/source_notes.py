"""The notes that a pull request is made from, and the proposals that they no longer bear out."""

from collections import defaultdict

from memdraft.canon.entry import entry_from_text
from memdraft.config import Config
from memdraft.ingest.find_notes import find_notes
from memdraft.model import Classification, Json
from memdraft.planning.items import text_hash
from memdraft.pull_request.branch import Branch
from memdraft.pull_request.pending import Pending
from memdraft.pull_request.proposal import FROM_NOTES, SHOW, Proposal
from memdraft.pull_request.remote_state import RemoteState
from memdraft.reading import NotesRead
from memdraft.tree import MAX_STORED, Tree, is_under


class LocalNotes:
    """The notes on this machine that the base does not have."""

    def __init__(self, remote_state: RemoteState) -> None:
        paths = {note.path for note in find_notes(remote_state.local.tree, remote_state.config)}
        paths = {path for path in paths if not remote_state.base.files(path) and remote_state.local.tree.files(path)}
        indexed = set(remote_state.git.output("ls-files", "-z").split("\0")) if paths else set()
        self.untracked = paths - indexed
        self.unpushed = paths & indexed
        """Committed here but not pushed, or since deleted on the base. They are never read."""


class WithUntracked:
    """The base, and these files from the working tree."""

    def __init__(self, base: Tree, local: Tree, paths: set[str]) -> None:
        self.base, self.local, self.paths = base, local, paths

    def read(self, path: str, limit: int = MAX_STORED) -> bytes | None:
        return (self.local if path in self.paths else self.base).read(path, limit)

    def files(self, path: str) -> list[str]:
        return sorted({*self.base.files(path), *(name for name in self.paths if is_under(name, path))})


def withdraw_stale(pending: Pending, branch: Branch, config: Config, reading: NotesRead) -> None:
    """Withdraw what came from a tracked note that is gone or changed. A person's edit stays, whatever its note does."""
    rehomed = _homes(branch.config) != _homes(config)
    items: dict[str, list[Classification]] = defaultdict(list)
    for item in reading.memories:
        if item.candidate.id in pending.proposals:
            items[item.candidate.id].append(item)
    for proposal in list(pending.proposals.values()):
        row = pending.rows.get((proposal.id, ""))
        if not row or proposal.op not in FROM_NOTES or proposal.untracked or proposal.edited:
            continue
        unreadable = any(is_under(row.get("path", ""), problem.path) for problem in reading.problems)
        if not unreadable and (rehomed or not any(_bears_out(item, proposal, row) for item in items[proposal.id])):
            pending.withdraw(proposal)


def _homes(config: Config) -> object:
    return config.canon_root, config.layout, config.project, config.destinations


def _bears_out(item: Classification, proposal: Proposal, row: Json) -> bool:
    candidate, entry = item.candidate, entry_from_text(proposal.change.text)
    kind = "governance" if proposal.op == SHOW else entry.value("kind")
    same = (candidate.raw_path, text_hash(item)) == (row.get("path"), row.get("digest"))
    private = item.origin.unsafe or candidate.suggested_type == "user"
    reclassed = item.kind != kind and (item.origin.says("kind") or item.origin.says("route"))
    rescoped = entry.scope and not (item.origin.scope and set(item.origin.scope) <= set(entry.scope))
    return same and not (private or reclassed or rescoped)
