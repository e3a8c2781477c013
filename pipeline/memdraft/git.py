"""Start git. No other module does.

    ask_git           one read-only question, such as a status or a list of renames
    repository_name   the name that every clone and worktree agrees on
    checked_out, default_branch, git_folders   what git's own files say, with no process
    ignored_paths     which of some paths git ignores
    open_repository   a `Git` for longer work: fetching, reading objects, committing and pushing

Every call has a time limit and never prompts. `Git` starts its processes through GitPython. A
single question does not, because importing GitPython takes far longer than git takes to answer.
"""

import hashlib
import os
import re
import subprocess
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from memdraft.errors import MemdraftError

ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
"""Never ask for a password, and never refresh the index as a side effect of reading."""
GIT = (
    "git",
    "-c",
    f"core.hooksPath={os.devnull}",
    "-c",
    "i18n.commitEncoding=UTF-8",
    "-c",
    "i18n.logOutputEncoding=UTF-8",
)
"""No hook of the clone runs, since it could change the working tree, and messages are UTF-8 whatever it prefers."""
OLDEST_GIT = (2, 29)
"""The first version whose fetch can leave FETCH_HEAD alone."""
RETRY_PAUSES = (1.0, 3.0)
SERVER_FAULT = (
    r"(?i)(?:HTTP|returned error:|status code:) 50[0234]\b|connection reset|unexpected EOF|early EOF"
    r"|i/o timeout|TLS handshake timeout|something went wrong while executing your query"
)


class GitResult(NamedTuple):
    """The exit code and output of one command of git or gh."""

    code: int
    out: bytes
    err: str


Listener = Callable[[Path, tuple[Any, ...], str | None], None]
_LISTENER: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening_to_git(listener: Listener) -> Iterator[None]:
    """Tell a listener the folder, the other arguments and the answer of each `ask_git` in this block."""
    token = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(token)


def ask_git(folder: Path, timeout: int, *arguments: str, input: bytes = b"", only_lines: str = "") -> str | None:
    """Return the output of a read-only git command, or None if git is missing, fails or hangs.

    `only_lines` is a pattern for the lines that matter, so that a change in the others leaves the last plan valid.
    """
    answer = _output(folder, timeout, arguments, input)
    if answer and only_lines:
        answer = "\n".join(filter(re.compile(only_lines).search, answer.split("\n")))
    if listener := _LISTENER.get():
        listener(folder, (timeout, arguments, input, only_lines), answer)
    return answer


def _output(folder: Path, timeout: int, arguments: tuple[str, ...], input: bytes) -> str | None:
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            [*GIT, *arguments], cwd=folder, env=os.environ | ENVIRONMENT, stdin=pipe, stdout=pipe, stderr=pipe
        )
        result = _wait_for(process, arguments[0], input, timeout)
    except (OSError, MemdraftError):
        return None
    return None if result.code else result.out.decode("utf-8", "surrogateescape")


def _wait_for(process: Any, subcommand: str, input: bytes, timeout: int) -> GitResult:
    """Feed a git process and collect its output. GitPython's own time limit needs POSIX."""
    try:
        out, err = process.communicate(input, timeout)
    except subprocess.TimeoutExpired:
        process.terminate()
        raise timeout_error(f"git {subcommand}", timeout) from None
    return GitResult(process.returncode, out, err.decode("utf-8", "replace"))


def timeout_error(command: str, seconds: int) -> MemdraftError:
    """Return the error for an outside command that ran past `pr.timeout`."""
    return MemdraftError(f"`{command}` gave no answer in {seconds} s. Run again, or raise pr.timeout.")


def with_retries(command: Callable[[], GitResult]) -> GitResult:
    """Run a command that is safe to repeat, and again after a pause if the server had a passing fault."""
    result = command()
    for pause in RETRY_PAUSES:
        if not is_server_fault(result):
            break
        time.sleep(pause)
        result = command()
    return result


def is_server_fault(result: GitResult) -> bool:
    """Return whether a command failed for a reason that usually passes, such as HTTP 502."""
    return bool(result.code and re.search(SERVER_FAULT, result.err))


def safe_message(output: str) -> str:
    """Return a tool's error output on one line, with any credential in it masked."""
    from memdraft.screen import screen

    return " ".join(screen(output[-2000:]).text.split())


