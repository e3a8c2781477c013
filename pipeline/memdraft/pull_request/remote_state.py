"""What the remote and GitHub have at one moment: the base, the rolling branch and its pull requests."""

import re

from memdraft.canon.store import Canon
from memdraft.errors import ConcurrentUpdate, ConfigError, MemdraftError
from memdraft.forge.github import GitHub, PullRequest
from memdraft.project import Project
from memdraft.pull_request.body_marks import boxes
from memdraft.pull_request.branch import Branch
from memdraft.pull_request.commit_tree import CommitTree
from memdraft.pull_request.remote import Remote

RECENT = 10


class RemoteState:
    def __init__(self, local: Project, remote: Remote, *, need_gh: bool = True) -> None:
        self.local, self.remote = local, remote
        self.warnings: list[str] = []
        self._open_base(local.config.base or remote.default_branch(local.config.branch))
        if self.project.config.base not in ("", self.base_name):
            self._open_base(self.project.config.base)
        self.config = self.project.config
        self.canon = Canon(self.base, self.config)
        self._check_branch_name()
        self.github = GitHub(self.project, remote.url)
        self.requests = self._requests(need_gh)
        self.open = next((request for request in self.requests if request.state == "OPEN"), None)
        self.finished = [request for request in self.requests if request.state != "OPEN"]
        pulls = [f"refs/pull/{request.number}/head" for request in self.finished[:RECENT]]
        self.refs = remote.refs(self._ref(self.base_name), self._ref(self.config.branch), *pulls)
        self.tip = self.refs.get(self._ref(self.config.branch), "")
        if self.refs.get(self._ref(self.base_name)) != self.base.commit:
            raise ConcurrentUpdate

    @property
    def locked(self) -> str:
        """Why the open request takes no additions, if so."""
        if self.open and self.open.approved:
            return "approved"
        return "marked ready" if self.open and self.config.draft_pr and not self.open.draft else ""

    def branch(self) -> Branch | None:
        """The rolling branch, unless it is only what a finished request left behind."""
        last = self._head(self.finished[0]) if self.finished and not self.open else ""
        if self.tip in ("", last):
            return None
        git, start = self.remote.git, self.remote.fork_point(self.base.commit, self.tip)
        pushed_late = last and git.is_ancestor(last, self.tip) and not git.is_ancestor(last, start)
        return Branch(self.base, last if pushed_late else start, self.tip)

    def branch_of(self, request: PullRequest) -> Branch | None:
        """The branch as it was when the request was closed."""
        head = self._head(request)
        if not head or not self.remote.fetch_files(head):
            return None
        return Branch(self.base, self.remote.fork_point(self.base.commit, head), head)

    def confirm(self, tip: str) -> None:
        """Give way if a person or another run has answered or pushed since this was read."""
        ref = self._ref(self.config.branch)
        if _answers(self.github.requests()) != _answers(self.requests) or self.remote.refs(ref).get(ref, "") != tip:
            raise ConcurrentUpdate

    def _head(self, request: PullRequest) -> str:
        head = self.refs.get(f"refs/pull/{request.number}/head") or request.head
        return head if re.fullmatch(r"[0-9a-f]{40,64}", head) else ""

    def _ref(self, branch: str) -> str:
        return f"refs/heads/{branch}"

    def _open_base(self, name: str) -> None:
        if not (commit := self.remote.refs(self._ref(name)).get(self._ref(name))):
            raise MemdraftError(f"'{self.remote.name}' has no branch '{name}'. Push it, or correct pr.base.")
        self.remote.fetch(commit)
        self.base_name, self.base = name, CommitTree(self.remote.git, commit)
        self.project = self.local.at(self.base)

    def _check_branch_name(self) -> None:
        name = self.config.branch
        if name == self.base_name or name[0] == "-" or self.remote.git.run("check-ref-format", self._ref(name)).code:
            raise ConfigError(f"pr.branch is '{name}'. Set it to a valid branch name that is not the base's.")

    def _requests(self, needed: bool) -> list[PullRequest]:
        try:
            requests = self.github.requests()
        except MemdraftError as error:
            if needed:
                raise
            self.warnings.append(f"{error} This goes on as if there were no pull request yet.")
            return []
        if not self.github.sees_reviews:
            self.warnings.append("this gh cannot list reviews, so an approval does not stop additions. Upgrade it.")
        return requests


def _answers(requests: list[PullRequest]) -> list[object]:
    return [
        (r.number, r.state, r.draft, r.approved, [box for box in boxes(r.body) if not box.ticked]) for r in requests
    ]
