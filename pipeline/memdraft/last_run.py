"""Reuse the result of the last run when nothing that it depended on has changed.

Nobody lists those dependencies. A run learns about the repository only from its `Project`, its `Tree` and `ask_git`,
which tests/test_caches.py holds. So the project's fields are the key, and each question to the tree or to git is
recorded with a hash of its answer. The next run asks them again in order, and stops at the first that differs.
"""

import hashlib
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from memdraft.errors import FileError
from memdraft.files.sealed import read_sealed, write_sealed
from memdraft.files.writing import CACHE, ignored_folder
from memdraft.git import ask_git, listening_to_git
from memdraft.project import Checkout, Project
from memdraft.tree import MAX_STORED, Skip

Answer = TypeVar("Answer")
Question = tuple[Any, ...]
"""The name of a `Checkout` method, or "git", and then the arguments."""
Asked = tuple[Question, bytes]
"""A question and the hash of its answer."""

FILE = "last-run"


class RecordingCheckout(Checkout):
    """The working tree, which notes each question that it is asked."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.asked: dict[Asked, None] = {}
        """An ordered set. A file that changed during the run is in it twice, and so can never match."""

    def read(self, path: str, limit: int = MAX_STORED) -> bytes | None:
        """Return a file's bytes, or None if there is no such file. Raise FileError if it cannot be read."""
        return self._ask(super().read, path, limit)

    def entries(self, folder: str) -> dict[str, bool]:
        """Map each name in a folder to whether it is a folder itself."""
        return self._ask(super().entries, folder)

    def has(self, path: str) -> bool:
        """Tell whether there is a file, a folder or a link at a path."""
        return self._ask(super().has, path)

    def real(self, path: str) -> str:
        """Return a path with its links resolved."""
        return self._ask(super().real, path)

    def files(self, path: str, skip: Skip | None = None) -> list[str]:
        """List the files at or below a path. A function cannot be stored, so the names that it skipped stand for it."""
        skipped: set[str] = set()

        def skip_and_note(name: str) -> bool:
            if skip and skip(name):
                skipped.add(name)
            return name in skipped

        try:
            listed = super().files(path, skip_and_note)
        except FileError as error:
            self._note(("files", path, *sorted(skipped)), error)
            raise
        self._note(("files", path, *sorted(skipped)), listed)
        return listed

    def expect(self, written: Mapping[str, bytes | None]) -> None:
        """Make the result depend on these files staying as the run wrote them."""
        for path, data in written.items():
            self._note(("read", path, MAX_STORED), data)

    def note_git(self, folder: Path, request: tuple[Any, ...], answer: str | None) -> None:
        """Note a question that git has answered."""
        self._note(("git", os.path.relpath(folder, self.root), *request), answer)

    def _ask(self, method: Callable[..., Answer], *arguments: Any) -> Answer:
        question = (method.__name__, *arguments)
        try:
            answer = method(*arguments)
        except FileError as error:
            self._note(question, error)
            raise
        self._note(question, answer)
        return answer

    def _note(self, question: Question, answer: object) -> None:
        self.asked[question, _hash(answer)] = None


class LastRun:
    """The stored run of a project with some options. There is one at a time."""

    def __init__(self, project: Project, options: object) -> None:
        self.root = project.root
        self.key = ascii(({**project._asdict(), "tree": None}, options))
        stored: tuple[list[Asked], Any] = read_sealed(self.root, FILE, self.key) or ([], None)
        self.asked, self._result = stored

    def result(self) -> Any:
        """Return the stored result if every question still has the same answer, or else None."""
        tree = Checkout(self.root)
        is_current = all(_hash(_answer(tree, *question)) == answer for question, answer in self.asked)
        return self._result if is_current else None

    def replace(self, run: Callable[[RecordingCheckout], Answer]) -> Answer:
        """Call `run` with a tree that records, and store its result, which must be plain data without secrets."""
        with suppress(FileError):  # Made later, the folder would change the root's listing behind the run's back.
            ignored_folder(self.root, CACHE)
        tree = RecordingCheckout(self.root)
        with listening_to_git(tree.note_git):
            result = run(tree)
        screened = {question for question, _ in self.asked}
        is_safe = not _names_a_secret([question for question, _ in tree.asked if question not in screened])
        write_sealed(self.root, FILE, (list(tree.asked), result) if is_safe else None, self.key)
        return result


def _answer(tree: Checkout, name: str, path: str, *rest: Any) -> object:
    """Ask a recorded question again."""
    if name == "git":
        timeout, arguments, input, only_lines = rest
        return ask_git(Path(tree.root, path), timeout, *arguments, input=input, only_lines=only_lines)
    try:
        return tree.files(path, set(rest).__contains__) if name == "files" else getattr(tree, name)(path, *rest)
    except FileError as error:
        return error


def _names_a_secret(questions: list[Question]) -> bool:
    """Tell whether a question is unsafe to store, as when a folder's name holds a token."""
    from memdraft.screen import screen

    words: list[str] = []
    for name, path, *rest in questions:
        if name == "git":
            _, arguments, input, _ = rest
            words += [path, *arguments, *os.fsdecode(input).split("\0")]
        else:
            words += [path, *rest] if name == "files" else [path]
    return bool(screen("\n".join(dict.fromkeys(words))).hits)


def _hash(answer: object) -> bytes:
    if isinstance(answer, bytes):
        return hashlib.sha256(answer).digest()[:16]
    spelled = f"error {answer!s}" if isinstance(answer, FileError) else answer
    return b"=" + hashlib.sha256(ascii(spelled).encode()).digest()[:16]
