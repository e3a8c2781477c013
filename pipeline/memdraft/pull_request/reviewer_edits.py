"""Merge the edits that people made on the rolling branch into the files that memdraft would write."""

from memdraft.canon.layout import configured_files_and_archives, is_archive, is_page
from memdraft.canon.ledger import LEDGER
from memdraft.canon.three_way_merge import Conflict, either, merge_entries
from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.pull_request.branch import Branch
from memdraft.pull_request.commit_tree import FILE, Blob, Changes, CommitTree
from memdraft.pull_request.exports import with_exports_of
from memdraft.pull_request.pending import replay, without_orphans
from memdraft.tree import MARKDOWN, is_under

TEXT_MODES = (FILE, "100755")


def conflict_error(path: str) -> FileError:
    """Return the error for a file that both a reviewer and the base branch changed."""
    cure = "Merge the base into the rolling branch, settle this file, push, and run again. Nothing was pushed."
    return FileError(path, f"a person's edit on the rolling branch conflicts with the base branch. {cure}")


class ReviewerEdits:
    """How a branch differs from what memdraft alone would have put on it."""

    def __init__(self, branch: Branch) -> None:
        written = [proposal for proposal in branch.trailers.proposals if proposal.change.text]
        self.expected = without_orphans(replay(branch.start, branch.config, written), branch.config)
        self.found = with_exports_of(without_orphans(branch.tip, branch.config), self.expected)
        self.paths = [path for path in self.found.since(self.expected) if path != self.found.real(LEDGER)]
        if any(map(is_archive, self.paths)):
            # An archive quotes the title of what replaced an entry, so it is behind once a person edits that title.
            proposed = replay(branch.start, branch.config, map(branch.as_last_written, written))
            edited = self.found.since(proposed)
            self.paths = [path for path in self.paths if path in edited or not is_archive(path)]

    def merged_into(self, tree: CommitTree, config: Config) -> CommitTree:
        """Return `tree` with the reviewers' edits merged in."""
        onto = with_exports_of(tree, self.expected)  # Exports are made anew afterwards, so they must not conflict.
        return tree.changed({path: self._merge(path, onto, config) for path in self.paths})

    def _merge(self, path: str, tree: CommitTree, config: Config) -> Blob | None:
        by_entry = _lists_entries(path, tree, config)
        try:
            return merge_file(path, (self.expected, self.found, tree), by_entry=by_entry)
        except Conflict:
            raise conflict_error(path) from None


def plain_merge(branch: Branch, base: CommitTree, settled: CommitTree) -> CommitTree:
    """Merge the branch and the base as git would. A file with a conflict is taken from `settled`."""
    changes: Changes = {}
    for path in branch.tip.since(branch.start):
        try:
            changes[path] = merge_file(path, (branch.start, branch.tip, base), by_entry=False)
        except Conflict:
            changes[path] = settled.blobs.get(path)
    return base.changed(changes)


def merge_file(path: str, trees: tuple[CommitTree, CommitTree, CommitTree], *, by_entry: bool) -> Blob | None:
    """Merge one file. `trees` are the common ancestor and the two sides."""
    blobs = [side.blobs.get(path) for side in trees]
    tree = trees[-1]
    try:
        return either(*blobs)
    except Conflict:
        if any(blob and blob.mode not in TEXT_MODES for blob in blobs):
            raise
    texts = [side.read(path) for side in trees]
    data = merge_entries(path, *texts) if by_entry else _merge_lines(tree, texts)
    mode = either(*(blob.mode if blob else FILE for blob in blobs))
    return None if data is None else Blob(mode, tree.git.add_blob(data, tree.commit))


def _lists_entries(path: str, tree: CommitTree, config: Config) -> bool:
    """Return whether a file holds a list of canon entries, which can be merged by id."""
    own = [tree.real(name) for name in configured_files_and_archives(config)]
    in_folder = is_under(path, tree.real(config.canon_root)) if config.canon_root else config.is_in_canon_folder(path)
    inside = in_folder and path.lower().endswith(MARKDOWN)
    return (inside or path in own) and not is_page(config, path)


def _merge_lines(tree: CommitTree, texts: list[bytes | None]) -> bytes:
    """Merge the ancestor's text and the two sides' line by line, with `git merge-file`."""
    ancestor, ours, theirs = (tree.git.scratch / name for name in ("ancestor", "ours", "theirs"))
    for file, text in zip((ancestor, ours, theirs), texts, strict=True):
        if text is None:
            raise Conflict
        file.write_bytes(text)
    result = tree.git.run("merge-file", "--stdout", str(ours), str(ancestor), str(theirs))
    if result.code:
        raise Conflict
    return result.out
