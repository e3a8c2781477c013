"""Compare the files that agents load with what the canon calls for, and work out the edits. Nothing is written here."""

from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from memdraft.canon.edit import Edits
from memdraft.canon.store import Canon
from memdraft.config.options import EXPORT_TARGETS
from memdraft.errors import FileError
from memdraft.export.agent_loading import AGENTS_MD, CLAUDE_MD, Readers
from memdraft.export.checksums import block_text, content_hash, file_text, is_hand_edited, is_in_step
from memdraft.export.entries import exportable
from memdraft.export.hand_edits import describe_edit
from memdraft.export.target import ExportInputs, Page, Rendered, Target
from memdraft.files.encoding import decode_exact, split_lines
from memdraft.ingest.find_notes import problem
from memdraft.markdown.export_marks import END, block_lines, block_of, is_export, with_block
from memdraft.markdown.fences import unclosed_fence
from memdraft.markdown.inline import counted
from memdraft.model import Problem
from memdraft.project import Project
from memdraft.repository.cited_paths import PathChecker
from memdraft.repository.file_listing import FileListing
from memdraft.tree import MARKDOWN, Folders, Overlay, Tree, real_path

TARGETS: dict[str, Target] = {
    name: import_module(f"memdraft.export.{name.replace('-', '_')}") for name in EXPORT_TARGETS
}
"""The module of each of `export.targets`. A target may look at what those before it hold."""
OVERRIDE = "AGENTS.override.md"
CURE = "Run `memdraft export`."
MISSING = f"this export is missing. {CURE}"
BEHIND = f"this export is behind the canon. {CURE}"
UNWANTED = f"this export is no longer called for. {CURE}"


class Exports(NamedTuple):
    """What the canon calls for, and how the files differ from that."""

    rendered: dict[str, Rendered]
    edits: Edits
    """The files to write, or with None to delete, by their paths with links resolved."""
    behind: list[Problem]
    """What `edits` would mend."""
    blocked: list[Problem]
    """The exports that are left as they are: edited by hand, or not to be read or written."""

    def summary(self, *, only_incomplete: bool = False) -> list[str]:
        """Say for each target how many entries it holds, and how many it leaves out and why."""
        lines = []
        for name, (pages, left_out) in self.rendered.items():
            held = counted(sum(len(page.items) for page in pages), "entry", "entries")
            place = pages[0].path if len(pages) == 1 else counted(len(pages), "file")
            line = f"{name}: {held} in {place}." if pages else f"{name}: nothing to write."
            reasons = [f"{count} {reason}" for reason, count in Counter(left_out.values()).most_common()]
            if reasons:
                lines.append(f"{line} Left out: {'; '.join(reasons)}.")
            elif not only_incomplete:
                lines.append(line)
        return lines


def plan_exports(project: Project, pending: Edits | None = None, *, force: bool = False) -> Exports:
    """Work out the edits that bring the exports in step with the canon, as it will be after `pending`.

    With `force`, hand edits are written over.
    """
    tree = project.tree
    if pending:
        tree = Overlay(tree, pending | {real_path(tree, path): data for path, data in pending.items()})
    exports = Exports(_render(project, tree), {}, [], [])
    wanted = {page.path: page for rendered in exports.rendered.values() for page in rendered.pages}
    seen: set[str] = set()
    for path in [*wanted, *exported_paths(tree)]:
        try:
            real = real_path(tree, path)
            if real not in seen:
                seen.add(real)
                _compare(exports, tree, path, wanted.get(path), force)
        except FileError as error:
            exports.blocked.append(problem(error))
    return exports


def drift(project: Project) -> list[Problem]:
    """Report each export that is missing, behind the canon, no longer wanted, or edited by hand."""
    exports = plan_exports(project)
    return sorted([*exports.behind, *exports.blocked], key=lambda found: found.path)


