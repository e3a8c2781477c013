"""Read a rolling branch: what memdraft put on it, and what people have done to that since."""

from collections.abc import Iterator
from typing import NamedTuple

from memdraft.canon.entry import Entry
from memdraft.canon.ledger import Key
from memdraft.canon.store import Canon
from memdraft.config import Config, load_config
from memdraft.errors import FileError
from memdraft.files.writing import is_safe_path
from memdraft.git import Git
from memdraft.kinds import KINDS
from memdraft.model import Change
from memdraft.pull_request.commit_trailers import Trailers, is_untouched, read_trailers, recorded_base
from memdraft.pull_request.commit_tree import CommitTree
from memdraft.pull_request.pending import Pending, Rows
from memdraft.pull_request.proposal import FROM_NOTES, SHOW, Proposal, propose, seal_of


class Commit(NamedTuple):
    """A commit's hash, the hash of its tree, and its message."""

    hash: str
    tree: str
    message: str


class Branch:
    """A rolling branch at one commit.

    `start` and `tip` are the files where it left the base and where it ends. `start_canon` and
    `tip_canon` are the canon at each. `other_start` is where it left another base that it may have been made for.
    """

    def __init__(self, base: CommitTree, start: str, tip: str, other_start: str = "") -> None:
        git = base.git
        commits = _commits_between(git, start, tip)
        made_on = _recorded_base(commits) or other_start
        is_past_start = any(commit.hash == made_on for commit in commits)
        self.is_on_other_base = is_past_start and not git.is_ancestor(made_on, base.commit)
        """Whether it sits on commits that the base lacks, as after a change of `pr.base` or a rewritten history."""
        if self.is_on_other_base:
            start, commits = made_on, _commits_between(git, made_on, tip)

        self.start = base if start == base.commit else CommitTree(git, start)
        self.tip = CommitTree(git, tip)
        self.config: Config = load_config(self.start)
        self.start_canon = Canon(self.start, self.config)
        self.tip_canon = Canon(self.tip, self.config)

        self.has_reviewer_commits = not all(is_untouched(commit.message, commit.tree) for commit in commits)
        own_commit, stored = _last_with_trailers(commits)
        self.stored_trailers: Trailers | None = stored
        """The list of changes in memdraft's last commit; None if no commit has one."""
        hashes = [commit.hash for commit in commits]
        self.latest_commits = hashes[: hashes.index(own_commit) + 1] if own_commit else hashes
        """memdraft's last commit and those after it, newest first."""
        self.proposed_canon = self.tip_canon
        """The canon as memdraft last left it."""
        if own_commit not in ("", tip):
            self.proposed_canon = Canon(CommitTree(git, own_commit), self.config)

        try:
            self.rows = self._changed_rows()
            trailers = stored or Trailers(list(self._proposals_from_ledger()))
            self.trailers = trailers._replace(proposals=list(map(self._with_text, trailers.proposals)))
        except FileError as error:
            raise FileError(error.path, f"on the rolling branch, {error.message}", error.line) from None

    def pending(self, number: int) -> Pending:
        """Return what is still under review. What a person took out counts as rejected in request `number`."""
        pending = Pending(self.trailers, self.rows)
        for proposal in self.trailers.proposals:
            key = proposal.id, ""
            if self.has_reviewer_commits and self._undone(proposal):
                if proposal.op in FROM_NOTES and not pending.rows.get(key):
                    pending.rows[key] = self.proposed_canon.ledger.rows.get(key)
                pending.reject(proposal, number)
            elif proposal.op != SHOW and not proposal.change.text:
                pending.drop(proposal)
        return pending

    def decided_on_base(self, base: Canon, key: Key) -> bool:
        """Return whether this row of the base's ledger has changed since the branch left the base."""
        return base.ledger.rows.get(key) != self.start_canon.ledger.rows.get(key)

    def as_last_written(self, proposal: Proposal) -> Proposal:
        """Return a proposal without the edits that people have made since memdraft's last commit."""
        entry = _find(self.proposed_canon, proposal) if proposal.op != "retire" else None
        return _with_entry(proposal, entry) if entry else proposal

    def _changed_rows(self) -> Rows:
        """Return the ledger rows that the branch adds, changes or removes."""
        old, new = self.start_canon.ledger.rows, self.tip_canon.ledger.rows
        return {key: new.get(key) for key in sorted({*old, *new}) if old.get(key) != new.get(key)}

    def _proposals_from_ledger(self) -> Iterator[Proposal]:
        """Work out the new entries from the ledger, for a branch whose commit message a person rewrote."""
        for (id, _), row in self.rows.items():
            entry = self.tip_canon.by_id.get(id)
            if not (row and row["state"] == "proposed" and entry) or id in self.start_canon.by_id:
                continue
            kind = KINDS.get(entry.value("kind"))
            reason = kind.meaning if kind else ""
            replaces = entry.value("replaces")
            op = "replace" if replaces else "add"
            change = Change(op, id, entry.file, entry.section, "", entry.text, reason, replaces)
            yield propose(change, entry.value("added"))._replace(seal="")

    def _with_text(self, proposal: Proposal) -> Proposal:
        """Fill in a proposal's text from the branch, with any edit that a person made."""
        if proposal.op == SHOW:
            return proposal
        if proposal.op == "retire":
            canon = self.start_canon
        elif self._undone(proposal):
            canon = self.proposed_canon
        else:
            canon = self.tip_canon
        entry = _find(canon, proposal)
        if not entry:
            return proposal
        proposal = _with_entry(proposal, entry)
        return proposal._replace(edited=self.has_reviewer_commits and seal_of(proposal.change) != proposal.seal)

    def _undone(self, proposal: Proposal) -> bool:
        """Return whether the branch's tip no longer holds this change."""
        row = self.rows.get((proposal.id, ""))
        if proposal.op == SHOW or (proposal.op in FROM_NOTES and row and row["state"] == "rejected"):
            return not row or row["state"] == "rejected"
        entry = _find(self.tip_canon, proposal)
        old = self.start_canon.by_id.get(proposal.id)
        if proposal.op == "retire":
            return entry is not None
        if entry and old and proposal.op in ("replace", "move", "merge", "mark"):
            return (entry.file, entry.section, entry.text) == (old.file, old.section, old.text)
        return entry is None


