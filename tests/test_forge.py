"""A second forge takes one class, and git.py names the repository in any checkout."""

import re

import pytest

from helpers import CHECKOUT, Repo
from memdraft.forge.hosts import FORGES
from memdraft.forge.protocol import PullRequest
from stand_in import Hub, names, note, rule


class InMemory:
    """A host that runs no command, keeps no refs of its own, and holds its requests in a list."""

    requests: list[PullRequest]
    comments: list[str]

    def __init__(self, project, remote_url):
        self.warnings = []

    def list_requests(self):
        return self.requests[::-1]

    def create(self, operation):
        number = len(self.requests) + 1
        url = f"https://forge.example/requests/{number}"
        self.requests.append(PullRequest(number, url, "OPEN", operation.title, operation.body, "", True, False))
        return url

    def update(self, operation):
        self.edit(operation.number, title=operation.title, body=operation.body)

    def close(self, operation):
        self.comments.append(operation.comment)
        self.edit(operation.number, state="CLOSED")

    def command_for(self, operation):
        return []

    def files_url(self, commit):
        return f"https://forge.example/blob/{commit}"

    def head_ref(self, number):
        return ""

    @classmethod
    def edit(cls, number, **fields):
        cls.requests[number - 1] = cls.requests[number - 1]._replace(**fields)


@pytest.fixture
def remote(tmp_path):
    InMemory.requests, InMemory.comments = [], []
    return Hub(tmp_path)


def test_a_second_forge_opens_updates_and_closes(remote, monkeypatch):
    monkeypatch.setitem(FORGES, "github", InMemory)
    remote.push("ash")
    assert [command.split()[:2] for command in remote.run("--dry-run")["pr"]["commands"]] == [["git", "push"]]
    assert not InMemory.requests

    created = remote.run()["pr"]
    assert (created["action"], created["url"]) == ("created", "https://forge.example/requests/1")
    assert "(https://forge.example/blob/" in InMemory.requests[0].body

    remote.push("birch")
    assert remote.run()["pr"]["action"] == "updated"
    assert names(InMemory.requests[0].body) == names(remote.show()) == {"ash", "birch"}

    InMemory.edit(1, body=InMemory.requests[0].body.replace("- [x]", "- [ ]"))
    assert remote.run()["pr"]["action"] == "closed"
    assert [request.state for request in InMemory.requests] == ["CLOSED"] and len(InMemory.comments) == 1

    remote.push("cedar")
    assert remote.run()["pr"]["number"] == 2
    assert names(remote.show()) == {"cedar"}


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("", "checkout"),
        ("git@forge.example:acme/shop.git", "shop"),
        ("https://forge.example/acme/shop/", "shop"),
        ("forge.example:shop", "shop"),
        ("/srv/shop/.", "shop"),
        ("/srv/shop/.git", "shop"),
    ],
)
def test_a_linked_worktree_has_the_name_of_its_repository(tmp_path, url, name):
    main = Repo.create(tmp_path / "checkout")
    main.write("memdraft.yaml", "canon:\n  layout: ddd\n")
    main.note(note(rule("ash")))
    main.commit()
    if url:
        main.git("remote", "add", "origin", url)
    main.git("worktree", "add", "-q", str(tmp_path / "fix-123"))
    for checkout in (main, Repo(tmp_path / "fix-123")):
        (change,) = checkout.json("promote")["changes"]
        assert f"Projects/{name}/" in change["file"]


def test_only_git_py_starts_git():
    package = CHECKOUT / "pipeline/memdraft"
    starters = []
    for path in package.rglob("*.py"):
        source = path.read_text("utf-8")
        uses_gitpython = re.search(r"(?m)^\s*(from|import) git\b", source)
        if uses_gitpython or ("subprocess" in source and '["git",' in source):
            starters.append(path.relative_to(package).as_posix())
    assert starters == ["git.py"]
