"""Read what the remote and its forge hold at one moment: the base, the rolling branch and its pull requests."""

import re

from memdraft.canon.history import MAX_COMMITS
from memdraft.canon.store import Canon
from memdraft.errors import ConcurrentUpdate, ConfigError, MemdraftError
from memdraft.forge.hosts import open_forge
from memdraft.forge.protocol import PullRequest
from memdraft.project import Project
from memdraft.pull_request.body_marks import NOTHING, boxes, replacement_boxes
from memdraft.pull_request.branch import Branch
from memdraft.pull_request.commit_tree import CommitTree
from memdraft.pull_request.git_only import last_merged_commit, record_ref
from memdraft.pull_request.remote import Remote, branch_ref

RECENT = 10
"""How many of the closed and merged pull requests are looked at for rejections."""


class RemoteState:
    """A snapshot of the remote. `project`, `config` and `canon` are the base branch's; `local` is the checkout."""

    def __init__(self, local: Project, remote: Remote, *, forge_required: bool = True) -> None:
        self.local, self.remote, self.git = local, remote, remote.git
        self.warnings: list[str] = []

        self._fetch_base(local.config.base or remote.default_branch(local.config.branch))
        if self.project.config.base not in ("", self.base_name):  # That branch's configuration names another.
            self._fetch_base(self.project.config.base)
        self.config = self.project.config
        self.canon = Canon(self.base, self.config)
        self._check_branch_name()

        self.forge = open_forge(self.project, remote.url)
        """None under `pr.forge: git`."""
        self.requests = self._list_requests(forge_required)
        self.open_request = next((request for request in self.requests if request.state == "OPEN"), None)
        self.finished_requests = [request for request in self.requests if request.state != "OPEN"]
        """The closed and the merged, newest first."""

        base_ref, rolling_ref = branch_ref(self.base_name), branch_ref(self.config.branch)
        kept = [self._head_ref(request) for request in self.finished_requests[:RECENT]]
        if not self.forge:
            kept.append(record_ref(self.config.branch))
        self._refs = remote.refs(base_ref, rolling_ref, *filter(None, kept))
        self.recorded_tip = self._refs.get(record_ref(self.config.branch), "")
        """With no forge, where the rolling branch was when a run last saw it."""
        self.tip = self._refs.get(rolling_ref, "")
        """The rolling branch's last commit; empty if there is no such branch."""
        if self._refs.get(base_ref) != self.base.commit:
            raise ConcurrentUpdate
        if self._may_have_revert():
            remote.deepen(self.base.commit, MAX_COMMITS)
            self.canon = Canon(self.base, self.config)

    def _may_have_revert(self) -> bool:
        """Tell whether a merged entry has no ledger row, in a clone too shallow to show why."""
        merged = (request for request in self.finished_requests[:RECENT] if request.state == "MERGED")
        ids = {box.id for request in merged for box in boxes(request.body) if box.id and box.ticked}
        return any((id, "") not in self.canon.ledger.rows for id in ids) and self.git.is_shallow()

    @property
    def open_number(self) -> int:
        """Return the open pull request's number, or 0 if none is open."""
        return self.open_request.number if self.open_request else 0

    @property
    def interrupted(self) -> PullRequest | None:
        """Return the last request if a bot closed it, so that its review goes on in the next."""
        last = self._latest_request()
        return last if last and last.state == "CLOSED" and last.closed_by_bot else None

    @property
    def locked(self) -> str:
        """Return why nothing may be added to the open pull request, or an empty string if it may."""
        request = self.open_request
        if request and request.approved:
            return "approved"
        if request and self.config.draft_pr and not request.draft:
            return "marked ready"
        return ""

    @property
    def needs_retarget(self) -> bool:
        """Return whether the open pull request points at another branch than the base."""
        return bool(self.open_request and self.open_request.base not in ("", self.base_name))

    def rolling_branch(self) -> Branch | None:
        """Read the rolling branch. Return None if there is none, or only what a finished request left.

        A request that a bot closed is not finished: its branch goes on, even if the bot deleted it.
        """
        last = self._latest_request()
        if not self.tip:
            return self.branch_of(last) if last and last.closed_by_bot else None
        if not self.forge:
            return self._unless_foreign(self._unmerged_part(self.tip))
        is_over = last and last.state != "OPEN" and not last.closed_by_bot
        finished_at = self._last_commit(last) if last and is_over else ""
        if self.tip == finished_at:
            return None
        start = self.remote.fork_point(self.base.commit, self.tip)
        if finished_at and self.git.is_ancestor(finished_at, self.tip) and not self.git.is_ancestor(finished_at, start):
            start = finished_at  # Someone pushed after the request was over, and only those commits count.
        return self._unless_foreign(Branch(self.base, start, self.tip, self._other_start(last, self.tip)))

    def _unless_foreign(self, branch: Branch | None) -> Branch | None:
        """Return the rolling branch, or raise an error if it is people's work that only has that name."""
        if not branch or not branch.latest_commits or branch.stored_trailers or branch.rows or self.recorded_tip:
            return branch
        if any("memdraft" in request.body for request in self.requests):
            return branch
        raise ConfigError(
            f"the branch '{self.config.branch}' holds commits that memdraft did not make, and none that it did. "
            "Set pr.branch to an unused name, or delete that branch."
        )

    def deleted_branch(self) -> Branch | None:
        """Read the rolling branch as it was last seen, if there is no forge and it was deleted unmerged."""
        if self.tip or not self.recorded_tip:
            return None
        return self._unmerged_part(self.recorded_tip)

    def branch_of(self, request: PullRequest) -> Branch | None:
        """Read the branch as it was when a request was closed. Return None if the remote has lost it."""
        head = self._last_commit(request)
        if not head or not self.remote.fetch_if_kept(head):
            return None
        start = self.remote.fork_point(self.base.commit, head)
        return Branch(self.base, start, head, self._other_start(request, head))

    def check_unchanged(self, tip: str) -> None:
        """Raise `ConcurrentUpdate` if a review has changed since this snapshot, or the branch is not at `tip`."""
        if self.forge and _review_states(self.forge.list_requests()) != _review_states(self.requests):
            raise ConcurrentUpdate
        if self.remote.tip_of(self.config.branch) != tip:
            raise ConcurrentUpdate

    def _latest_request(self) -> PullRequest | None:
        """Return the open pull request, or else the newest that was closed or merged."""
        return self.open_request or next(iter(self.finished_requests), None)

    def _unmerged_part(self, tip: str) -> Branch | None:
        """Read what a branch holds beyond the commits that the base has merged, by any method."""
        start = self.remote.fork_point(self.base.commit, tip)
        if start == tip:
            return None
        branch = Branch(self.base, start, tip)
        merged = last_merged_commit(branch, self.base)
        if not merged:
            return branch
        return None if merged == tip else Branch(self.base, merged, tip)

    def _other_start(self, request: PullRequest | None, tip: str) -> str:
        """Return the commit at which `tip` left the branch that a request points at, if that is not the base."""
        if not request or request.base in ("", self.base_name):
            return ""
        other = self.remote.tip_of(request.base)
        return self.remote.fork_point(other, tip) if other and self.remote.fetch_if_kept(other) else ""

    def _head_ref(self, request: PullRequest) -> str:
        return self.forge.head_ref(request.number) if self.forge else ""

    def _last_commit(self, request: PullRequest) -> str:
        head = self._refs.get(self._head_ref(request)) or request.head
        return head if re.fullmatch(r"[0-9a-f]{40,64}", head) else ""

    def _fetch_base(self, name: str) -> None:
        commit = self.remote.tip_of(name)
        if not commit:
            raise MemdraftError(f"'{self.remote.name}' has no branch '{name}'. Push it, or correct pr.base.")
        self.remote.fetch(commit)
        self.base_name = name
        self.base = CommitTree(self.git, commit)
        self.project = self.local.at(self.base)

    def _check_branch_name(self) -> None:
        name = self.config.branch
        if name == self.base_name or name[0] == "-" or self.git.run("check-ref-format", branch_ref(name)).code:
            raise ConfigError(f"pr.branch is '{name}'. Set it to a valid branch name that is not the base's.")

    def _list_requests(self, required: bool) -> list[PullRequest]:
        if not self.forge:
            return []
        try:
            requests = self.forge.list_requests()
        except MemdraftError as error:
            if required:
                raise
            self.warnings.append(f"{error}\nThis goes on as if there were no pull request yet.")
            return []
        self.warnings += self.forge.warnings
        # In CI memdraft is a bot too. It closes a request that people have emptied, and that is their answer.
        emptied = {request.number for request in requests if NOTHING in request.body.split("\n")}
        return [request._replace(closed_by_bot=False) if request.number in emptied else request for request in requests]


def _review_states(requests: list[PullRequest]) -> list[object]:
    """Return all that a reviewer can change in these requests and that a plan depends on."""
    states: list[object] = []
    for request in requests:
        unticked = [box for box in boxes(request.body) if not box.ticked]
        ticked = [pair for pair, is_ticked in replacement_boxes(request.body).items() if is_ticked]
        states.append((request.number, request.state, request.draft, request.approved, request.base, unticked, ticked))
    return states
