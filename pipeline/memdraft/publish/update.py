"""Plan the next state of the pull request. Nothing here changes anything."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from memdraft.canon.ledger import LEDGER
from memdraft.canon.store import Canon
from memdraft.errors import MemdraftError
from memdraft.model import Draft
from memdraft.project import Project
from memdraft.promote.outcomes import Case
from memdraft.publish.additions import add_draft, add_memories, free_slots
from memdraft.publish.answers import still_pending
from memdraft.publish.finished import held_back
from memdraft.publish.handiwork import Handiwork
from memdraft.publish.notes import LocalNotes, WithUntracked, withdraw_stale
from memdraft.publish.pending import replay
from memdraft.publish.proposal import FROM_NOTES, SHOW, shown
from memdraft.publish.scene import Scene
from memdraft.publish.snapshot import Snapshot
from memdraft.reading import Reading, read_notes


class Wish(NamedTuple):
    """What a command asks of the pull request."""

    promote: bool = False
    everything: bool = False
    untracked: bool = False
    external: Reading | None = None
    build: Callable[[Project, Canon], Draft] | None = None
    dry_run: bool = False


class Update:
    def __init__(self, scene: Scene, wish: Wish) -> None:
        self.scene, self.wish = scene, wish
        self.branch = branch = scene.branch()
        self.handiwork = Handiwork(branch) if branch and branch.personal else None
        self.pending = still_pending(scene, branch)
        self.local = LocalNotes(scene)
        self.reading = self._read()
        if branch:
            withdraw_stale(self.pending, branch, scene.config, self.reading)
        if wish.build:
            self._add_draft(wish.build)
        if wish.external:
            self.reading = wish.external
        self.cases = self._add_memories()
        self._mark_pending()
        self.tree = self.built()

    def built(self) -> Snapshot:
        """The base, with what is pending and with people's own work."""
        scene = self.scene
        tree = replay(scene.base, scene.config, self.pending.proposals.values())
        if self.handiwork:
            tree = self.handiwork.laid_over(tree, scene.config)
        return self.pending.with_ledger(tree, scene.canon.ledger)

    @property
    def is_empty(self) -> bool:
        return not self.pending.proposals and self.tree.since(self.scene.base).keys() <= {self.tree.real(LEDGER)}

    @property
    def needs_push(self) -> bool:
        """A base that has only moved on is no reason, unless it changed a file that the branch changes."""
        scene, branch = self.scene, self.branch
        if not branch or (self.is_empty and not scene.open):
            return not self.is_empty
        before = branch.tip.since(branch.start)
        same_list = branch.stored and branch.stored.trailers() == self.pending.manifest.trailers()
        crossed = before.keys() & scene.base.since(branch.start).keys()
        return not same_list or bool(crossed) or before != self.tree.since(scene.base)

    def _read(self) -> Reading:
        scene = self.scene
        tree = WithUntracked(scene.base, scene.local.tree, self.local.untracked if self.wish.untracked else set())
        return read_notes(scene.project._replace(tree=tree), store=not self.wish.dry_run)

    def _canon(self) -> Canon:
        return Canon(self.built(), self.scene.config)

    def _add_draft(self, build: Callable[[Project, Canon], Draft]) -> None:
        scene, canon = self.scene, self._canon()
        draft = build(scene.project._replace(tree=canon.tree), canon)
        if scene.open and scene.locked and (draft.changes or draft.answers):
            cure = "Run this again once it is merged or closed."
            raise MemdraftError(f"{scene.open.url} is {scene.locked}, so nothing more is added to it. {cure}")
        add_draft(scene, self.pending, canon, draft)

    def _add_memories(self) -> list[Case]:
        """What a person has reopened goes first, whatever the budget."""
        scene, items, canon = self.scene, self.reading.items, self._canon()
        if scene.locked:
            return self._plan(canon, 0, ())
        if self.wish.everything:
            return self._plan(canon, None, ())
        slots = free_slots(self.pending, scene.config.limit if self.wish.promote else 0)
        ids = {item.candidate.id for item in items}
        if reopened := ids & {a.id for a in canon.ledger.answers() if a.state == "reopened" and not a.op}:
            self._plan(canon, None, ids - reopened)
            canon = self._canon()
        return self._plan(canon, slots, held_back(scene, items) if slots else ())

    def _plan(self, canon: Canon, limit: int | None, held: Collection[str]) -> list[Case]:
        return add_memories(self.scene, self.pending, canon, self.reading.items, limit, set(held)).cases

    def _mark_pending(self) -> None:
        """Planning saw pending entries as part of the canon. To a reader they are proposed."""
        proposals, claimed = self.pending.proposals, set[str]()
        for case in sorted(self.cases, key=lambda case: not self._is_source(case)):
            proposal = proposals.get(case.duplicate_of or case.id)
            if not proposal or proposal.op not in FROM_NOTES or case.outcome not in ("known", "redirected", "proposed"):
                continue
            if case.id != proposal.id or case.id in claimed:
                case.close("duplicate", duplicate_of=proposal.id)
            elif proposal.op == SHOW:
                case.close("redirected")
                proposals[case.id] = proposal._replace(change=shown(case, proposal.date).change)
            else:
                case.close("proposed")
            claimed.add(case.id)

    def _is_source(self, case: Case) -> bool:
        return (self.pending.rows.get((case.id, "")) or {}).get("path") == case.item.candidate.raw_path
