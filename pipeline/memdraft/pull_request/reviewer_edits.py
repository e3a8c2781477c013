"""Carry people's work on the branch over to the tree that memdraft would build."""

from memdraft.canon.layout import is_page, own_files_and_archives
from memdraft.canon.ledger import LEDGER
from memdraft.canon.three_way_merge import Conflict, either, merge_entries
from memdraft.config import Config
from memdraft.errors import FileError
from memdraft.pull_request.branch import Branch
from memdraft.pull_request.commit_tree import FILE, Blob, Changes, CommitTree
from memdraft.pull_request.pending import replay, without_orphans
from memdraft.tree import MARKDOWN, is_under

TEXT_MODES = (FILE, "100755")


def conflict(path: str) -> FileError:
    cure = "Merge the base into the rolling branch, settle this file, push, and run again. Nothing was pushed."
    return FileError(path, f"a person's edit on the rolling branch conflicts with the base branch. {cure}")


class ReviewerEdits:
    """How a branch differs from what memdraft alone would have put on it."""

    def __init__(self, branch: Branch) -> None:
        written = [proposal for proposal in branch.trailers.proposals if proposal.change.text]
        self.expected = without_orphans(replay(branch.start, branch.config, written), branch.config)
        self.found = without_orphans(branch.tip, branch.config)
        self.paths = [path for path in self.found.since(self.expected) if path != self.found.real(LEDGER)]

    def laid_over(self, tree: CommitTree, config: Config) -> CommitTree:
        return tree.changed({path: self._file(path, tree, config) for path in self.paths})

    def _file(self, path: str, tree: CommitTree, config: Config) -> Blob | None:
        try:
            return _merge_file(path, (self.expected, self.found, tree), by_entry=_lists_entries(path, tree, config))
        except Conflict:
            raise conflict(path) from None


def plain_merge(branch: Branch, base: CommitTree, settled: CommitTree) -> CommitTree:
    """The branch and the base as git would merge them. A file that git could not merge is taken from `settled`."""
    changes: Changes = {}
    for path in branch.tip.since(branch.start):
        try:
            changes[path] = _merge_file(path, (branch.start, branch.tip, base), by_entry=False)
        except Conflict:
            changes[path] = settled.blobs.get(path)
    return base.changed(changes)


def _merge_file(path: str, trees: tuple[CommitTree, CommitTree, CommitTree], *, by_entry: bool) -> Blob | None:
    """`trees` are the ancestor and the two sides."""
    blobs, tree = [side.blobs.get(path) for side in trees], trees[-1]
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
    own = [tree.real(name) for name in own_files_and_archives(config)]
    inside = is_under(path, tree.real(config.canon_root)) and path.lower().endswith(MARKDOWN)
    return (inside or path in own) and not is_page(config, path)


def _merge_lines(tree: CommitTree, texts: list[bytes | None]) -> bytes:
    files = ancestor, ours, theirs = [tree.git.scratch / name for name in ("ancestor", "ours", "theirs")]
    for file, text in zip(files, texts, strict=True):
        if text is None:
            raise Conflict
        file.write_bytes(text)
    done = tree.git.run("merge-file", "--stdout", str(ours), str(ancestor), str(theirs))
    if done.code:
        raise Conflict
    return done.out
