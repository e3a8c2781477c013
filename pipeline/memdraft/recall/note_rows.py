"""Rows from what nobody reviewed: the notes' memories, and where work stands."""

import re
from collections.abc import Collection, Iterator

from memdraft.classify.classifier import Classifier
from memdraft.errors import FileError
from memdraft.ingest.headings import subject
from memdraft.model import Classification, Memory, Problem
from memdraft.notes.bullets import Bullet, read_bullets
from memdraft.notes.handoff import last_handoff
from memdraft.notes.keyed import Keyed, all_entries, open_error, resume_chain, shown
from memdraft.notes.keyed_rules import load_keyed_rules
from memdraft.notes.paths import role_of
from memdraft.notes.priority import says_p0
from memdraft.project import Project
from memdraft.reading import read_notes
from memdraft.recall.rows import PINNED, Progress, Row
from memdraft.recall.tags import tags_of
from memdraft.tree import MAX_STORED, Tree

LAYER_OF_ROLE = {"active": "active", "archived": "archive", "history": "archive"}


class Part:
    """A tree that lists only some of its files."""

    def __init__(self, tree: Tree, paths: Collection[str]) -> None:
        self.tree, self.paths = tree, paths

    def read(self, path: str, limit: int = MAX_STORED) -> bytes | None:
        return self.tree.read(path, limit)

    def files(self, path: str) -> list[str]:
        return [file for file in self.tree.files(path) if file in self.paths]


def note_rows(
    project: Project, paths: Collection[str], everything: bool, progress: Progress
) -> tuple[list[Row], list[Problem]]:
    """The notes' cache is stored only when all are read, since storing drops what it holds of the others."""
    reading = read_notes(project._replace(tree=Part(project.tree, paths)), store=everything, progress=progress)
    roles = {path: role_of(project.config, path) for path in {item.candidate.raw_path for item in reading.memories}}
    items = [item for item in reading.memories if roles[item.candidate.raw_path] != "archived"]
    items += _as_before(project, [item for item in reading.memories if roles[item.candidate.raw_path] == "archived"])
    items = [item for item in items if not item.origin.unsafe and not _is_filler(item)]
    bullets = {(b.path, b.first): b for path, role in roles.items() if role for b in _bullets(project, path)}
    rows = [_row(item, roles[item.candidate.raw_path], bullets) for item in items]
    return list(dict.fromkeys(rows)), reading.problems


def _as_before(project: Project, archived: list[Classification]) -> list[Classification]:
    """The archive's front matter discards them all, but a search by kind or tag wants the kinds that they had."""
    memories = [Memory(item.candidate, item.origin._replace(declared=())) for item in archived]
    return Classifier(project.config).classify(memories) if memories else []


def _is_filler(item: Classification) -> bool:
    return item.reason.startswith("rule placeholder:") and not re.search(r"\d", item.candidate.fact)


def _bullets(project: Project, path: str) -> list[Bullet]:
    try:
        return read_bullets(path, project.tree.read(path) or b"", project.config.allow)
    except FileError:
        return []


def _row(item: Classification, role: str, bullets: dict[tuple[str, int], Bullet]) -> Row:
    candidate, origin = item.candidate, item.origin
    first, last = origin.lines or (1, 1)
    bullet = bullets.get((candidate.raw_path, first))
    key = bullet.marks.get("key", "") if bullet else ""
    fields = (("Why", "" if candidate.why in candidate.fact else candidate.why), ("How", candidate.how))
    text = "\n".join([f"{key} = " * bool(key) + candidate.fact, *(f"{name}: {text}" for name, text in fields if text)])
    name = "" if role else candidate.raw_path.rpartition("/")[2].rpartition(".")[0]
    critical = origin.says("pin") or says_p0(origin.headings, candidate.fact)
    return Row(
        *(candidate.raw_path, first, last, LAYER_OF_ROLE.get(role, "note")),
        role=role if role in ("active", "daily") else "",
        text=text,
        title=origin.title or (subject(origin.headings) if role else origin.context),
        id=candidate.id,
        kind=item.kind,
        date=bullet.stamp if bullet and bullet.stamp else origin.date,
        context=" ".join([name, *(heading for heading in origin.headings if heading != origin.title), *origin.scope]),
        tags=tags_of(item.kind, text),
        strength=PINNED if critical else 0.0,
    )


def standing_rows(project: Project) -> Iterator[Row]:
    """The last handoff, the place to resume with the entries above it, and the newest unresolved error."""
    at, lines = last_handoff(project)
    for order, line in enumerate(lines):
        yield Row("", 0, 0, "", "handoff", line, date=at, strength=-order)
    entries, rules = all_entries(project), load_keyed_rules(project)
    for order, entry in enumerate(resume_chain(entries, rules)):
        yield _keyed_row(project, entry, "resume")._replace(strength=-order)
    if error := open_error(entries, rules):
        yield _keyed_row(project, error, "error")


def _keyed_row(project: Project, entry: Keyed, role: str) -> Row:
    return Row(entry.path, entry.line, entry.last_line, "", role, shown(project, entry), date=entry.date)
