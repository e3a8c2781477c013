"""A stand-in for GitHub: a bare remote with pull requests, a reviewer, and two ways in for gh."""

import json
import os
import re
import shutil
import socketserver
import subprocess
from http.server import BaseHTTPRequestHandler

import pytest

from helpers import CHECKOUT, FACTS, Repo

BRANCH = "memdraft/rolling"
PERSON = {"__typename": "User", "login": "talbot"}
BOT = {"__typename": "Bot", "login": "github-actions"}


def needs(tool):
    """The path of an outside program. Without it the test is skipped, but in CI it fails."""
    folders = [os.environ["PATH"], *(str(CHECKOUT / ".tools" / name) for name in ("bin", "usr/bin"))]
    if path := shutil.which(tool, path=os.pathsep.join(folders)):
        return path
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{tool} is not installed")


def rule(name):
    return f"Module `{name}_part` must call `{name}_setup()` before `{name}_run()`."


def note(*texts, kind="convention"):
    return f"---\nkind: {kind}\n---\n" + "".join(f"- {text}\n" for text in texts)


def names(text):
    return set(re.findall(r"`(\w+)_part`", text))


class Hub:
    """`dev` pushes to main, `reviewer` works on the branch, and each `run` is in a fresh clone of depth 1."""

    def __init__(self, folder):
        self.folder, self.pulls, self.clones, self.failure, self.comments = folder, [], 0, "", []
        self.closers, self.reviews = {}, []
        self.bare = Repo(folder / "shop.git")
        self.bare.root.mkdir()
        self.bare.git("init", "-q", "--bare", "-b", "main")
        self.dev = Repo.create(folder / "dev")
        self.dev.git("remote", "add", "origin", self.bare.root.as_uri())
        self.dev.write("README.md", "one\ntwo\nthree\nfour\nfive\n")
        self.push()

    def push(self, *added, **files):
        """Commit all in `dev`, with one note for each name."""
        for name in added:
            self.dev.note(note(rule(name)), f"{name}.md")
        for name, text in files.items():
            self.dev.write(f"{name}.yaml", text)
        self.dev.commit()
        self.dev.git("push", "-q", "origin", "HEAD:main")

    def clone(self, *options):
        self.clones += 1
        path = self.folder / f"clone{self.clones}"
        self.bare.git("clone", "-q", "--template=", *options, self.bare.root.as_uri(), str(path))
        return Repo(path)

    def run(self, *arguments, **options):
        return self.clone("--depth=1").json("promote", "--pr", *arguments, **options)

    def tip(self, ref=BRANCH):
        return self.bare.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{ref}")

    def show(self, path=FACTS, ref=BRANCH):
        done = subprocess.run(["git", "show", f"{ref}:{path}"], cwd=self.bare.root, capture_output=True)
        return done.stdout.decode()

    @property
    def open(self):
        return next((pull for pull in self.pulls if pull["state"] == "OPEN"), None)

    def offered(self):
        """The names that have a box in the open request."""
        return names("".join(re.findall(r"(?m)^- \[x\].*", self.open["body"]))) if self.open else set()

    def untick(self, word):
        self.open["body"], count = re.subn(rf"(?m)^- \[x\](?=.*{word})", "- [ ]", self.open["body"])
        self.open["body"] = self.open["body"].replace("\r\n", "\n").replace("\n", "\r\n")
        assert count

    def review(self, path, change, *flags):
        """Change one file on the branch."""
        reviewer = self.clone("-b", BRANCH)
        old = reviewer.read(path) if (reviewer.root / path).exists() else ""
        assert change(old) != old
        reviewer.write(path, change(old).encode())
        reviewer.git("add", "-A")
        reviewer.git("commit", "-q", *(flags or ("-m", "Review")))
        reviewer.git("push", "-q", "--force", "origin", BRANCH)

    def close(self, state="CLOSED", delete=False, by=PERSON):
        pull = self.open
        self.closers[pull["number"]] = by
        pull.update(state=state, headRefOid=self.tip())
        self.bare.git("update-ref", f"refs/pull/{pull['number']}/head", self.tip())
        if delete:
            self.bare.git("update-ref", "-d", f"refs/heads/{BRANCH}")

    def give_review(self, state, writer=True, association="CONTRIBUTOR"):
        """A workflow's token sees even a member as a contributor, if the membership is private."""
        self.reviews += [{"state": state}] if writer else []
        self.open.setdefault("latestReviews", []).append({"state": state, "authorAssociation": association})

    def lose_branch(self):
        """As a remote that keeps no `refs/pull/`, once the branch is deleted."""
        for ref in self.bare.git("for-each-ref", "--format=%(refname)", "refs/pull", f"refs/heads/{BRANCH}").split():
            self.bare.git("update-ref", "-d", ref)
        self.bare.git("gc", "-q", "--prune=now")

    def strip_comments(self):
        """As an editor that drops HTML from the body."""
        self.open["body"] = re.sub(r" ?<!--.*?-->", "", self.open["body"])

    def merge(self, how="squash", delete=False):
        self.merge_branch(how)
        self.close("MERGED", delete)

    def merge_branch(self, how):
        self.dev.git("fetch", "-q", "origin", BRANCH)
        if how == "rebase":
            self.dev.git("checkout", "-q", "-B", "replayed", "FETCH_HEAD")
            self.dev.git("rebase", "-q", "--force-rebase", "main")
            self.dev.git("checkout", "-q", "-B", "main")
        else:
            self.dev.git("merge", "-q", "--no-commit", "--squash" if how == "squash" else "--no-ff", "FETCH_HEAD")
        self.push()

    def rows(self):
        return [{**pull, "headRefOid": pull.get("headRefOid") or self.tip()} for pull in reversed(self.pulls)]

    def create(self, title, body, draft, base):
        if self.open:
            raise ValueError("A pull request already exists for o:memdraft/rolling.")
        if self.failure:
            raise ValueError(self.failure)
        assert self.tip() and len(body) <= 65536
        number = len(self.pulls) + 1
        names = {"id": f"PR{number}", "number": number, "url": f"https://github.com/o/r/pull/{number}"}
        refs = {"headRefName": BRANCH, "baseRefName": base, "isCrossRepository": False}
        self.pulls.append({**names, **refs, "state": "OPEN", "title": title, "body": body, "isDraft": draft})
        return self.pulls[-1]

    def gh(self, command, body):
        """What gh would print."""
        fields = dict(word.split("=", 1) for word in command if "=" in word)
        if command[2] == "graphql":
            return json.dumps({"data": self.graphql(re.search(r"query (\w+)", fields["query"])[1], fields)})
        if command[1] == "api":
            assert len(body) <= 65536
            self.patch(command[4], fields | {"body": body})
        elif command[2] == "create":
            title, base = (command[command.index(option) + 1] for option in ("--title", "--base"))
            return self.create(title, body, "--draft" in command, base)["url"]
        elif command[2] == "close":
            self.comments.append(command[-1])
            self.close(by=BOT)
        else:
            assert command[2] == "list"
            return json.dumps(self.rows())
        return ""

    def patch(self, path, fields):
        pull = self.pulls[int(path.rpartition("/")[2]) - 1]
        pull.update(title=fields["title"], body=fields["body"], baseRefName=fields.get("base", pull["baseRefName"]))

    def answer_in_process(self, monkeypatch):
        real = subprocess.run

        def run(command, **options):
            if command[0] != "gh":
                return real(command, **options)
            try:
                return subprocess.CompletedProcess(command, 0, self.gh(command, options["input"].decode()).encode())
            except ValueError as error:
                return subprocess.CompletedProcess(command, 1, b"", str(error).encode())

        monkeypatch.setattr(subprocess, "run", run)

    def graphql(self, name, variables):
        if name in ("PullRequestList", "PullRequestForBranch"):
            rows = [row for row in self.rows() if name == "PullRequestList" or row["state"] == "OPEN"]
            rows = [row | {"latestReviews": {"nodes": row.get("latestReviews", [])}} for row in rows]
            return {"repository": {"pullRequests": {"totalCount": len(rows), "nodes": rows, "pageInfo": {}}}}
        if name == "Closers":
            assert variables["branch"] == BRANCH
            closed = [pull["number"] for pull in self.pulls if pull["state"] == "CLOSED"]
            rows = [{"number": n, "timelineItems": {"nodes": [{"actor": self.closers.get(n, PERSON)}]}} for n in closed]
            return {"repository": {"pullRequests": {"nodes": rows}}}
        if name == "WritersReviews":
            assert int(variables["number"]) == self.open["number"]
            return {"repository": {"pullRequest": {"latestOpinionatedReviews": {"nodes": self.reviews}}}}
        if name == "RepositoryInfo":
            about = {"id": "R", "name": "r", "owner": {"login": "o"}, "viewerPermission": "WRITE"}
            return {"repository": {**about, "defaultBranchRef": {"name": "main"}}}
        if name == "PullRequestByNumber":
            return {"repository": {"pullRequest": self.pulls[variables["pr_number"] - 1] | {"latestReviews": None}}}
        given = variables["input"]
        if name == "PullRequestCreate":
            pull = self.create(given["title"], given["body"], given["draft"], given["baseRefName"])
            return {"createPullRequest": {"pullRequest": {"id": pull["id"], "url": pull["url"]}}}
        assert name in ("CommentCreate", "PullRequestClose")
        self.comments.append(given["body"]) if name == "CommentCreate" else self.close()
        return {}

    def server(self, socket):
        """GitHub's API on a Unix socket, for the real gh."""
        hub = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = self.read()
                name = re.search(r"(?:query|mutation) (\w+)", request["query"])[1]
                try:
                    self.reply({"data": hub.graphql(name, request.get("variables"))})
                except ValueError as error:
                    self.reply({"data": None, "errors": [{"message": str(error), "path": ["createPullRequest"]}]})

            def do_PATCH(self):
                assert self.path.startswith("/repos/o/r/pulls/")
                hub.patch(self.path, self.read())
                self.reply({})

            def read(self):
                return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

            def reply(self, document):
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(document).encode())

            def log_message(self, *_):
                pass

        return socketserver.ThreadingUnixStreamServer(socket, Handler)


class PlainHost(Hub):
    """A host under `pr.forge: git`. The branch stands for the request, and deleting it for closing that."""

    def __init__(self, folder):
        super().__init__(folder)
        self.push(memdraft="")

    def push(self, *added, **files):
        if "memdraft" in files:
            files["memdraft"] += "pr:\n  forge: git\n"
        super().push(*added, **files)

    def gh(self, command, body):
        pytest.fail("gh was started")

    def close(self, state="CLOSED", delete=True):
        if delete or state == "CLOSED":
            self.bare.git("update-ref", "-d", f"refs/heads/{BRANCH}")


def without(name):
    """An edit that deletes an entry with its comment."""
    return lambda text: re.sub(rf"(?m)^- .*`{name}_part`.*\n(?:  .*\n)*", "", text)


@pytest.fixture
def plain_host(tmp_path, monkeypatch):
    hub = PlainHost(tmp_path)
    hub.answer_in_process(monkeypatch)
    return hub


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path)
    hub.answer_in_process(monkeypatch)
    return hub