def loading_obstacles(project: Project, exports: Exports) -> list[str]:
    """Say what keeps exports that are in step from reaching an agent."""
    listing, found = FileListing(project.tree), []
    for pages, _ in exports.rendered.values():
        if ignored := next((page.path for page in pages if listing.is_ignored(page.path)), ""):
            found.append(f"git ignores {ignored}, so no other clone gets it. Make an exception in .gitignore.")
    if "agents-md" in exports.rendered and listing.has(OVERRIDE):
        found.append(f"Codex loads {OVERRIDE} in place of {AGENTS_MD}, and so misses the export. Merge the two.")
    twins = [name for name in Folders(project.tree).entries("") if name.lower() == AGENTS_MD.lower()]
    if "agents-md" in exports.rendered and (twin := next((name for name in twins if name != AGENTS_MD), "")):
        found.append(f"{twin} and {AGENTS_MD} are one file on macOS and Windows. Keep only the name {AGENTS_MD}.")
    return found


def loaded_ids(project: Project) -> set[str]:
    """Return the ids of the entries that some target holds."""
    pages = [page for rendered in _render(project, project.tree).values() for page in rendered.pages]
    return {item.entry.id for page in pages for item in page.items}


def exported_paths(tree: Tree) -> Iterator[str]:
    """Yield the files that hold an export, of any target. One that cannot be read is somebody else's."""
    for place in (place for target in TARGETS.values() for place in target.PLACES):
        try:
            paths = [path for path in tree.files(place) if path.endswith(MARKDOWN)]
        except FileError:
            continue
        yield from (path for path in paths if _holds_export(tree, path))


def _holds_export(tree: Tree, path: str) -> bool:
    try:
        data = tree.read(path) or b""
        return bool(block_of(decode_exact(path, data)[0])) if path == AGENTS_MD else is_export(data)
    except FileError:
        return False


def _render(project: Project, tree: Tree) -> dict[str, Rendered]:
    if not project.config.export_targets:
        return {}
    canon = Canon(tree, project.config)
    inputs = ExportInputs(canon, exportable(canon, PathChecker(project), project.today))
    for name, target in TARGETS.items():
        if name in project.config.export_targets:
            inputs.rendered[name] = target.render(inputs)
    return inputs.rendered


def _compare(exports: Exports, tree: Tree, path: str, page: Page | None, force: bool) -> None:
    """Record what one file needs. `page` is None for an export that is no longer wanted."""
    real, is_block = real_path(tree, path), path == AGENTS_MD
    text, encoding = decode_exact(path, tree.read(real) or b"")
    found = block_of(text) if is_block else text.replace("\r\n", "\n")
    wanted = ""
    if page:
        wanted = block_text(page.body) if is_block else file_text(page.front_matter, page.body)
    first_line = _block_start(text) if is_block else 1

    if found and wanted and is_in_step(found, wanted):
        return
    says_the_same = bool(found and wanted) and content_hash(found) == content_hash(wanted)
    if found and not says_the_same and is_hand_edited(found) and not force:
        line, message = describe_edit(found, wanted, page.items if page else ())
        exports.blocked.append(Problem(path, first_line + line, message))
        return

    if is_block:
        new = with_block(text, wanted)
        data = _encoded(path, new, encoding) if new or _is_referred_to(tree) else None
    else:
        data = wanted.encode() or None
    exports.edits[real] = data
    state = BEHIND if found else MISSING
    exports.behind.append(Problem(path, None, state if wanted else UNWANTED))


def _block_start(text: str) -> int:
    """Return the line on which the block starts or would start. Refuse a file in which it has no clear place."""
    lines = [line.rstrip() for line in split_lines(text)]
    block = block_lines(lines)
    if block and lines[block[-1]] != END:
        raise FileError(AGENTS_MD, f"the exported block is never closed. Put {END} after it.", block.start + 1)
    if block and (second := block_lines(lines[block.stop :])):
        line = block.stop + second.start + 1
        raise FileError(AGENTS_MD, "this is a second exported block, which would never be updated. Delete it.", line)
    if not block and (line := unclosed_fence(lines)):
        raise FileError(AGENTS_MD, "this code fence is never closed, so no export can follow it. Close it.", line)
    return (block.start if block else len(lines)) + 1


def _encoded(path: str, text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        raise FileError(path, "this file's encoding cannot hold the canon's text. Save it as UTF-8.") from None


def _is_referred_to(tree: Tree) -> bool:
    """Tell whether deleting an emptied `AGENTS.md` would leave a link that leads nowhere."""
    readers = Readers(tree)
    real = readers.real(AGENTS_MD)
    return real != AGENTS_MD or any(readers.real(name) == real for name in (*CLAUDE_MD, "GEMINI.md"))
