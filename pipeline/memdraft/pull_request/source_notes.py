"""Choose the notes that a pull request is made from, and withdraw proposals whose notes have changed."""

from collections import defaultdict

from memdraft.canon.entry import entry_from_text
from memdraft.config import Config
from memdraft.ingest.find_notes import find_notes
from memdraft.model import Classification, Json
from memdraft.planning.items import expires_hash, text_hash
from memdraft.pull_request.branch import Branch
from memdraft.pull_request.pending import Pending
from memdraft.pull_request.proposal import FROM_NOTES, SHOW, Proposal
from memdraft.pull_request.remote_state import RemoteState
from memdraft.reading import NotesRead
from memdraft.tree import MAX_STORED, Tree, is_under


class LocalNotes:
    """The notes on this machine that the base does not have."""

    def __init__(self, state: RemoteState) -> None:
        local = state.local.tree
        paths = {note.path for note in find_notes(local, state.config)}
        paths = {path for path in paths if not state.base.files(path) and local.files(path)}
        tracked = set(state.git.output("ls-files", "-z").split("\0")) if paths else set()
        self.untracked = paths - tracked
        self.unpushed = paths & tracked
        """Committed here but not pushed, or since deleted on the base. They are never read."""


class WithUntracked:
    """A `Tree` of the base commit's files, with some more from the working tree."""

    def __init__(self, base: Tree, local: Tree, paths: set[str]) -> None:
        self.base, self.local, self.paths = base, local, paths

    def read(self, path: str, limit: int = MAX_STORED) -> bytes | None:
        """Return a file's bytes, or None if there is no such file."""
        return (self.local if path in self.paths else self.base).read(path, limit)

    def files(self, path: str) -> list[str]:
        """List the files at or below a path, sorted."""
        return sorted({*self.base.files(path), *(name for name in self.paths if is_under(name, path))})


def withdraw_stale(pending: Pending, branch: Branch, config: Config, reading: NotesRead) -> None:
    """Withdraw each proposal whose tracked note is gone or changed, unless a person has edited it.

    If the configuration now sends entries elsewhere, all are withdrawn, to be planned again.
    """
    destinations_changed = _destination_settings(branch.config) != _destination_settings(config)
    items: dict[str, list[Classification]] = defaultdict(list)
    for item in reading.memories:
        if item.candidate.id in pending.proposals:
            items[item.candidate.id].append(item)
    for proposal in list(pending.proposals.values()):
        row = pending.rows.get((proposal.id, ""))
        if not row or proposal.op not in FROM_NOTES or proposal.untracked or proposal.edited:
            continue
        if any(is_under(row.get("path", ""), problem.path) for problem in reading.problems):
            continue  # A note that cannot be read is not gone.
        supported = any(_supports(item, proposal, row) for item in items[proposal.id])
        if destinations_changed or not supported:
            pending.withdraw(proposal)


def _destination_settings(config: Config) -> object:
    """Return the settings that decide which file an entry goes to."""
    return config.canon_root, config.canon_file, config.layout, config.project, config.destinations


def _supports(item: Classification, proposal: Proposal, row: Json) -> bool:
    """Return whether a memory still says what was proposed, with the same kind, scope and end."""
    candidate, entry = item.candidate, entry_from_text(proposal.change.text)
    kind = "governance" if proposal.op == SHOW else entry.value("kind")
    same = (candidate.raw_path, text_hash(item)) == (row.get("path"), row.get("digest"))
    private = item.origin.unsafe or candidate.suggested_type == "user"
    new_kind = item.kind != kind and (item.origin.declared_value("kind") or item.origin.declared_value("route"))
    new_scope = entry.scope and not (item.origin.scope and set(item.origin.scope) <= set(entry.scope))
    new_end = row.get("gist") and expires_hash(item) != row.get("expires", "")
    return same and not (private or new_kind or new_scope or new_end)
