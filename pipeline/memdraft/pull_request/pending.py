"""What the pull request holds, as data that can be played on any base."""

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
from memdraft.pull_request.proposal import FROM_NOTES, SHOW, Proposal

Rows = dict[Key, Json | None]
ARCHIVING = ("replace", "retire", "move")


class Pending:
    def __init__(self, trailers: Trailers, rows: Rows) -> None:
        self.proposals = {proposal.id: proposal for proposal in trailers.proposals}
        self.spent, self.after = trailers.spent, trailers.after
        self.rows = dict(rows)
        """The ledger lines that differ from the base's; None for one that a person took out."""
        self.refused: list[Proposal] = []
        self.withdrawn: list[Proposal] = []

    @property
    def trailers(self) -> Trailers:
        return Trailers(list(self.proposals.values()), self.spent, self.after)

    def add(self, proposals: Iterable[Proposal], answers: Iterable[LedgerRow], ledger: Ledger) -> None:
        self.proposals |= {proposal.id: proposal for proposal in proposals}
        for answer in answers:
            key = answer.id, answer.op
            self.rows[key] = (self.rows.get(key) or ledger.rows.get(key, {})) | answer.to_json()

    def drop(self, proposal: Proposal) -> None:
        del self.proposals[proposal.id]
        keys = [(proposal.id, proposal.op), *([(proposal.id, "retire")] if proposal.op == "restore" else [])]
        keys += [] if proposal.op in ("move", "mark") else [(proposal.id, ""), (proposal.change.replaces, "")]
        for key in keys:
            self.rows.pop(key, None)
        for rival in [other for other in self.proposals.values() if proposal.id in other.rivals]:
            self.proposals[rival.id] = rival.without_rival(proposal)

    def withdraw(self, proposal: Proposal) -> None:
        self.drop(proposal)
        self.withdrawn.append(proposal)

    def refuse(self, proposal: Proposal, number: int) -> None:
        """A refused rewording keeps its entry's line `proposed`, under the new words' hash."""
        op = "" if proposal.op in FROM_NOTES else proposal.op
        state = "proposed" if proposal.id == proposal.change.replaces else "rejected"
        row = self.rows.get((proposal.id, op)) or {}
        self.drop(proposal)
        self.rows[proposal.id, op] = row | present(id=proposal.id, state=state, op=op, pr=number)
        self.spent += proposal.op in ("add", "replace")
        self.refused.append(proposal)

    def refused_in(self, number: int) -> list[str]:
        """The ids of the memories that were turned down in this request."""
        rejected = (row for row in self.rows.values() if row and row["state"] == "rejected" and not row.get("op"))
        return [row["id"] for row in rejected if row.get("pr") == number]

    def with_ledger(self, tree: CommitTree, ledger: Ledger) -> CommitTree:
        rows = {key: row for key, row in {**ledger.rows, **self.rows}.items() if row}
        return tree if rows == ledger.rows else tree.edited({LEDGER: Ledger(rows).to_bytes(tree.read(LEDGER))})


def replay(tree: CommitTree, config: Config, proposals: Iterable[Proposal]) -> CommitTree:
    """Each change is played under the date on which it was proposed, so a later day gives the same bytes."""
    changes = sorted((proposal for proposal in proposals if proposal.op != SHOW), key=_day)
    for day, group in groupby(changes, _day):
        draft = Draft(day, tuple(proposal.change for proposal in group))
        tree = tree.edited(edited_files(Canon(tree, config), draft))
    return without_orphans(tree, config) if changes else tree


def _day(proposal: Proposal) -> str:
    """Only an archive records the day. All else is played at once, so that it is sorted together."""
    return proposal.date if proposal.op in ARCHIVING else ""


def without_orphans(tree: CommitTree, config: Config) -> CommitTree:
    """Clear the comments whose entries a person has deleted."""
    edits: Edits = {}
    for path, document in Canon(tree, config).documents.items():
        splice = Splice(document)
        for line in (line for line, keys in document.orphans if "id" in keys and "decay" in keys):
            splice.remove(line, line)
        if splice.removed:
            edits[path] = None if is_page(config, path) else splice.result()
    return tree.edited(edits)
