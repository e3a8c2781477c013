"""The git remote: what it has, fetching without moving any ref, and pushing under a lease."""

import os
import re

from memdraft.errors import ConcurrentUpdate, MemdraftError
from memdraft.git import Done, Git, quoted

FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
DEPTHS = (32, 1024, 2**30)
BOT = ("github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com")


class Remote:
    def __init__(self, git: Git, name: str) -> None:
        self.git, self.name = git, name
        self.url = git.answer("config", "--get", f"remote.{name}.url")
        if not self.url or name.startswith("-"):
            raise MemdraftError(f"there is no git remote '{name}'. Run `git remote add {name} URL`, or set pr.remote.")

    def default_branch(self, rolling: str) -> str:
        """Where the remote's HEAD leads nowhere: its only branch besides `rolling`, or else `main` or `master`."""
        first = self._list("--symref", self.name, "HEAD").partition("\t")[0]
        if first.startswith("ref: refs/heads/"):
            return first.removeprefix("ref: refs/heads/")
        others = {ref.removeprefix("refs/heads/") for ref in self.refs("refs/heads/*")} - {rolling}
        likely = others if len(others) == 1 else others & {"main", "master"}
        if len(likely) != 1:
            cure = "Set pr.base to the branch that holds the canon." if others else "Push one, and run again."
            raise MemdraftError(f"'{self.name}' has no default branch. {cure}")
        return likely.pop()

    def refs(self, *names: str) -> dict[str, str]:
        """The commits of those that exist."""
        rows = (row.partition("\t") for row in self._list(self.name, *names).splitlines())
        return {name: commit for commit, _, name in rows}

    def fetch(self, commit: str) -> None:
        if not self.git.has(commit):
            self._fetch(commit)

    def fetch_files(self, commit: str) -> bool:
        """Get an old commit, with no history in a shallow clone. False when the remote has dropped it."""
        if self.git.has(commit):
            return True
        depth = ["--depth=1"] if self.git.is_shallow() else []
        done = self.git.run(*FETCH, *depth, self.name, commit)
        if done.code and "not our ref" not in done.err and "unadvertised" not in done.err:
            raise self._unreachable(done.err)
        return not done.code

    def fork_point(self, base: str, tip: str) -> str:
        """Fetch `tip`, and as much history as it takes to find where it left the base."""
        git = self.git
        if not git.is_shallow():
            self.fetch(tip)
        for depth in DEPTHS:
            if git.answer("merge-base", base, tip) or not git.is_shallow():
                break
            self._fetch(f"--depth={depth + int(git.text('rev-list', '--count', base))}", base, tip)
        if not (found := git.answer("merge-base", base, tip)):
            raise MemdraftError("the rolling branch shares no history with its base. Set pr.branch to an unused name.")
        return found

    def commit(self, tree: str, parents: list[str], message: str) -> str:
        fallback = BOT if os.environ.get("GITHUB_ACTIONS") else ("memdraft", "memdraft@localhost")
        env: dict[str, str] = {}
        for field, default in zip(("NAME", "EMAIL"), fallback, strict=True):
            value = self.git.answer("config", f"user.{field.lower()}") or default
            env |= {key: os.environ.get(key) or value for key in (f"GIT_AUTHOR_{field}", f"GIT_COMMITTER_{field}")}
        flags = [word for parent in parents for word in ("-p", parent)]
        return self.git.text("commit-tree", tree, *flags, input=message.encode(), env=env)

    def push_command(self, branch: str, old: str, new: str) -> list[str]:
        ref = f"refs/heads/{branch}"
        lease = f"--force-with-lease={ref}:{old}"
        return ["git", "push", "--porcelain", "--no-follow-tags", lease, self.name, f"{new}:{ref}"]

    def push(self, branch: str, old: str, new: str) -> None:
        done = self.git.run(*self.push_command(branch, old, new)[1:])
        if not done.code:
            return
        ref = f"refs/heads/{branch}"
        if b"(stale info)" in done.out or self.refs(ref).get(ref, "") != old:
            raise ConcurrentUpdate
        raise MemdraftError(
            f"the push to '{branch}' was refused: {_refusal(done)}\n"
            "It needs write access (in a workflow, `contents: write`), no rule or hook against force pushes to that "
            "branch, and no branch named like its folder. Mend that or set pr.branch, and run again."
        )

    def _list(self, *arguments: str) -> str:
        done = self.git.run("ls-remote", *arguments)
        if done.code:
            raise self._unreachable(done.err)
        return done.out.decode("utf-8", "replace")

    def _fetch(self, *arguments: str) -> None:
        if (done := self.git.run(*FETCH, self.name, *arguments)).code:
            raise self._unreachable(done.err)

    def _unreachable(self, output: str) -> MemdraftError:
        cure = f"Check the network and your access with `git fetch {self.name}`, and run again."
        return MemdraftError(f"the remote '{self.name}' cannot be read: {quoted(output)}\n{cure}")


def _refusal(done: Done) -> str:
    """What the remote or a hook said, without git's report around it."""
    said = re.sub(r"(?m)^error: failed to push some refs.*", "", done.err)
    verdicts = re.findall(r"(?m)^!\t.*\t(.*)", done.out.decode("utf-8", "replace"))
    return quoted(" ".join([said, *verdicts])) or "no reason was given."
