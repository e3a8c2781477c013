"""Run git through GitPython, with a time limit, no prompt and nothing on its standard input but what is given."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from memdraft.errors import MemdraftError
from memdraft.project import Project
from memdraft.screen import screen


class Done(NamedTuple):
    code: int
    out: bytes
    err: str


def timed_out(command: str, seconds: int) -> MemdraftError:
    return MemdraftError(f"`{command}` gave no answer in {seconds} s. Run again, or raise pr.timeout.")


def quoted(output: str) -> str:
    """A tool's message on one line, without any credential that it repeats."""
    return " ".join(screen(output[-2000:]).text.split())


class Git:
    def __init__(self, project: Project, scratch: Path) -> None:
        try:
            from git.cmd import Git as Runner
        except ImportError:
            raise MemdraftError("git is not installed. Install it, and run again.") from None
        self.runner, self.timeout, self.scratch = Runner(project.root), project.config.timeout, scratch
        self.runner.update_environment(GIT_TERMINAL_PROMPT="0", GIT_OPTIONAL_LOCKS="0")
        self.unwritten: dict[str, bytes] = {}
        """Blobs that have a name, and reach the object store only with a commit."""
        self.readers: dict[str, Any] = {}
        """The `git cat-file` processes, by option."""

    def run(self, *arguments: str, input: bytes = b"", env: Mapping[str, str] | None = None) -> Done:
        # GitPython's own time limit needs POSIX, so the process is waited for here.
        process = self.runner.execute(["git", *arguments], istream=subprocess.PIPE, as_process=True, env=env)
        try:
            out, err = process.communicate(input, self.timeout)
        except subprocess.TimeoutExpired:
            process.terminate()
            raise timed_out(f"git {arguments[0]}", self.timeout) from None
        return Done(process.returncode, out, err.decode("utf-8", "replace"))

    def text(self, *arguments: str, input: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        done = self.run(*arguments, input=input, env=env)
        if done.code:
            raise MemdraftError(f"`git {arguments[0]}` failed: {quoted(done.err)} Mend that, and run again.")
        return done.out.decode("utf-8", "surrogateescape").removesuffix("\n")

    def answer(self, *arguments: str) -> str:
        """The output of a question to which git may have no answer."""
        done = self.run(*arguments)
        return "" if done.code else done.out.decode("utf-8", "replace").strip()

    def has(self, commit: str) -> bool:
        return not self.run("cat-file", "-e", f"{commit}^{{commit}}").code

    def is_ancestor(self, older: str, newer: str) -> bool:
        return not self.run("merge-base", "--is-ancestor", older, newer).code

    def is_shallow(self) -> bool:
        return self.answer("rev-parse", "--is-shallow-repository") == "true"

    def blob(self, name: str, limit: int) -> bytes | None:
        """None when it is over the limit."""
        if name in self.unwritten:
            return self.unwritten[name]
        if int(self._ask_for("--batch-check", name)[2]) > limit:
            return None
        size = int(self._ask_for("--batch", name)[2])
        return bytes(self.readers["--batch"].stdout.read(size + 1)[:-1])

    def _ask_for(self, mode: str, name: str) -> list[bytes]:
        """An object's name, type and size. GitPython's own reader refuses the names of a SHA-256 repository."""
        if mode not in self.readers:
            self.readers[mode] = self.runner.execute(
                ["git", "cat-file", mode], istream=subprocess.PIPE, as_process=True
            )
        reader = self.readers[mode]
        reader.stdin.write(f"{name}\n".encode())
        reader.stdin.flush()
        if len(header := reader.stdout.readline().split()) != 3:
            raise MemdraftError(f"git cannot read the object {name}. Check the clone with `git fsck`, and run again.")
        return list(header)

    def close(self) -> None:
        for reader in self.readers.values():
            reader.kill()
            reader.communicate()

    def name_blob(self, data: bytes, like: str) -> str:
        """`like` is any object's name, which tells the repository's hash function."""
        name = hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0" % len(data) + data).hexdigest()
        self.unwritten[name] = data
        return name

    def keep_fetches_apart(self) -> None:
        """Send whatever is fetched to the scratch folder, and with it the record of how deep a shallow clone is.

        Only the common folder is replaced, so the refs, the index and any `includeIf` are still the repository's.
        """
        own = Path(str(self.runner.working_dir), self.text("rev-parse", "--git-common-dir"))
        apart = self.scratch / "common"
        for folder in ("objects/info", "refs"):
            (apart / folder).mkdir(parents=True)
        (apart / "objects/info/alternates").write_bytes(os.fsencode(own / "objects") + b"\n")
        if (own / "shallow").exists():
            shutil.copyfile(own / "shallow", apart / "shallow")
        # git reads a repository's format without following includes.
        form = self.answer("config", "--local", "--get-regexp", r"^(core\.repositoryformatversion|extensions\.)")
        for key, _, value in (row.partition(" ") for row in [*form.splitlines(), f"include.path {own / 'config'}"]):
            self.text("config", "--file", str(apart / "config"), key, value or "true")
        self.runner.update_environment(GIT_COMMON_DIR=str(apart), GIT_OBJECT_DIRECTORY=str(apart / "objects"))


@contextmanager
def open_git(project: Project, *, read_only: bool = False) -> Iterator[Git]:
    if not (project.root / ".git").exists():
        raise MemdraftError("this folder is not a git repository. Run `git init` and add a remote, or leave out --pr.")
    with tempfile.TemporaryDirectory(prefix="memdraft-", ignore_cleanup_errors=True) as scratch:
        git = Git(project, Path(scratch))
        try:
            if read_only:
                git.keep_fetches_apart()
            yield git
        finally:
            git.close()
