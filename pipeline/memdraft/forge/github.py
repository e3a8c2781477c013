"""The pull request, through gh. Nothing here merges, approves or marks ready."""

import json
import os
import re
import subprocess
from contextlib import suppress
from typing import NamedTuple

from memdraft.errors import ConcurrentUpdate, MemdraftError
from memdraft.git import quoted, timed_out
from memdraft.model import Json
from memdraft.project import Project

FIELDS = "number,url,state,title,body,isDraft,isCrossRepository,headRefOid"
REVIEW_FIELDS = "reviewDecision,latestReviews"
URL = r"(?:(?:https?|ssh|git)://(?:[^/@]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([^/:]{2,}):)([\w.-]+/[\w.-]+?)(?:\.git)?/?"
SIGN_IN = "Run `gh auth login`, or set GH_TOKEN (in a workflow, `GH_TOKEN: ${{ github.token }}`)."
CURES = {
    "gh auth login": f"gh is not signed in. {SIGN_IN}",
    "bad credentials": f"GitHub refused gh's token. {SIGN_IN}",
    "not permitted to create or approve": (
        "GitHub Actions may not open pull requests here. In Settings > Actions > General > Workflow permissions, "
        'tick "Allow GitHub Actions to create and approve pull requests", or give the action another `token`.'
    ),
    "draft pull requests are not supported": (
        "this repository's plan offers no draft pull requests. Set `pr.draft: false` in memdraft.yaml on the base "
        "branch to open an ordinary one."
    ),
    "resource not accessible": "the token may not change pull requests. Give it `pull-requests: write`.",
}
NOT_GITHUB = "the remote is not on GitHub. Set pr.remote to one that is, or GH_REPO, or use `memdraft review`."


class TooOld(MemdraftError):
    """gh does not know a field that it was asked for."""


class PullRequest(NamedTuple):
    number: int
    url: str
    state: str
    """OPEN, CLOSED or MERGED"""
    title: str
    body: str
    head: str
    draft: bool
    approved: bool


class GitHub:
    def __init__(self, project: Project, remote_url: str) -> None:
        self.root, self.config = project.root, project.config
        # Left to itself gh prefers a remote named `upstream`, which is not where the branch goes.
        self.repository = os.environ.get("GH_REPO") or repository_of(remote_url)
        self.sees_reviews = True

    @property
    def web(self) -> str:
        """The repository's page; where that is not known, the way there from a pull request's."""
        if self.repository.count("/") == 1:
            return f"https://{os.environ.get('GH_HOST') or 'github.com'}/{self.repository}"
        return f"https://{self.repository}" if self.repository else ".."

    def requests(self) -> list[PullRequest]:
        """Those from the rolling branch, newest first. A fork's branch of the same name does not count."""
        output = self._list()
        try:
            found = [_request(row) for row in json.loads(output) if not row.get("isCrossRepository")]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise MemdraftError("`gh pr list` printed something unexpected. Upgrade gh, and run again.") from None
        return sorted(found, reverse=True)

    def create_command(self, base: str, title: str) -> list[str]:
        draft = ["--draft"] if self.config.draft_pr else []
        place = ["--head", self.config.branch, "--base", base]
        return ["gh", "pr", "create", *draft, *place, "--title", title, "--body-file", "-"]

    def update_command(self, number: int, title: str) -> list[str]:
        """Not `gh pr edit`, whose older versions ask for a field that github.com has removed."""
        host = ["--hostname", self.repository.partition("/")[0]] if self.repository.count("/") == 2 else []
        path = f"repos/{{owner}}/{{repo}}/pulls/{number}"
        return ["gh", "api", "-X", "PATCH", path, *host, "-f", f"title={title}", "-F", "body=@-"]

    def close_command(self, number: int, reason: str) -> list[str]:
        return ["gh", "pr", "close", str(number), "--comment", reason]

    def run(self, command: list[str], body: str = "") -> str:
        name, seconds = " ".join(command[: 3 if command[1] == "pr" else 2]), self.config.timeout
        try:
            done = subprocess.run(
                command, input=body.encode(), capture_output=True, cwd=self.root, env=self._env(), timeout=seconds
            )
        except FileNotFoundError:
            cure = "Install the GitHub CLI from https://cli.github.com and run `gh auth login`."
            raise MemdraftError(f"gh is not installed. {cure}") from None
        except subprocess.TimeoutExpired:
            raise timed_out(name, seconds) from None
        if done.returncode:
            raise _failure(name, done.returncode, done.stderr.decode("utf-8", "replace"))
        return done.stdout.decode("utf-8", "replace").strip()

    def _list(self) -> str:
        listing = ["gh", "pr", "list", "--head", self.config.branch, "--state", "all", "--limit", "100", "--json"]
        if self.sees_reviews:
            with suppress(TooOld):
                return self.run([*listing, f"{FIELDS},{REVIEW_FIELDS}"])
            self.sees_reviews = False
        return self.run([*listing, FIELDS])

    def _env(self) -> dict[str, str]:
        env = {key: value for key, value in os.environ.items() if key not in ("GH_FORCE_TTY", "CLICOLOR_FORCE")}
        env |= {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
        return env | ({"GH_REPO": self.repository} if self.repository else {})


def repository_of(url: str) -> str:
    """`HOST/OWNER/NAME`, without credentials; empty for a path on disk. An SSH alias is taken for github.com."""
    if not (match := re.fullmatch(URL, url)):
        return ""
    host = (match[1] or match[2]).lower()
    alias = "." not in host or re.fullmatch(r"(?:ssh\.|www\.)?github\.com(?:[-_][^.]*)?", host)
    return f"{'github.com' if alias else host}/{match[3]}"


def _request(row: Json) -> PullRequest:
    """Where no review is required GitHub makes no decision, so the reviews are read too."""
    verdicts = [row.get("reviewDecision"), *(review["state"] for review in row.get("latestReviews") or ())]
    title, body, head = (row.get(key) or "" for key in ("title", "body", "headRefOid"))
    body = body.replace("\r\n", "\n")
    return PullRequest(
        row["number"], row["url"], row["state"], title, body, head, row["isDraft"], "APPROVED" in verdicts
    )


def _failure(name: str, code: int, output: str) -> Exception:
    said = output.lower()
    if "already exists" in said or "already merged" in said:
        return ConcurrentUpdate()
    if "unknown json field" in said:
        return TooOld("this gh is too old. Upgrade it, and run again.")
    if "known github host" in said:
        return MemdraftError(NOT_GITHUB)
    cure = next((cure for sign, cure in CURES.items() if sign in said), CURES["gh auth login"] if code == 4 else "")
    return MemdraftError(cure or f"`{name}` failed: {quoted(output)}\nCheck `gh auth status`, and run again.")
