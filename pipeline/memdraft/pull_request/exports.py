"""Keep the exports on the rolling branch in step with its canon."""

from contextlib import suppress

from memdraft.errors import ConfigError, FileError
from memdraft.export.agents import AGENTS_MD
from memdraft.export.seal import block_of, is_hand_edited, with_block
from memdraft.export.sync import exported_paths, plan_exports
from memdraft.files.encoding import decode, decode_exact
from memdraft.project import Project
from memdraft.pull_request.commit_tree import Changes, CommitTree


def with_exports(project: Project, tree: CommitTree) -> tuple[CommitTree, list[str]]:
    """Return `tree` with the exports of its canon, and a warning for each that has to stay as it is."""
    project = project._replace(tree=tree)
    with suppress(ConfigError):  # A reviewer may have switched a target on. If they broke the file, the base's holds.
        project = project.at(tree)
    exports = plan_exports(project)
    return tree.edited(exports.edits), [f"on the rolling branch, {problem}" for problem in exports.blocked]


def with_exports_of(tree: CommitTree, other: CommitTree) -> CommitTree:
    """Return `tree` with the exports that `other` has, but for those that a person has edited.

    What then differs between the two is a person's work, and not what an earlier run exported.
    """
    changes: Changes = {}
    for path in {*exported_paths(tree), *exported_paths(other)}:
        with suppress(FileError, UnicodeEncodeError):  # A file that cannot be read is taken for a person's.
            text, encoding = decode_exact(path, tree.read(path) or b"")
            export = block_of(text) if path == AGENTS_MD else text
            if export and is_hand_edited(export):
                continue
            real = tree.real(path)
            if path == AGENTS_MD:
                data = with_block(text, block_of(decode(path, other.read(path) or b""))).encode(encoding)
                changes[real] = tree.blob_for(path, data) if data or real in other.blobs else None
            else:
                changes[real] = other.blobs.get(real)
    return tree.changed(changes)
