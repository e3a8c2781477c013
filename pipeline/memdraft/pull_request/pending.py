"""Hold the changes that are under review, as data that can be replayed on any base commit."""

from collections.abc import Iterable
from itertools import groupby

from memdraft.canon.edit import Edits, edited_files
from memdraft.canon.layout import is_page
from memdraft.canon.ledger import LEDGER, Key, Ledger
from memdraft.canon.splice import Splice
from memdraft.canon.store import Canon
from memdraft.config import Config
from memdraft.model import Draft, Json, LedgerRow, present
from memdraft.pull_request.commit_trailers import Trailers
from memdraft.pull_request.commit_tree import CommitTree
from memdraft.pull_request.proposal import SHOW, Proposal, ledger_key

Rows = dict[Key, Json | None]
ARCHIVING = ("replace", "retire", "move", "merge")


class Pending:
    """The proposals and ledger rows that the pull request holds, and those that this run took out."""

    def __init__(self, trailers: Trailers, rows: Rows) -> None:
        self.proposals = {proposal.id: proposal for proposal in trailers.proposals}
        self.spent, self.after = trailers.spent, trailers.after
        self.rows = dict(rows)
        """The ledger lines that differ from the base's; None for one that a person took out."""
        self.rejected: list[Proposal] = []
        self.withdrawn: list[Proposal] = []

    @property
    def trailers(self) -> Trailers:
        """Return what the next commit's message must record."""
        return Trailers(list(self.proposals.values()), self.spent, self.after)

    def add(self, proposals: Iterable[Proposal], rows: Iterable[LedgerRow], ledger: Ledger) -> None:
        """Add proposals and their ledger rows. A row keeps any other fields that it had."""
        self.proposals |= {proposal.id: proposal for proposal in proposals}
        for row in rows:
            key = row.id, row.op
            old = self.rows.get(key) or ledger.rows.get(key, {})
            self.rows[key] = old | row.to_json()

    def drop(self, proposal: Proposal) -> None:
        """Remove a proposal, its ledger rows, and every mention of it as a contradiction."""
        del self.proposals[proposal.id]
        keys = [(proposal.id, proposal.op)]
        if proposal.op == "restore":
            keys.append((proposal.id, "retire"))
        if proposal.op not in ("move", "mark"):
            keys += [(proposal.id, ""), (proposal.change.replaces, "")]
        for key in keys:
            self.rows.pop(key, None)
        for other in list(self.proposals.values()):
            if proposal.id in other.contradictions:
                self.proposals[other.id] = other.without_contradiction(proposal)
            elif proposal.op == "add" and proposal.id in other.change.related:
                related = tuple(id for id in other.change.related if id != proposal.id)
                self.proposals[other.id] = other._replace(change=other.change._replace(related=related))

    def withdraw(self, proposal: Proposal) -> None:
        """Take out a proposal that its note no longer supports. This is not a rejection."""
        self.drop(proposal)
        self.withdrawn.append(proposal)

    def reject(self, proposal: Proposal, number: int, *, closed: bool = False) -> None:
        """Take out a proposal, and record that it was rejected in request `number`, alone or by closing that.

        A rejected rewording leaves its entry in the canon. Its row therefore stays `proposed`, with
        the hash of the new words, which keeps them from being offered again.
        """
        _, op = ledger_key(proposal.id, proposal.op)
        state = "proposed" if proposal.id == proposal.change.replaces else "rejected"
        row = self.rows.get((proposal.id, op)) or {}
        self.drop(proposal)
        bulk = "closed" if closed else ""
        self.rows[proposal.id, op] = row | present(id=proposal.id, state=state, op=op, pr=number, bulk=bulk)
        if proposal.op in ("add", "replace"):
            self.spent += 1
        self.rejected.append(proposal)

    def rejected_in(self, number: int) -> list[str]:
        """Return the ids of the memories that were rejected in request `number`."""
        rejected = (row for row in self.rows.values() if row and row["state"] == "rejected" and not row.get("op"))
        return [row["id"] for row in rejected if row.get("pr") == number]

    def with_ledger(self, tree: CommitTree, ledger: Ledger) -> CommitTree:
        """Return `tree` with a ledger that holds the base's rows and the pending ones."""
        updated = self.laid_over(ledger)
        if updated.rows == ledger.rows:
            return tree
        return tree.edited({LEDGER: updated.to_bytes(tree.read(LEDGER))})

    def laid_over(self, ledger: Ledger) -> Ledger:
        """Return the base's ledger with the pending rows."""
        return Ledger({key: row for key, row in {**ledger.rows, **self.rows}.items() if row})


def replay(tree: CommitTree, config: Config, proposals: Iterable[Proposal]) -> CommitTree:
    """Return `tree` with the proposals applied.

    Each is applied under the date on which it was proposed, so a later run gives the same bytes.
    """
    changes = sorted((proposal for proposal in proposals if proposal.op != SHOW), key=_day)
    for day, group in groupby(changes, _day):
        draft = Draft(day, tuple(proposal.change for proposal in group))
        tree = tree.edited(edited_files(Canon(tree, config), draft))
    return without_orphans(tree, config) if changes else tree


def _day(proposal: Proposal) -> str:
    """Return the date to apply a proposal under.

    Only an archive records the date. All other changes are applied together, so that they are sorted together.
    """
    return proposal.date if proposal.op in ARCHIVING else ""


def without_orphans(tree: CommitTree, config: Config) -> CommitTree:
    """Return `tree` without the hidden comments of entries that a person deleted."""
    edits: Edits = {}
    for path, document in Canon(tree, config).documents.items():
        splice = Splice(document)
        for line, keys in document.orphans:
            if "id" in keys and "decay" in keys:
                splice.remove_comment(line)
        if splice.removed:
            edits[path] = None if is_page(config, path) else splice.result()
    return tree.edited(edits)