def repository_name(root: Path, remote: str, timeout: int) -> str:
    """Return the name in the remote's URL, or else the name of the main worktree's folder."""
    own, shared = git_folders(root)
    # Naming the file makes git read it even in a checkout that belongs to another user, as in a container.
    urls = ask_git(root, timeout, "config", "--file", str(shared / "config"), "--get-all", f"remote.{remote}.url")
    first_url = (urls or "").partition("\n")[0].rstrip("/").removesuffix("/.").removesuffix("/.git")
    if name := re.split(r"[/:\\]", first_url)[-1].removesuffix(".git"):
        return name
    if own == shared:
        return root.name
    if shared.name.startswith("."):  # shop/.git, or shop/.bare
        return shared.parent.name
    return shared.name.removesuffix(".git")


def checked_out(root: Path) -> str:
    """Return the branch that is checked out. With none, return a linked worktree's name, or else ""."""
    own, shared = git_folders(root)
    return _symbolic_ref(own / "HEAD", "refs/heads/") or ("" if own == shared else f"worktree-{own.name}")


def default_branch(root: Path, remote: str) -> str:
    """Return the remote's default branch as this clone last saw it, or "" if it does not know."""
    folder = f"refs/remotes/{remote}/"
    return _symbolic_ref(git_folders(root)[1] / folder / "HEAD", folder)


def _symbolic_ref(file: Path, prefix: str) -> str:
    try:
        name = file.read_bytes().decode("utf-8", "replace").strip().partition(f"ref: {prefix}")[2]
    except (OSError, ValueError):
        return ""
    if name == ".invalid":  # The refs are in a reftable, which only git can read.
        return (ask_git(file.parent, 10, "branch", "--show-current") or "").strip()
    return name


def ignored_paths(root: Path, timeout: int, paths: Collection[str]) -> set[str]:
    """Return those of these paths that git ignores. A tracked file is never ignored."""
    asked = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)  # `./` keeps a leading `:` literal.
    answer = ask_git(root, timeout, "check-ignore", "-z", "--stdin", input=asked) if paths else ""
    return {path.removeprefix("./") for path in (answer or "").split("\0") if path}


def main_worktree(root: Path) -> Path:
    """Return the checkout that a linked worktree belongs to, or a bare repository's folder, or else `root`."""
    own, shared = git_folders(root)
    if own.resolve().parent != shared / "worktrees":
        return root
    return shared.parent if shared.name == ".git" else shared


def git_folders(root: Path) -> tuple[Path, Path]:
    """Return this checkout's git folder, and the one that all linked worktrees share."""
    own = root / ".git"
    try:
        if own.is_file():
            own = root / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
        return own, (own / os.fsdecode((own / "commondir").read_bytes()).strip()).resolve()
    except (OSError, ValueError):
        return own, own


