"""List, fetch from and push to the git remote, without moving any local ref."""

import os
import re

from memdraft.errors import ConcurrentUpdate, MemdraftError
from memdraft.forge.github_actions import bot_identity
from memdraft.git import Git, GitResult, is_server_fault, safe_message, with_retries

FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules")
DEPTHS = (32, 1024, 2**30)
"""How many more commits a shallow clone fetches at each try."""
PUSH = ("push", "--porcelain", "--no-follow-tags", "--no-verify")
"""A pre-push hook would check or format the working tree, which has no part in this commit."""
DEFAULT_IDENTITY = ("memdraft", "memdraft@localhost")


def branch_ref(branch: str) -> str:
    """Return the full ref name of a branch."""
    return f"refs/heads/{branch}"


class Remote:
    """The git remote that holds the base branch and the rolling branch."""

    def __init__(self, git: Git, name: str) -> None:
        self.git, self.name = git, name
        self.url = git.remote_url(name)
        if not self.url or name.startswith("-"):
            raise MemdraftError(f"there is no git remote '{name}'. Run `git remote add {name} URL`, or set pr.remote.")

    def default_branch(self, rolling: str) -> str:
        """Return the branch that the remote's HEAD names.

        If HEAD leads nowhere, that is the only branch besides `rolling`, or else `main` or `master`.
        """
        head = self._ls_remote("--symref", self.name, "HEAD").partition("\t")[0]
        if head.startswith("ref: refs/heads/"):
            return head.removeprefix("ref: refs/heads/")
        others = {ref.removeprefix("refs/heads/") for ref in self.refs("refs/heads/*")} - {rolling}
        likely = others if len(others) == 1 else others & {"main", "master"}
        if len(likely) != 1:
            cure = "Set pr.base to the branch that holds the canon." if others else "Push one, and run again."
            raise MemdraftError(f"'{self.name}' has no default branch. {cure}")
        return likely.pop()

    def refs(self, *names: str) -> dict[str, str]:
        """Return the commit of each of these refs that the remote has."""
        rows = (row.partition("\t") for row in self._ls_remote(self.name, *names).splitlines())
        return {name: commit for commit, _, name in rows}

    def tip_of(self, branch: str) -> str:
        """Return a branch's last commit, or an empty string if the remote has no such branch."""
        ref = branch_ref(branch)
        return self.refs(ref).get(ref, "")

    def fetch(self, commit: str) -> None:
        """Fetch a commit, unless this clone has it."""
        if not self.git.has_commit(commit):
            self._fetch(commit)

    def fetch_if_kept(self, commit: str) -> bool:
        """Fetch an old commit, and return False if the remote no longer has it.

        A shallow clone gets the commit's files, but not its history.
        """
        if self.git.has_commit(commit):
            return True
        depth = ["--depth=1"] if self.git.is_shallow() else []
        result = self._run(*FETCH, *depth, self.name, commit)
        is_gone = "not our ref" in result.err or "unadvertised" in result.err
        if result.code and not is_gone:
            raise self._unreachable(result.err)
        return not result.code

    def deepen(self, commit: str, depth: int) -> None:
        """Fetch this much of a commit's history into a shallow clone, unless it has that already."""
        if int(self.git.output("rev-list", "--count", commit)) < depth:
            self._fetch(f"--depth={depth}", commit)

    def fork_point(self, base: str, tip: str) -> str:
        """Return the commit at which `tip` left `base`, fetching as much history as that takes."""
        git = self.git
        if not git.is_shallow():
            self.fetch(tip)
        for extra in DEPTHS:
            if git.output_or_empty("merge-base", base, tip) or not git.is_shallow():
                break
            depth = int(git.output("rev-list", "--count", base))
            self._fetch(f"--depth={depth + extra}", base, tip)
        found = git.output_or_empty("merge-base", base, tip)
        if not found:
            raise MemdraftError("the rolling branch shares no history with its base. Set pr.branch to an unused name.")
        return found

    def commit(self, tree: str, parents: list[str], message: str) -> str:
        """Make a commit to be pushed, on no local branch, and return its hash."""
        env: dict[str, str] = {}
        for field, default in zip(("NAME", "EMAIL"), bot_identity() or DEFAULT_IDENTITY, strict=True):
            configured = self.git.output_or_empty("config", f"user.{field.lower()}")
            for key in (f"GIT_AUTHOR_{field}", f"GIT_COMMITTER_{field}"):
                env[key] = os.environ.get(key) or configured or default
        flags = [word for parent in parents for word in ("-p", parent)]
        if self.git.output_or_empty("config", "--type=bool", "commit.gpgsign") == "true":
            flags.append("-S")  # Unlike `git commit`, commit-tree does not read that setting.
        return self.git.output("commit-tree", tree, *flags, input=message.encode(), env=env)

    def push_command(self, branch: str, old: str, new: str) -> list[str]:
        """Return the git command that `push` runs."""
        ref = branch_ref(branch)
        lease = f"--force-with-lease={ref}:{old}"
        return ["git", *PUSH, lease, self.name, f"{new}:{ref}"]

    def push(self, branch: str, old: str, new: str) -> None:
        """Move a remote branch from commit `old` to `new`. Raise `ConcurrentUpdate` if it has left `old`."""
        result = self._run(*self.push_command(branch, old, new)[1:])
        if not result.code:
            return
        if b"(stale info)" in result.out or self.tip_of(branch) != old:
            raise ConcurrentUpdate
        if is_server_fault(result):
            raise self._unreachable(result.err)
        raise MemdraftError(
            f"the push to '{branch}' was refused: {_reason_for_refusal(result)}\n"
            "It needs write access (in a workflow, `contents: write`), no rule or hook against force pushes to that "
            "branch, and no branch named like its folder. Mend that or set pr.branch, and run again."
        )

    def push_with_ref(self, branch: str, old: str, new: str, ref: str) -> bool:
        """Move a branch and a ref of memdraft's own in one step. Return False, with neither moved, if that fails."""
        return not self._run(*self.push_command(branch, old, new)[1:], f"+{new}:{ref}", "--atomic").code

    def set_ref(self, ref: str, commit: str) -> str:
        """Point a ref of memdraft's own at a commit. Return why the remote refused, or an empty string."""
        result = self._run(*PUSH, self.name, f"+{commit}:{ref}")
        return _reason_for_refusal(result) if result.code else ""

    def _run(self, *arguments: str) -> GitResult:
        return with_retries(lambda: self.git.run(*arguments))

    def _ls_remote(self, *arguments: str) -> str:
        result = self._run("ls-remote", *arguments)
        if result.code:
            raise self._unreachable(result.err)
        return result.out.decode("utf-8", "replace")

    def _fetch(self, *arguments: str) -> None:
        result = self._run(*FETCH, self.name, *arguments)
        if result.code:
            raise self._unreachable(result.err)

    def _unreachable(self, output: str) -> MemdraftError:
        cure = f"Check the network and your access with `git fetch {self.name}`, and run again."
        return MemdraftError(f"the remote '{self.name}' cannot be read: {safe_message(output)}\n{cure}")


def _reason_for_refusal(result: GitResult) -> str:
    """Return what the remote or a hook said about a push, without git's report around it."""
    said = re.sub(r"(?m)^error: failed to push some refs.*", "", result.err)
    verdicts = re.findall(r"(?m)^!\t.*\t(.*)", result.out.decode("utf-8", "replace"))
    return safe_message(" ".join([said, *verdicts])) or "no reason was given."
