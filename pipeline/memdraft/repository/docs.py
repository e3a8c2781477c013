"""Find the repository's own documentation, and read a page as passages of sentences."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memdraft.errors import FileError
from memdraft.files.encoding import decode
from memdraft.ingest.find_notes import is_note
from memdraft.ingest.headings import INVERTING, NEGATED, RIGHT_WAY, plain_heading
from memdraft.ingest.labels import first_word
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block, parse_blocks
from memdraft.markdown.export_marks import without_exports
from memdraft.markdown.front_matter import header_length
from memdraft.markdown.inline import CODE_SPAN, unbolded, without_code
from memdraft.project import Project
from memdraft.repository.file_listing import NEVER_LISTED, FileListing
from memdraft.sources import is_clutter
from memdraft.tree import MIB, work_tree

MAX_PAGE = 2 * MIB
MIN_CELL_WORDS = 4
ENDINGS = (".md", ".mdx", ".markdown")
DOC_FOLDERS = frozenset(("docs", "doc"))
NOT_OURS = NEVER_LISTED | frozenset(
    "vendor vendors vendored _vendor third_party third-party thirdparty pods fixtures __fixtures__ testdata".split()
)
GUIDE = lazy(r"(?:agents|claude|(?:readme|contributing)(?:[._-][\w.-]*)?)\.\w+")
LINK = lazy(r"!?\[([^\[\]]{0,300})\]\([^()\s]{0,500}\)")
SENTENCE_END = lazy(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?][*_)\"”]*\s+|[。！？]")
LABEL = lazy(r"(?i)^(?:problem|symptom|(?:root )?cause|fix|solution|why|how(?: to apply)?|learning|action|lesson): ")
WITHDRAWN = lazy(r"(?s)~~.{1,2000}?~~|<(del|s|strike)>.{1,2000}?</\1>|<!--.{0,2000}?-->")


class Sentence(NamedTuple):
    """Holds one sentence of prose, or one line of code."""

    line: int
    text: str


class Passage(NamedTuple):
    """Holds the sentences of one paragraph, heading, table row or code block."""

    sentences: list[Sentence]
    headings: tuple[str, ...]
    """Outermost first. A lead-in above a list counts as a heading."""
    is_code: bool = False


def doc_paths(project: Project) -> list[str]:
    """List the READMEs, agent guides, contributing guides and `docs/` pages, those nearest the root first.

    Notes, the canon, vendored files and what git ignores are left out.
    """
    paths = (path for path in _tracked_files(project) if _is_doc(path) and not _is_memory(project, path))
    return sorted(paths, key=lambda path: (path.count("/"), path))


def is_link_to_memory(project: Project, path: str) -> bool:
    """Tell whether a page is only a link to a note or to the canon, as `CLAUDE.md` may be to `AGENTS.md`."""
    tree = work_tree(project.tree) or project.tree
    real = tree.real(path) if hasattr(tree, "real") else path
    return real != path and _is_memory(project, real)


def package_of(path: str) -> str:
    """Return the folder that a page is about, with a closing `/`, or "" for the whole repository."""
    package = ""
    for name in path.split("/")[:-1]:
        if name.lower() in DOC_FOLDERS or name.startswith("."):
            break
        package += f"{name}/"
    return package


def _is_forbidden(text: str, headings: Sequence[str]) -> bool:
    """Tell whether a heading, such as "Anti-patterns", says not to do what a text says."""
    plain = map(plain_heading, reversed(headings))
    ruling = next((heading for heading in plain if INVERTING.match(heading) or RIGHT_WAY.match(heading)), "")
    return bool(ruling) and not RIGHT_WAY.match(ruling) and first_word(text) not in NEGATED


def context_of(text: str, context: str, headings: Sequence[str]) -> str:
    """Return the headings that a text needs, in words that the matcher reads as a ban wherever they are one."""
    if not _is_forbidden(text, headings) or first_word(context) in NEGATED:
        return context
    limits = [heading for heading in context.split(": ") if heading and not INVERTING.match(heading)]
    return ": ".join([*limits, "Never"])


def _tracked_files(project: Project) -> Sequence[str]:
    """List the files that git tracks or would track. A commit holds no others."""
    on_disk = work_tree(project.tree)
    if not on_disk:
        return project.tree.files("")
    from memdraft.git import ask_git

    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--")
    patterns = (f":(icase)*{ending}" for ending in ENDINGS)
    answer = ask_git(Path(on_disk.root), project.config.timeout, *listing, *patterns)
    if answer is not None:
        return list(set(answer.split("\0")))
    files = FileListing(on_disk)
    return [path for path in files.files if _is_doc(path) and not files.is_ignored(path)]


def _is_doc(path: str) -> bool:
    *folders, name = path.lower().split("/")
    if not (name.endswith(ENDINGS) and path.isprintable()) or name.endswith(".local.md"):
        return False
    is_ours = NOT_OURS.isdisjoint(folders) and not any(map(is_clutter, folders))
    return is_ours and bool(GUIDE.fullmatch(name) or DOC_FOLDERS.intersection(folders))


def _is_memory(project: Project, path: str) -> bool:
    config = project.config
    return config.is_in_canon_folder(path) or path in config.configured_files or is_note(config, path)


def page_text(path: str, data: bytes) -> str:
    """Return a page's text with its front matter and what memdraft exported left blank, or "" if it is no text."""
    try:
        text = without_exports(decode(path, data))
    except FileError:
        return ""
    lines = text.split("\n")
    header = header_length(lines)
    return "\n".join([*[""] * header, *lines[header:]])


