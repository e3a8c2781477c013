"""List, open, update and close pull requests on GitHub, through the gh command."""

import json
import os
import re
import subprocess
from contextlib import suppress
from typing import Any

from memdraft.errors import ConcurrentUpdate, MemdraftError
from memdraft.forge.protocol import CloseRequest, CreateRequest, Operation, PullRequest, UpdateRequest
from memdraft.forge.remote_url import GITHUB, address_of
from memdraft.git import GitResult, is_server_fault, safe_message, timeout_error, with_retries
from memdraft.model import Json
from memdraft.project import Project

FIELDS = "number,url,state,title,body,isDraft,isCrossRepository,headRefOid,baseRefName"
REVIEW_FIELDS = "reviewDecision,latestReviews"
CLOSERS = """query Closers($owner: String!, $name: String!, $branch: String!) {
  repository(owner: $owner, name: $name) {
    pullRequests(headRefName: $branch, states: CLOSED, last: 100) {
      nodes {
        number
        timelineItems(itemTypes: CLOSED_EVENT, last: 1) { nodes { ... on ClosedEvent { actor { __typename login } } } }
      }
    }
  }
}"""
WRITERS_REVIEWS = """query WritersReviews($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) { latestOpinionatedReviews(writersOnly: true, first: 100) { nodes { state } } }
  }
}"""
TEAM = ("OWNER", "MEMBER", "COLLABORATOR")
BOT_LOGIN = r"(?i)(?:\[bot\]|[-_](?:ro)?bot)$"
OTHER_HOST = r"\b(?:gitlab|bitbucket|codeberg|gitea|forgejo|gogs|gitee|gerrit|sr\.ht)\b"
OTHER_PORT = r"https?://[^/]+:(?!80/|443/)\d+/"
"""gh would leave the port out, and so reach another service."""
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
    "rate limit": "GitHub's rate limit is used up. Run again later.",
    "error connecting to": "gh cannot reach the host. Check the network, and run again.",
}
WITHOUT_GITHUB = "To work with git alone, on any host, set `pr.forge: git` in memdraft.yaml on the base branch."
NOT_GITHUB = "the remote is not known to be on GitHub. If it is, set GH_REPO to HOST/OWNER/NAME."


class GhError(MemdraftError):
    """GitHub cannot be used. The message ends with the way to do without it."""

    def __init__(self, message: str) -> None:
        super().__init__(f"{message}\n{WITHOUT_GITHUB}")


class Refused(GhError):
    """gh failed for a reason that memdraft does not know, and that is not a passing fault."""


class UnknownField(MemdraftError):
    """gh is too old to know a field that it was asked for."""


