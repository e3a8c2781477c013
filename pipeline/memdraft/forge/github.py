"""List, open, update and close pull requests on GitHub, through the gh command."""

import json
import os
import re
import subprocess
from contextlib import suppress

from memdraft.errors import ConcurrentUpdate, MemdraftError
from memdraft.forge.protocol import CloseRequest, CreateRequest, Operation, PullRequest, UpdateRequest
from memdraft.git import safe_message, timeout_error
from memdraft.model import Json
from memdraft.project import Project

FIELDS = "number,url,state,title,body,isDraft,isCrossRepository,headRefOid"
REVIEW_FIELDS = "reviewDecision,latestReviews"
URL = r"(?:(?:https?|ssh|git)://(?:[^/@]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([^/:]{2,}):)([\w.-]+/[\w.-]+?)(?:\.git)?/?"
EXIT_SIGNED_OUT = 4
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


class UnknownField(MemdraftError):
    """gh is too old to know a field that it was asked for."""


class GitHub:
    """The `Forge` for github.com and GitHub Enterprise."""

    def __init__(self, project: Project, remote_url: str) -> None:
        self.root, self.config = project.root, project.config
        # Left to itself gh prefers a remote named `upstream`, which is not where the branch goes.
        self.repository = os.environ.get("GH_REPO") or repository_of(remote_url)
        """`HOST/OWNER/NAME` or `OWNER/NAME`; empty if unknown."""
        self.warnings: list[str] = []
        self._can_list_reviews = True

    @staticmethod
    def recognizes(remote_url: str) -> bool:
        """Return whether the URL names github.com."""
        return re.search(r"(?:^|[/@.])github\.com[:/]", remote_url) is not None

    def list_requests(self) -> list[PullRequest]:
        """List the pull requests from the rolling branch, newest first, without those from forks."""
        output = self._list_as_json()
        try:
            found = [_parse_request(row) for row in json.loads(output) if not row.get("isCrossRepository")]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise MemdraftError("`gh pr list` printed something unexpected. Upgrade gh, and run again.") from None
        return sorted(found, reverse=True)

    def create(self, operation: CreateRequest) -> str:
        """Open a pull request, and return its URL."""
        output = self._run(self.command_for(operation), operation.body)
        return output.rpartition("\n")[2]

    def update(self, operation: UpdateRequest) -> None:
        """Rewrite a pull request's title and body."""
        self._run(self.command_for(operation), operation.body)

    def close(self, operation: CloseRequest) -> None:
        """Close a pull request with a comment."""
        self._run(self.command_for(operation))

    def command_for(self, operation: Operation) -> list[str]:
        """Return the gh command that performs an operation. It reads any body from its standard input."""
        match operation:
            case CreateRequest(base=base, title=title):
                draft = ["--draft"] if self.config.draft_pr else []
                branches = ["--head", self.config.branch, "--base", base]
                return ["gh", "pr", "create", *draft, *branches, "--title", title, "--body-file", "-"]
            case UpdateRequest(number=number, title=title):
                # Not `gh pr edit`, whose older versions ask for a field that github.com has removed.
                names_host = self.repository.count("/") == 2
                host = ["--hostname", self.repository.partition("/")[0]] if names_host else []
                path = f"repos/{{owner}}/{{repo}}/pulls/{number}"
                return ["gh", "api", "-X", "PATCH", path, *host, "-f", f"title={title}", "-F", "body=@-"]
            case CloseRequest(number=number, comment=comment):
                return ["gh", "pr", "close", str(number), "--comment", comment]

    def files_url(self, commit: str) -> str:
        """Return the start of a link to any file of a commit."""
        if not self.repository:
            return f"../blob/{commit}"  # Relative to the pull request's page.
        if self.repository.count("/") == 1:
            host = os.environ.get("GH_HOST") or "github.com"
            return f"https://{host}/{self.repository}/blob/{commit}"
        return f"https://{self.repository}/blob/{commit}"

    def head_ref(self, number: int) -> str:
        """Return the ref that keeps a request's last commit, even once its branch is deleted."""
        return f"refs/pull/{number}/head"

    def _list_as_json(self) -> str:
        """Run `gh pr list`, with reviews if this gh can list them."""
        command = ["gh", "pr", "list", "--head", self.config.branch, "--state", "all", "--limit", "100", "--json"]
        if self._can_list_reviews:
            with suppress(UnknownField):
                return self._run([*command, f"{FIELDS},{REVIEW_FIELDS}"])
            self._can_list_reviews = False
            self.warnings.append("this gh cannot list reviews, so an approval does not stop additions. Upgrade it.")
        return self._run([*command, FIELDS])

    def _run(self, command: list[str], body: str = "") -> str:
        """Run gh with `body` as its input, and return its output."""
        name = " ".join(command[:3] if command[1] == "pr" else command[:2])
        seconds = self.config.timeout
        try:
            result = subprocess.run(
                command, input=body.encode(), capture_output=True, cwd=self.root, env=self._env(), timeout=seconds
            )
        except FileNotFoundError:
            cure = "Install the GitHub CLI from https://cli.github.com and run `gh auth login`."
            raise MemdraftError(f"gh is not installed. {cure}") from None
        except subprocess.TimeoutExpired:
            raise timeout_error(name, seconds) from None
        if result.returncode:
            raise _error_for(name, result.returncode, result.stderr.decode("utf-8", "replace"))
        return result.stdout.decode("utf-8", "replace").strip()

    def _env(self) -> dict[str, str]:
        """Return an environment in which gh prints plain text, asks nothing and knows the repository."""
        env = {key: value for key, value in os.environ.items() if key not in ("GH_FORCE_TTY", "CLICOLOR_FORCE")}
        env |= {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
        if self.repository:
            env["GH_REPO"] = self.repository
        return env


def repository_of(url: str) -> str:
    """Return the `HOST/OWNER/NAME` in a remote's URL, or an empty string for a path on disk.

    Credentials are left out, and an SSH alias is taken for github.com.
    """
    match = re.fullmatch(URL, url)
    if not match:
        return ""
    host = (match[1] or match[2]).lower()
    is_alias = "." not in host or re.fullmatch(r"(?:ssh\.|www\.)?github\.com(?:[-_][^.]*)?", host)
    return f"{'github.com' if is_alias else host}/{match[3]}"


def _parse_request(row: Json) -> PullRequest:
    # Where no review is required GitHub makes no decision, so the reviews are read too.
    verdicts = [review["state"] for review in row.get("latestReviews") or ()]
    return PullRequest(
        number=row["number"],
        url=row["url"],
        state=row["state"],
        title=row.get("title") or "",
        body=(row.get("body") or "").replace("\r\n", "\n"),
        head=row.get("headRefOid") or "",
        draft=row["isDraft"],
        approved="APPROVED" in (row.get("reviewDecision"), *verdicts),
    )


def _error_for(name: str, code: int, output: str) -> Exception:
    """Turn a failure of gh into an error that names the cure."""
    said = output.lower()
    if "already exists" in said or "already merged" in said:
        return ConcurrentUpdate()
    if "unknown json field" in said:
        return UnknownField("this gh is too old. Upgrade it, and run again.")
    if "known github host" in said:
        return MemdraftError(NOT_GITHUB)
    for phrase, cure in CURES.items():
        if phrase in said:
            return MemdraftError(cure)
    if code == EXIT_SIGNED_OUT:
        return MemdraftError(CURES["gh auth login"])
    return MemdraftError(f"`{name}` failed: {safe_message(output)}\nCheck `gh auth status`, and run again.")
