"""The tools. Each returns the document that its command prints with `--json`, and its docstring is what agents read."""

import datetime
import json
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from memdraft.api.json_output import classify_document, promote_document
from memdraft.canon.apply import save_draft
from memdraft.canon.edit import edited_files
from memdraft.canon.store import Canon
from memdraft.errors import ConfigError, suggestion
from memdraft.kinds import KINDS
from memdraft.model import Json
from memdraft.notes.handoff import hand_off
from memdraft.notes.remember import Remark, remember
from memdraft.planning.promotion import plan_promotion
from memdraft.project import Project, open_project
from memdraft.pull_request.body import title_and_body
from memdraft.reading import NotesRead, read_external, read_notes
from memdraft.recall.brief import BUDGET, LARGEST_BUDGET, SMALLEST_BUDGET, brief_document
from memdraft.recall.changed_files import changed_files, under_root
from memdraft.recall.rows import LAYERS, TAGS
from memdraft.recall.search import LIMIT, MAX_LIMIT, Filters, search_document
from memdraft.recall.why import why_document

Candidates = Annotated[list[dict[str, Any]] | None, Field(description="MemoryCandidate v1 objects; else the notes.")]
Texts = tuple[str, ...]
Layers = Annotated[Texts, Field(description=f"Any of: {', '.join(LAYERS)}.")]
Kinds = Annotated[Texts, Field(description=f"Any of: {', '.join(KINDS)}.")]
Tags = Annotated[Texts, Field(description=f"Any of: {', '.join(TAGS)}.")]


class Tools:
    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    def project(self) -> Project:
        """Opened for each call, since a server outlives days and edits to the configuration."""
        return open_project(self.root)

    def classify(self, candidates: Candidates = None) -> Json:
        """Give each memory in the notes a kind and a route: agent, human, playbook or discard. Writes nothing."""
        project = self.project
        return classify_document(project, _read(project, candidates, store=False))

    def promote_draft(self, candidates: Candidates = None, all: bool = False, dryRun: bool = False) -> Json:
        """Draft the best new memories as edits to the canon, in .memdraft/drafts/, for a person to review. The canon
        is not changed and no pull request is opened. `all` includes doubtful memories; `dryRun` saves no draft."""
        project = self.project
        reading, canon = _read(project, candidates, store=not dryRun), Canon(project.tree, project.config)
        plan = plan_promotion(project, canon, reading.memories, None if all else project.config.limit)
        title, body = title_and_body(plan)
        if not dryRun:
            save_draft(project, plan.draft, edited_files(canon, plan.draft), body)
        return promote_document(project, reading, plan, title, body)

    def search(
        self,
        query: str,
        layers: Layers = (),
        kinds: Kinds = (),
        tags: Tags = (),
        since: datetime.date | None = None,
        until: datetime.date | None = None,
        limit: Annotated[int, Field(ge=1, le=MAX_LIMIT)] = LIMIT,
    ) -> Json:
        """Search the project's memory with plain words, a question, an identifier or a path. Use it before asking a
        person. A hit with `reviewed: false` is a hint and not a rule. With no good hit, try other words."""
        for name, given, known in (("layers", layers, LAYERS), ("kinds", kinds, KINDS), ("tags", tags, TAGS)):
            if unknown := [value for value in given if value not in known]:
                raise ConfigError(f"'{name}' has an unknown value. {suggestion(unknown[0], known)}")
        filters = Filters(layers, kinds, tags, *(day.isoformat() if day else "" for day in (since, until)))
        return search_document(self.project, query, filters, limit)

    def brief(
        self,
        task: str = "",
        files: Texts = (),
        changed: bool = False,
        budget: Annotated[int, Field(ge=SMALLEST_BUDGET, le=LARGEST_BUDGET)] = BUDGET,
    ) -> Json:
        """Call this at the start of work: where things stand, and the policies and lessons for the task and its
        files. `changed` adds the files with uncommitted changes. `budget` is in tokens."""
        project = self.project
        paths = [*(under_root(project, path) for path in files), *(changed_files(project) if changed else ())]
        document = brief_document(project, task, paths, budget)
        del document["sections"]  # They repeat the text, which would double what the agent reads.
        return document

    def why(self, target: Annotated[str, Field(pattern=r"\S")]) -> Json:
        """Why is this file like this? The entries, decisions and notes about a path from the root, or about an id."""
        project = self.project
        return why_document(project, under_root(project, target) if Path(target).is_absolute() else target)

    def remember(
        self,
        text: str,
        why: str = "",
        how: str = "",
        key: str = "",
        type: str = "",
        priority: Literal["P0", "P1", "P2", "P3"] | None = None,
    ) -> Json:
        """Write down one lesson, decision or commitment, with its reason, naming the files it concerns. The answer
        says where it will be proposed, or why not. A `key` (such as refund_progress) replaces that key's old value.
        P0 is for deadlines and changes of configuration; leave `priority` and `type` out otherwise. No secrets."""
        return remember(self.project, Remark(text, why, how, key, type, priority or ""))

    def handoff(
        self, goal: str = "", open: Texts = (), constraints: Texts = (), next: str = "", reflection: str = ""
    ) -> Json:
        """Call this at the end of work: the goal, open threads, constraints, next step and a reflection, which the
        next brief shows."""
        return hand_off(self.project, goal, open, constraints, next, reflection)


def _read(project: Project, candidates: list[Json] | None, store: bool) -> NotesRead:
    if candidates is None:
        return read_notes(project, store=store)
    return read_external("candidates", json.dumps(candidates).encode(), project.config)