def read_passages(text: str) -> list[Passage]:
    """Split Markdown into passages, without comments and struck-out words. What nests too deep gives none."""
    try:
        return list(_passages(parse_blocks("", text, comments=True), ()))
    except FileError:
        return []


def _passages(blocks: Sequence[Block], above: tuple[str, ...]) -> Iterator[Passage]:
    levels: dict[int, str] = {}
    lead_in: tuple[str, ...] = ()
    for block in blocks:
        if block.kind == "heading":
            levels = {level: text for level, text in levels.items() if level < block.level}
        headings = (*above, *levels.values())
        if block.kind in ("heading", "paragraph"):
            yield Passage(_sentences(block.text, block.first), headings)
        elif block.kind == "code":
            lines = enumerate(block.text.split("\n")[1:-1], block.first + 1)
            code = [Sentence(min(number, block.last), line.strip()) for number, line in lines if line.strip()]
            yield Passage(code, headings, is_code=True)
        elif block.kind == "table":
            yield from _rows(block.children, (*headings, *lead_in))
        else:
            yield from _passages(block.children, (*headings, *lead_in))
        if block.kind == "heading":
            levels[block.level] = block.text
        lead_in = (unbolded(block.text),) if block.kind == "paragraph" and _leads_in(block.text) else ()


def _leads_in(text: str) -> bool:
    return unbolded(text).endswith((":", "：")) or (text.startswith("**") and text.endswith("**"))


def _rows(rows: Sequence[Block], headings: tuple[str, ...]) -> Iterator[Passage]:
    """Yield each row of a table as a note's row reads: its first cell, and then the others with their columns.

    The first column's name counts as a heading. A cell that is a whole sentence is also a passage by itself.
    """
    columns = [cell.text for cell in rows[0].children]
    for row in rows[1:]:
        cells = [(column, cell.text) for column, cell in zip(columns, row.children, strict=False) if cell.text]
        if not cells:
            continue
        (first_column, subject), *others = cells
        is_named = len(others) > 1 or any(INVERTING.match(plain_heading(column)) for column, _ in others)
        details = "; ".join(f"{column}: {text}" if is_named else text for column, text in others)
        yield Passage(_sentences(f"{subject} — {details}", row.first), (first_column, *headings))
        for column, text in cells:
            if text.count(" ") >= MIN_CELL_WORDS - 1:
                yield Passage(_sentences(text, row.first), (*headings, subject, column))


def _sentences(text: str, first: int) -> list[Sentence]:
    """Split a paragraph that starts on line `first`. A link counts as its words, and a label such as "Fix:" goes."""
    text = WITHDRAWN.sub(lambda match: "\n" * match[0].count("\n"), LINK.sub(r"\1", text))
    ends = [match.end() for match in SENTENCE_END.finditer(without_code(text))]
    sentences, line = [], first
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        part = text[start:end]
        if words := CODE_SPAN.sub(r"\2", unbolded(part)).split():
            sentences.append(Sentence(line, LABEL.sub("", " ".join(words))))
        line += part.count("\n")
    return sentences