class GitHub:
    """The `Forge` for github.com and GitHub Enterprise."""

    def __init__(self, project: Project, remote_url: str) -> None:
        self.root, self.config, self.remote_url = project.root, project.config, remote_url
        # Left to itself gh prefers a remote named `upstream`, which is not where the branch goes.
        self.repository = os.environ.get("GH_REPO") or address_of(remote_url, project.root)
        """`HOST/OWNER/NAME` or `OWNER/NAME`; empty for a remote on disk."""
        self.warnings: list[str] = []
        self._can_list_reviews = True
        self._closed_by_bot: dict[int, bool] = {}

    def list_requests(self) -> list[PullRequest]:
        """List the pull requests from the rolling branch, newest first, without those from forks."""
        if self.repository and not os.environ.get("GH_REPO") and not _may_be_github(self.repository, self.remote_url):
            raise GhError(NOT_GITHUB)
        output = self._list_as_json()
        try:
            found = [self._parse_request(row) for row in json.loads(output) if not row.get("isCrossRepository")]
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
            case UpdateRequest(number=number, title=title, base=base):
                # Not `gh pr edit`, whose older versions ask for a field that github.com has removed.
                path = f"repos/{{owner}}/{{repo}}/pulls/{number}"
                fields = ["-f", f"title={title}", *(["-f", f"base={base}"] if base else [])]
                return ["gh", "api", "-X", "PATCH", path, *self._hostname(), *fields, "-F", "body=@-"]
            case CloseRequest(number=number, comment=comment):
                return ["gh", "pr", "close", str(number), "--comment", comment]

    def files_url(self, commit: str) -> str:
        """Return the start of a link to any file of a commit."""
        if not self.repository:
            return f"../blob/{commit}"  # Relative to the pull request's page.
        if self.repository.count("/") == 1:
            host = os.environ.get("GH_HOST") or GITHUB
            return f"https://{host}/{self.repository}/blob/{commit}"
        return f"https://{self.repository}/blob/{commit}"

    def head_ref(self, number: int) -> str:
        """Return the ref that keeps a request's last commit, even once its branch is deleted."""
        return f"refs/pull/{number}/head"

    def _parse_request(self, row: Json) -> PullRequest:
        return PullRequest(
            number=row["number"],
            url=row["url"],
            state=row["state"],
            title=row.get("title") or "",
            body=(row.get("body") or "").replace("\r\n", "\n"),
            head=row.get("headRefOid") or "",
            draft=row["isDraft"],
            approved=row["state"] == "OPEN" and self._is_approved(row),
            base=row.get("baseRefName") or "",
            closed_by_bot=row["state"] == "CLOSED" and self._was_closed_by_bot(row["number"]),
        )

    def _is_approved(self, row: Json) -> bool:
        """Return whether the reviews that count approve a request. Anyone can review a public one."""
        decision, reviews = row.get("reviewDecision"), row.get("latestReviews")
        if decision in ("APPROVED", "CHANGES_REQUESTED") or not reviews:
            return decision == "APPROVED"
        # Where no review is required GitHub makes no decision. A review's `authorAssociation` is the
        # second choice, because it hides private members of an organization from a workflow's token.
        try:
            found = self._query(WRITERS_REVIEWS, "-F", f"number={row['number']}")
            counted = found["pullRequest"]["latestOpinionatedReviews"]["nodes"]
        except (Refused, ValueError, KeyError, TypeError):
            counted = [review for review in reviews if review.get("authorAssociation") in TEAM]
        verdicts = {review["state"] for review in counted}
        return "APPROVED" in verdicts and "CHANGES_REQUESTED" not in verdicts

    def _was_closed_by_bot(self, number: int) -> bool:
        """Return whether a bot closed a request. One query answers for all the closed ones."""
        if number not in self._closed_by_bot:
            with suppress(Refused, ValueError, KeyError, TypeError):
                for row in self._query(CLOSERS, "-f", f"branch={self.config.branch}")["pullRequests"]["nodes"]:
                    events = row["timelineItems"]["nodes"]
                    self._closed_by_bot[row["number"]] = any(_is_bot(event["actor"]) for event in events)
        if number not in self._closed_by_bot:
            self._closed_by_bot[number] = False
            cure = "`memdraft reopen` takes that back."
            self.warnings.append(f"GitHub does not say who closed #{number}, so it counts as a person's no. {cure}")
        return self._closed_by_bot[number]

    def _query(self, query: str, *fields: str) -> Any:
        """Run a GraphQL query on the repository, for what `gh pr list` cannot say."""
        repository = ["-F", "owner={owner}", "-F", "name={repo}"]
        command = ["gh", "api", "graphql", *self._hostname(), "-f", f"query={query}", *repository, *fields]
        return json.loads(self._run(command))["data"]["repository"]

    def _hostname(self) -> list[str]:
        """Return the option that aims `gh api` at the repository's host, which it does not take from GH_REPO."""
        return ["--hostname", self.repository.partition("/")[0]] if self.repository.count("/") == 2 else []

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
        """Run gh with `body` as its input, and return its output.

        Any command may be repeated: GitHub refuses a second request from one branch, and the run then plans again.
        """
        name = " ".join(command[:3] if command[1] == "pr" else command[:2])
        seconds = self.config.timeout

        def attempt() -> GitResult:
            done = subprocess.run(
                command, input=body.encode(), capture_output=True, cwd=self.root, env=self._env(), timeout=seconds
            )
            return GitResult(done.returncode, done.stdout, (done.stderr or b"").decode("utf-8", "replace"))

        try:
            result = with_retries(attempt)
        except FileNotFoundError:
            cure = "Install the GitHub CLI from https://cli.github.com and run `gh auth login`."
            raise GhError(f"gh is not installed. {cure}") from None
        except subprocess.TimeoutExpired:
            raise timeout_error(name, seconds) from None
        if result.code:
            raise _error_for(name, result)
        return result.out.decode("utf-8", "replace").strip()

    def _env(self) -> dict[str, str]:
        """Return an environment in which gh prints plain text, asks nothing and knows the repository."""
        env = {key: value for key, value in os.environ.items() if key not in ("GH_FORCE_TTY", "CLICOLOR_FORCE")}
        env |= {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
        if self.repository:
            env["GH_REPO"] = self.repository
        return env


def _may_be_github(address: str, url: str) -> bool:
    """Return whether gh may be aimed at a `HOST/PATH`. An Enterprise host can have any full name."""
    host, _, path = address.partition("/")
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", path):
        return False
    if host in (GITHUB, os.environ.get("GH_HOST", "").lower()):
        return True
    return "." in host and not re.search(OTHER_HOST, host) and not re.match(OTHER_PORT, url)


def _is_bot(actor: Json | None) -> bool:
    """Return whether an account is an app, or is named as a machine's. A deleted account is None."""
    return actor is not None and (actor["__typename"] == "Bot" or bool(re.search(BOT_LOGIN, actor["login"])))


def _error_for(name: str, result: GitResult) -> Exception:
    """Turn a failure of gh into an error that names the cure."""
    said = result.err.lower()
    if "already exists" in said or "already merged" in said:
        return ConcurrentUpdate()
    if "unknown json field" in said:
        return UnknownField("this gh is too old. Upgrade it, and run again.")
    if "known github host" in said:
        return GhError(NOT_GITHUB)
    for phrase, cure in CURES.items():
        if phrase in said:
            return GhError(cure)
    if result.code == EXIT_SIGNED_OUT:
        return GhError(CURES["gh auth login"])
    failure = f"`{name}` failed: {safe_message(result.err)}"
    if is_server_fault(result):
        return GhError(f"{failure}\nThe server failed on every try. Nothing is lost: run again later.")
    return Refused(f"{failure}\nCheck `gh auth status`, and run again.")
