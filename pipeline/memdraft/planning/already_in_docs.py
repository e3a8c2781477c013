"""Close as `known` the memories that the repository's own documentation already says."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence

from memdraft.errors import FileError
from memdraft.files.sealed import read_sealed, write_sealed
from memdraft.ingest.find_notes import safe_path
from memdraft.model import Classification
from memdraft.planning.items import DocLine, PlanItem
from memdraft.project import Project
from memdraft.repository.docs import MAX_PAGE, context_of, doc_paths, is_link_to_memory, package_of

CACHE_FILE = "docs"

Lines = dict[str, int]
"""The line at which one page says each memory, by the memory's hash."""


def close_documented(project: Project, compared: Sequence[PlanItem], items: Sequence[PlanItem], store: bool) -> None:
    """Close each of the `compared` items that a page says, and those of `items` that repeat it.

    One that conflicts with an entry or another memory stays open, since a reviewer has to choose.
    """
    if not (compared and (paths := doc_paths(project))):
        return
    by_hash: dict[str, list[PlanItem]] = {}
    for item in compared:
        if not item.needs_decision:
            by_hash.setdefault(_hash(ascii(_words(item.memory)).encode()), []).append(item)
    memories = {key: _words(same[0].memory) for key, same in by_hash.items()}
    documented = {}
    for path, lines in _search(project, paths, memories, store) if memories else ():
        for key, line in lines.items():
            for item in by_hash[key]:
                if not item.outcome and _speaks_for(path, item.memory):
                    documented[item.id] = DocLine(safe_path(path), line)
                    item.close_as_documented(documented[item.id])
    for item in items if documented else ():
        if item.outcome == "duplicate" and item.duplicate_of in documented:
            item.close_as_documented(documented[item.duplicate_of])


def _words(memory: Classification) -> tuple[str, str]:
    text, origin = memory.candidate.text, memory.origin
    return text, context_of(text, origin.context, origin.headings)


def _speaks_for(path: str, memory: Classification) -> bool:
    """Tell whether a page counts for a memory. Its own source does not, nor the page of another package."""
    package = package_of(path)
    folders = [glob.partition("*")[0].partition("{")[0] for glob in memory.origin.scope if glob[:1] != "!"]
    overlaps = (folder.startswith(package) or package.startswith(folder) for folder in folders)
    return path != memory.candidate.raw_path and (not folders or any(overlaps))


def _search(
    project: Project, paths: Sequence[str], memories: Mapping[str, tuple[str, str]], store: bool
) -> Iterator[tuple[str, Lines]]:
    """Yield each page that says some memory. Only what the cache cannot answer is looked for."""
    from memdraft.repository.doc_search import Search

    last: tuple[set[str], dict[str, Lines]] = read_sealed(project.root, CACHE_FILE) or (set(), {})
    asked, cached = last  # The memories that were looked for, and what each page said.
    for_new_pages = Search(memories)
    for_old_pages = Search({key: words for key, words in memories.items() if key not in asked})
    pages: dict[str, Lines] = {}
    for path, data in _read(project, paths):
        page = _hash(data)
        if page not in pages:
            kept = {key: line for key, line in cached.get(page, {}).items() if key in memories}
            pages[page] = kept | (for_old_pages if page in cached else for_new_pages).lines(path, data)
        if pages[page] and not is_link_to_memory(project, path):
            yield path, pages[page]
    if store and (pages != cached or asked != memories.keys()):
        write_sealed(project.root, CACHE_FILE, (set(memories), pages))  # Hashes and line numbers, and no word or path.


def _read(project: Project, paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Yield the pages that can be read. Without the others, a memory is at worst proposed."""
    for path in paths:
        try:
            data = project.tree.read(path, MAX_PAGE)
        except FileError:
            continue
        if data:
            yield path, data


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
