"""Ask git what became of entries and ledger rows. Without git, or beyond a shallow clone, there is no answer."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memdraft.canon.entry import decoded
from memdraft.canon.ledger import LEDGER, Key, Ledger, checked_row, key_of
from memdraft.errors import FileError
from memdraft.lazy_regex import lazy
from memdraft.model import Json
from memdraft.tree import Tree, WorkTree, base_tree

MAX_COMMITS = 1000
MAX_REVERTS = 100
MESSAGE_LINES = "--format=%H >%b%n%H %s"
"""Puts a commit's name before the first line of its body, and before its subject."""
REVERT = lazy(
    r"(?i)^[0-9a-f]{40,} (?:>This reverts commit|>Reverts \S*#\d"
    r"|(?!>).*\b(?:revert\w*|undo|back(?:ed)? out|roll(?:ed)? ?back)\b)"
)
TRACKED_ID = lazy(r"(?m)(?:<!--|\||^)[ \t]*id:[ \t]*([^|\s][^|\n]*?)[ \t\r]*(?=\||-->|$)")
PLAIN_LOG = ("log", "--no-merges", "--no-show-signature", "--no-color")
PLAIN_DIFF = ("-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-prefix")
WITH_DIFFS = (*PLAIN_DIFF, "--root", "--format=%x00%H")
"""Makes `git log` print what `_diffs` reads."""


class Trace(NamedTuple):
    """Holds the last thing that a commit other than a merge did to an entry's comment."""

    commit: str
    file: str
    event: str
    """written, removed, or removed with its file"""


class FileDiff(NamedTuple):
    """Holds the lines that one commit added to a file and removed from it."""

    commit: str
    path: str
    added: str
    removed: str
    deletes_file: bool


def tracked_ids(text: str) -> set[str]:
    """Return the ids in a text's tracking comments, whether or not those are read as entries."""
    return set(map(decoded, TRACKED_ID.findall(text)))


class History:
    """The commits that lead to a tree: to HEAD for the working tree, or to the commit that a tree was read from."""

    def __init__(self, tree: Tree, timeout: int) -> None:
        self.tree: Any = base_tree(tree)
        self.timeout = timeout
        self.tip: str = getattr(self.tree, "commit", "HEAD")

    def ask(self, *arguments: str, only_lines: str = "") -> str:
        """Return the output of a read-only git command, or "" if it fails. See `ask_git` for `only_lines`."""
        arguments = ("-c", "core.quotePath=false", *arguments)
        if not isinstance(self.tree, WorkTree):
            result = self.tree.git.run(*arguments) if hasattr(self.tree, "git") else None
            return result.out.decode("utf-8", "surrogateescape") if result and not result.code else ""
        from memdraft.git import ask_git

        return ask_git(Path(self.tree.root), self.timeout, *arguments, only_lines=only_lines) or ""

    @property
    def exists(self) -> bool:
        """Tell whether the tree belongs to a git repository."""
        return self.tree.has(".git") if isinstance(self.tree, WorkTree) else hasattr(self.tree, "git")

    def files_with_comments(self) -> list[str]:
        """List the text files, tracked or not, that seem to hold a tracking comment."""
        search = ("-I", "-l", "-z", "--no-color", "-F", "-e", "decay:active", "-e", "decay:dormant")
        if isinstance(self.tree, WorkTree):
            found = self.ask("grep", "--untracked" if self.exists else "--no-index", *search)
        else:
            found = self.ask("grep", *search, self.tip).replace(f"{self.tip}:", "")
        return sorted(filter(None, found.split("\0")))

    def traces(self, ids: set[str], paths: Iterable[str]) -> dict[str, Trace]:
        """Find what last happened to each of these entries in the files under `paths`."""
        if not self.exists:
            return {}
        tips = [self.tip, "MERGE_HEAD"] if self.tip == "HEAD" else [self.tip]
        options = ("--full-history", "--topo-order", "--ignore-missing", f"-{MAX_COMMITS}")
        log = self.ask(*PLAIN_LOG, *WITH_DIFFS, *options, *tips, "--", *(f":(literal){path}" for path in paths))
        found: dict[str, Trace] = {}
        for diff in _diffs(log):
            for id in tracked_ids(diff.removed) & ids:
                event = "removed with its file" if diff.deletes_file else "removed"
                found.setdefault(id, Trace(diff.commit, diff.path, event))
            for id in tracked_ids(diff.added) & ids:
                if id not in found or found[id].commit == diff.commit:
                    found[id] = Trace(diff.commit, diff.path, "written")
        return found

    def read(self, commit: str, path: str) -> bytes:
        """Return a file as a commit has it, or nothing if it has no such file."""
        return self.ask("cat-file", "blob", f"{commit}:{path}").encode("utf-8", "surrogateescape")

    def is_changed(self, path: str) -> bool:
        """Tell whether a file differs from the last commit's, in more than its line ends."""
        return self.read(self.tip, path).splitlines() != (self.tree.read(path) or b"").splitlines()

    def uncommitted_ids(self, ledger: Ledger) -> set[str]:
        """Return the ids of the entries that drafts have written since the last commit."""
        committed = self._committed_rows()
        return {id for id in _offered(committed, ledger.rows) if ledger.rows[id, ""]["state"] == "proposed"}

    def drafts(self, ledger: Ledger, count: int) -> list[set[str]]:
        """List the ids of the memories that each of the latest drafts offered, newest first.

        Rows that no commit has yet are the newest draft.
        """
        committed = self._committed_rows() if self.exists else {}
        options = ("--first-parent", "-m", "--no-show-signature", "--no-color", f"-{5 * count}")
        log = self.ask("log", *options, *WITH_DIFFS, self.tip, "--", LEDGER) if self.exists else ""
        steps = [(_rows(diff.removed), _rows(diff.added)) for diff in _diffs(log)]
        seen = {key: row for _, after in steps for key, row in after.items()}  # A revert takes its rows away again.
        steps.insert(0, (seen | committed, ledger.rows))
        return list(filter(None, (_offered(before, after) for before, after in steps)))[:count]

    def reverted_rows(self, ledger: Ledger) -> dict[Key, Json]:
        """Return the rejections that reverts imply, since a revert also takes a draft's rows out of the ledger.

        Only a commit whose subject, or git's own line below it, says so is a revert: a person who deletes rows
        by hand wants them asked again. A row that has changed since the revert is a later answer, and stands.
        """
        implied: dict[Key, Json] = {}
        seen: set[Key] = set()
        for diff, by_git in self._ledger_reverts():
            before, after = _rows(diff.removed), _rows(diff.added)
            for key, row in before.items():
                unchanged = key not in seen and ledger.rows.get(key) == after.get(key)
                # "Undo the rejection" may well be a `reopen`, so a changed row counts only in git's own revert.
                is_undone = key not in after or by_git
                if unchanged and is_undone and (rejection := _rejection(row, after.get(key))):
                    implied[key_of(rejection)] = rejection
            seen.update(before, after)
        return {key: row for key, row in implied.items() if key in seen or key not in ledger.rows}

    def _ledger_reverts(self) -> Iterator[tuple[FileDiff, bool]]:
        """Yield what each revert did to the ledger, newest first, and whether `git revert` made it."""
        if not self.exists:
            return
        if self._is_reverting():
            uncommitted = self.ask("diff", "--no-color", *PLAIN_DIFF, "HEAD", "--", LEDGER)
            yield from ((diff, True) for diff in _diffs(f"\0\n{uncommitted}"))
        log = self.ask(*PLAIN_LOG, f"-{MAX_COMMITS}", MESSAGE_LINES, self.tip, "--", only_lines=REVERT.pattern)
        subjects = dict(line.split(" ", 1) for line in log.split("\n") if REVERT.search(line))
        if commits := list(subjects)[:MAX_REVERTS]:
            for diff in _diffs(self.ask(*PLAIN_LOG, *WITH_DIFFS, "--no-walk=unsorted", *commits, "--", LEDGER)):
                yield diff, subjects[diff.commit].startswith('Revert "')

    def _committed_rows(self) -> dict[Key, Json]:
        return _rows(self.read(self.tip, LEDGER).decode("utf-8", "replace"))

    def _is_reverting(self) -> bool:
        """Tell whether the working tree holds a `git revert` that is not committed yet."""
        if not isinstance(self.tree, WorkTree):
            return False
        if self.tree.has(".git/HEAD"):  # Not a linked worktree, so git need not be started.
            return self.tree.has(".git/REVERT_HEAD")
        return bool(self.ask("rev-parse", "--quiet", "--verify", "REVERT_HEAD"))


