"""Keep the exports on the rolling branch in step with its canon."""

from contextlib import suppress

from memdraft.errors import ConfigError, FileError
from memdraft.export.agent_loading import AGENTS_MD
from memdraft.export.checksums import is_hand_edited
from memdraft.export.sync import Exports, exported_paths, plan_exports
from memdraft.files.encoding import decode, decode_exact
from memdraft.markdown.escape import for_github
from memdraft.markdown.export_marks import block_of, with_block
from memdraft.project import Project
from memdraft.pull_request.commit_tree import Changes, CommitTree
from memdraft.screen import screen

MAX_LISTED = 10


def with_exports(project: Project, tree: CommitTree) -> tuple[CommitTree, Exports]:
    """Return `tree` with the exports of its canon, and what they hold."""
    project = project._replace(tree=tree)
    with suppress(ConfigError):  # A reviewer may have switched a target on. If they broke the file, the base's holds.
        project = project.at(tree)
    exports = plan_exports(project)
    return tree.edited(exports.edits), exports


def exports_notice(exports: Exports | None) -> str:
    """Tell the reviewer that the exports need no review, what they leave out, and which were edited by hand."""
    if not exports or not exports.rendered:
        return ""
    lines = [*exports.summary(only_incomplete=True), *map(str, exports.blocked)][:MAX_LISTED]
    opening = "The files that agents load are generated from the canon. Edit an entry, and its exports follow."
    return "\n".join([opening, *(f"- {for_github(screen(line).text)[:500]}" for line in lines)])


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