class Git:
    """Runs git commands in one repository, with a scratch folder for temporary files."""

    def __init__(self, root: Path, timeout: int, scratch: Path) -> None:
        try:
            from git.cmd import Git as GitPython
        except ImportError:
            raise MemdraftError("git is not installed. Install it, and run again.") from None
        self.root, self.timeout, self.scratch = root, timeout, scratch
        self._runner = GitPython(root)
        self._runner.update_environment(**ENVIRONMENT)
        self.unwritten: dict[str, bytes] = {}
        """New blobs by hash. They reach the object store only when a commit needs them."""
        self._readers: dict[str, Any] = {}
        """The running `git cat-file` processes, by option."""

    def run(self, *arguments: str, input: bytes = b"", env: Mapping[str, str] | None = None) -> GitResult:
        """Run a command and return its result, whether or not it failed."""
        return _wait_for(self._start(*arguments, env=env), arguments[0], input, self.timeout)

    def output(self, *arguments: str, input: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        """Run a command and return its output. Raise an error if it fails."""
        result = self.run(*arguments, input=input, env=env)
        if result.code:
            raise MemdraftError(f"`git {arguments[0]}` failed: {safe_message(result.err)}\nMend that, and run again.")
        return result.out.decode("utf-8", "surrogateescape").removesuffix("\n")

    def output_or_empty(self, *arguments: str) -> str:
        """Run a command and return its output, or an empty string if it fails."""
        result = self.run(*arguments)
        return "" if result.code else result.out.decode("utf-8", "replace").strip()

    def check_version(self) -> None:
        """Raise an error that names the version needed, if this git is older."""
        found = re.search(r"(\d+)\.(\d+)", self.output("version"))
        if found and (int(found[1]), int(found[2])) < OLDEST_GIT:
            needed = ".".join(map(str, OLDEST_GIT))
            raise MemdraftError(f"pull requests need git {needed} or later, and this is {found[0]}. Upgrade git.")

    def remote_url(self, remote: str) -> str:
        """Return a remote's URL, or an empty string if there is no such remote."""
        return self.output_or_empty("config", "--get", f"remote.{remote}.url")

    def has_commit(self, commit: str) -> bool:
        """Return whether this clone has the commit."""
        return not self.run("cat-file", "-e", f"{commit}^{{commit}}").code

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Return whether `older` is in the history of `newer`."""
        return not self.run("merge-base", "--is-ancestor", older, newer).code

    def is_shallow(self) -> bool:
        """Return whether this clone lacks part of its history."""
        return self.output_or_empty("rev-parse", "--is-shallow-repository") == "true"

    def read_blob(self, name: str, limit: int) -> bytes | None:
        """Return a blob's bytes, or None if it holds more than `limit`."""
        if name in self.unwritten:
            return self.unwritten[name]
        if self._request_object("--batch-check", name) > limit:
            return None
        size = self._request_object("--batch", name)
        with_newline = self._readers["--batch"].stdout.read(size + 1)
        return bytes(with_newline[:-1])

    def add_blob(self, data: bytes, like: str) -> str:
        """Keep new content in memory, and return the hash that git will give it.

        `like` is the hash of any object. Its length tells whether the repository uses SHA-1 or SHA-256.
        """
        algorithm = "sha1" if len(like) == 40 else "sha256"
        name = hashlib.new(algorithm, b"blob %d\0" % len(data) + data).hexdigest()
        self.unwritten[name] = data
        return name

    def fetch_into_scratch(self) -> None:
        """Make later fetches write to the scratch folder, so that the repository stays as it is.

        That includes the record of how deep a shallow clone is. Only git's common folder is replaced,
        so the refs, the index and any `includeIf` are still the repository's.
        """
        real = self.root / self.output("rev-parse", "--git-common-dir")
        copy = self.scratch / "common"
        for folder in ("objects/info", "refs"):
            (copy / folder).mkdir(parents=True)
        (copy / "objects/info/alternates").write_bytes(os.fsencode(real / "objects") + b"\n")
        if (real / "shallow").exists():
            (copy / "shallow").write_bytes((real / "shallow").read_bytes())
        # git reads a repository's format without following includes, so those settings are copied.
        format_keys = r"^(core\.repositoryformatversion|extensions\.)"
        settings = self.output_or_empty("config", "--local", "--get-regexp", format_keys).splitlines()
        for setting in [*settings, f"include.path {real / 'config'}"]:
            key, _, value = setting.partition(" ")
            self.output("config", "--file", str(copy / "config"), key, value or "true")
        self._runner.update_environment(GIT_COMMON_DIR=str(copy), GIT_OBJECT_DIRECTORY=str(copy / "objects"))

    def close(self) -> None:
        """Stop the processes that read objects."""
        for reader in self._readers.values():
            reader.kill()
            reader.communicate()

    def _start(self, *arguments: str, env: Mapping[str, str] | None = None) -> Any:
        return self._runner.execute([*GIT, *arguments], istream=subprocess.PIPE, as_process=True, env=env)

    def _request_object(self, option: str, name: str) -> int:
        """Ask `git cat-file` for an object, and return its size. GitPython's reader refuses SHA-256 hashes."""
        if option not in self._readers:
            self._readers[option] = self._start("cat-file", option)
        reader = self._readers[option]
        reader.stdin.write(f"{name}\n".encode())
        reader.stdin.flush()
        header = reader.stdout.readline().split()  # hash, type, size
        if len(header) != 3:
            raise MemdraftError(f"git cannot read the object {name}. Check the clone with `git fsck`, and run again.")
        return int(header[2])


@contextmanager
def open_repository(root: Path, timeout: int, *, read_only: bool = False) -> Iterator[Git]:
    """Yield a `Git` for the repository at `root`. With `read_only`, even a fetch leaves no trace."""
    import tempfile

    if not (root / ".git").exists():
        raise MemdraftError("this folder is not a git repository. Run `git init` and add a remote, or leave out --pr.")
    with tempfile.TemporaryDirectory(prefix="memdraft-", ignore_cleanup_errors=True) as scratch:
        git = Git(root, timeout, Path(scratch))
        try:
            git.check_version()
            if read_only:
                git.fetch_into_scratch()
            yield git
        finally:
            git.close()
