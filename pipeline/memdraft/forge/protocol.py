"""Define what memdraft needs from a forge. No operation merges, approves or marks ready."""

from typing import NamedTuple, Protocol

from memdraft.project import Project


class PullRequest(NamedTuple):
    """A pull request from the rolling branch, as the forge has it."""

    number: int
    url: str
    state: str
    """OPEN, CLOSED or MERGED"""
    title: str
    body: str
    head: str
    """The hash of its last commit, if the forge knows it."""
    draft: bool
    approved: bool
    """Whether someone with write access approves it, and none of them asks for changes."""
    base: str = ""
    """The branch that it would be merged into, if the forge says."""
    closed_by_bot: bool = False


class CreateRequest(NamedTuple):
    """The operation that opens a pull request from the rolling branch into `base`."""

    base: str
    title: str
    body: str


class UpdateRequest(NamedTuple):
    """The operation that rewrites a pull request's title and body."""

    number: int
    title: str
    body: str
    base: str = ""
    """The branch to point it at, if that changes."""


class CloseRequest(NamedTuple):
    """The operation that closes a pull request with a comment."""

    number: int
    comment: str


Operation = CreateRequest | UpdateRequest | CloseRequest
"""Operations are plain data, so that a dry run can show the very ones that a real run performs."""


class Forge(Protocol):
    """A git host. The branch is fetched and pushed with git alone, so a forge handles only requests and links.

    An operation raises `ConcurrentUpdate` if someone else got there first, and `MemdraftError` for
    any other failure.
    """

    warnings: list[str]
    """What the user should know about the listing, such as that it lacks reviews."""

    def __init__(self, project: Project, remote_url: str) -> None: ...

    def list_requests(self) -> list[PullRequest]:
        """List the open, closed and merged pull requests from the rolling branch, newest first."""

    def create(self, operation: CreateRequest) -> str:
        """Open a pull request, and return its URL."""

    def update(self, operation: UpdateRequest) -> None:
        """Rewrite a pull request's title and body."""

    def close(self, operation: CloseRequest) -> None:
        """Close a pull request with a comment."""

    def command_for(self, operation: Operation) -> list[str]:
        """Return the command that a dry run shows for an operation, or an empty list if there is none."""

    def files_url(self, commit: str) -> str:
        """Return the start of a link to any file of a commit."""

    def head_ref(self, number: int) -> str:
        """Return the git ref that keeps a request's last commit, or an empty string if the host has none."""