def _offered(before: dict[Key, Json], after: dict[Key, Json]) -> set[str]:
    """Return the memories that got their first answer, or their first since they were reopened."""
    offered = set()
    for (id, op), row in after.items():
        is_from_note = not op and row.get("digest")  # An entry that a person typed has no digest.
        was_open = (id, op) not in before or before[id, op]["state"] == "reopened"
        if is_from_note and was_open and row["state"] not in ("shown", "reopened"):
            offered.add(id)
    return offered


def _rejection(row: Json, left: Json | None) -> Json | None:
    """Return the row that says no to what `row` recorded. `left` is what the revert put in its place."""
    if row["state"] == "retired":
        return {"id": row["id"], "state": "rejected", "op": "retire"}
    if row["state"] == "reopened" or (left and left["state"] not in ("proposed", "reopened")):
        return None
    is_rewording = left and left["state"] == "proposed" and not row.get("op")
    if row["state"] == "proposed" and not is_rewording:
        return row | {"state": "rejected", "bulk": "reverted"}
    return row if row != left else None  # An answer that the draft only carried still holds.


def _rows(lines: str) -> dict[Key, Json]:
    rows = {}
    for line in filter(str.strip, lines.split("\n")):
        try:
            row = checked_row(line, 0)
        except FileError:
            continue
        if "id" in row:
            rows[key_of(row)] = row
    return rows


def _diffs(log: str) -> Iterator[FileDiff]:
    """Split the output of `git log -p`, keeping its order."""
    for commit in log.split("\0")[1:]:
        name, *files = re.split(r"\ndiff --git ", commit)
        for text in files:
            header, _, hunks = text.partition("\n@@")
            paths = [path for path in re.findall(r"(?m)^(?:---|\+\+\+) ([^\t\n]+)", header) if path != "/dev/null"]
            lines = hunks.split("\n")
            added, removed = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "+-")
            if paths:
                yield FileDiff(name.strip(), paths[0], added, removed, "\ndeleted file mode" in header)