def _commits_between(git: Git, start: str, tip: str) -> list[Commit]:
    """List the commits that `tip` has and `start` lacks, newest first."""
    options = ("-z", "--topo-order", "--no-show-signature", "--format=%H %T %B")
    log = git.output("log", *options, tip, f"^{start}", "--")
    return [Commit(*row.split(" ", 2)) for row in log.split("\0") if row]


def _recorded_base(commits: list[Commit]) -> str:
    """Return the base commit that memdraft's last commit was planned on, or an empty string if it does not say."""
    return next((recorded_base(commit.message) for commit in commits if read_trailers(commit.message)), "")


def _last_with_trailers(commits: list[Commit]) -> tuple[str, Trailers | None]:
    for commit in commits:
        if trailers := read_trailers(commit.message):
            return commit.hash, trailers
    return "", None


def _with_entry(proposal: Proposal, entry: Entry) -> Proposal:
    change = proposal.change._replace(file=entry.file, section=entry.section, title=entry.title, text=entry.text)
    return proposal._replace(change=change)


def _find(canon: Canon, proposal: Proposal) -> Entry | None:
    """Find a proposal's entry, even in a file that a new configuration has put outside the canon."""
    file = proposal.change.file
    if proposal.id in canon.by_id or file in canon.documents or not is_safe_path(file):
        return canon.by_id.get(proposal.id)
    document = canon.read(file)
    entries = document.entries if document else ()
    return next((entry for entry in entries if entry.id == proposal.id), None)
