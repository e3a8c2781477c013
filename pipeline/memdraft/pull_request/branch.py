"""Read a rolling branch: what memdraft put on it, and what people have done to that since."""

from collections.abc import Iterator

from memdraft.canon.entry import Entry
from memdraft.canon.ledger import Key
from memdraft.canon.store import Canon
from memdraft.config import Config, load_config
from memdraft.errors import FileError
from memdraft.files.writing import is_safe_path
from memdraft.kinds import KINDS
from memdraft.model import Change
from memdraft.pull_request.commit_trailers import Trailers, is_untouched, read_trailers
from memdraft.pull_request.commit_tree import CommitTree
from memdraft.pull_request.pending import Pending, Rows
from memdraft.pull_request.proposal import FROM_NOTES, SHOW, Proposal, propose, seal_of


class Branch:
    def __init__(self, base: CommitTree, start: str, tip: str) -> None:
        """`start` is the commit against which the branch's changes are read."""
        git = base.git
        self.start, self.tip = base if start == base.commit else CommitTree(git, start), CommitTree(git, tip)
        self.config: Config = load_config(self.start)
        self.before, self.now = Canon(self.start, self.config), Canon(self.tip, self.config)
        log = git.output(
            "log", "-z", "--topo-order", "--no-show-signature", "--format=%H %T %B", tip, f"^{start}", "--"
        )
        commits = [row.split(" ", 2) for row in log.split("\0") if row]
        self.personal = not all(is_untouched(message, tree) for _, tree, message in commits)
        """Whether a person has committed."""
        listed = ((commit, trailers) for commit, _, message in commits if (trailers := read_trailers(message)))
        commit, stored = next(listed, (tip, None))
        self.stored: Trailers | None = stored
        self.then = self.now if commit == tip else Canon(CommitTree(git, commit), self.config)
        """The canon as memdraft last left it."""
        try:
            self.rows = self._rows()
            trailers = self.stored or Trailers(list(self._unlisted()))
            self.trailers = trailers._replace(proposals=list(map(self._with_text, trailers.proposals)))
        except FileError as error:
            raise FileError(error.path, f"on the rolling branch, {error.message}", error.line) from None

    def pending(self, number: int) -> Pending:
        """What is still on offer. What a person took off the branch is refused in the name of request `number`."""
        pending = Pending(self.trailers, self.rows)
        for proposal in self.trailers.proposals:
            key = proposal.id, ""
            if self.personal and self._undone(proposal):
                if proposal.op in FROM_NOTES and not pending.rows.get(key):
                    pending.rows[key] = self.then.ledger.rows.get(key)
                pending.refuse(proposal, number)
            elif proposal.op != SHOW and not proposal.change.text:
                pending.drop(proposal)
        return pending

    def answered_since(self, base: Canon, key: Key) -> bool:
        """Whether this line of the base's ledger has changed since the branch left it."""
        return base.ledger.rows.get(key) != self.before.ledger.rows.get(key)

    def _rows(self) -> Rows:
        old, new = self.before.ledger.rows, self.now.ledger.rows
        return {key: new.get(key) for key in sorted({*old, *new}) if old.get(key) != new.get(key)}

    def _unlisted(self) -> Iterator[Proposal]:
        """A person has rewritten the commit's message, so the ledger must tell which entries are new."""
        for (id, _), row in self.rows.items():
            entry = self.now.by_id.get(id)
            if row and row["state"] == "proposed" and entry and id not in self.before.by_id:
                kind, old = KINDS.get(entry.value("kind")), entry.value("replaces")
                place, reason = (entry.file, entry.section), kind.meaning if kind else ""
                change = Change("replace" if old else "add", id, *place, "", entry.text, reason, old)
                yield propose(change, entry.value("added"))._replace(seal="")

    def _with_text(self, proposal: Proposal) -> Proposal:
        """As it stands now, with a person's edits; if they took it off, as it stood."""
        if proposal.op == SHOW:
            return proposal
        canon = self.before if proposal.op == "retire" else self.then if self._undone(proposal) else self.now
        if not (entry := _find(canon, proposal)):
            return proposal
        change = proposal.change._replace(file=entry.file, section=entry.section, title=entry.title, text=entry.text)
        return proposal._replace(change=change, edited=self.personal and seal_of(change) != proposal.seal)

    def _undone(self, proposal: Proposal) -> bool:
        row = self.rows.get((proposal.id, ""))
        if proposal.op == SHOW or (proposal.op in FROM_NOTES and row and row["state"] == "rejected"):
            return not row or row["state"] == "rejected"
        entry, old = _find(self.now, proposal), self.before.by_id.get(proposal.id)
        if proposal.op == "retire":
            return entry is not None
        if entry and old and proposal.op in ("replace", "move", "mark"):
            return (entry.file, entry.section, entry.text) == (old.file, old.section, old.text)
        return entry is None


def _find(canon: Canon, proposal: Proposal) -> Entry | None:
    """Its own file is looked at too, which a change of configuration may have put outside the canon."""
    file = proposal.change.file
    if proposal.id in canon.by_id or file in canon.documents or not is_safe_path(file):
        return canon.by_id.get(proposal.id)
    document = canon.read(file)
    return next((entry for entry in document.entries if entry.id == proposal.id), None) if document else None
