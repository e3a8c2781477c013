"""Define the MCP tools. Each returns the document that its command prints with `--json`.

A tool's docstring is the description that agents read.
"""

import datetime
import json
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from memdraft.api import recall, working_memory
from memdraft.api.json_output import classify_document
from memdraft.api.memories import ExternalCandidates, read_memories
from memdraft.api.promote import promote
from memdraft.api.recall import BUDGET, LARGEST_BUDGET, LAYERS, LIMIT, MAX_LIMIT, SMALLEST_BUDGET, TAGS
from memdraft.kinds import KINDS
from memdraft.model import Json
from memdraft.project import Project, open_project

Candidates = Annotated[list[dict[str, Any]] | None, Field(description="MemoryCandidate v1 objects; else the notes.")]
Texts = tuple[str, ...]
Layers = Annotated[Texts, Field(description=f"Any of: {', '.join(LAYERS)}.")]
Kinds = Annotated[Texts, Field(description=f"Any of: {', '.join(KINDS)}.")]
Tags = Annotated[Texts, Field(description=f"Any of: {', '.join(TAGS)}.")]


class Tools:
    """The tools for one repository."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    def project(self) -> Project:
        """Open the project afresh, since the date and the configuration change while a server runs."""
        return open_project(self.root)

    def classify(self, candidates: Candidates = None) -> Json:
        """Give each memory in the notes a kind and a route: agent, human, playbook or discard. Writes nothing."""
        project = self.project
        return classify_document(project, read_memories(project, _external(candidates)))

    def promote_draft(self, candidates: Candidates = None, all: bool = False, dryRun: bool = False) -> Json:
        """Draft the best new memories as edits to the canon, in .memdraft/drafts/, for a person to review. The canon
        is not changed and no pull request is opened. `all` includes doubtful memories; `dryRun` saves no draft."""
        return promote(self.project, _external(candidates), everything=all, dry_run=dryRun).to_json()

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
        return recall.search(
            self.project, query, layers=layers, kinds=kinds, tags=tags, since=since, until=until, limit=limit
        )

    def brief(
        self,
        task: str = "",
        files: Texts = (),
        changed: bool = False,
        budget: Annotated[int, Field(ge=SMALLEST_BUDGET, le=LARGEST_BUDGET)] = BUDGET,
    ) -> Json:
        """Call this at the start of work: where things stand, and the policies and lessons for the task and its
        files. `changed` adds the files with uncommitted changes. `budget` is in tokens."""
        document = recall.brief(self.project, task, files, changed=changed, budget=budget)
        del document["sections"]  # They repeat the text, which would double what the agent reads.
        return document

    def why(self, target: Annotated[str, Field(pattern=r"\S")]) -> Json:
        """Why is this file like this? The entries, decisions and notes about a path from the root, or about an id."""
        project = self.project
        if Path(target).is_absolute():
            target = recall.under_root(project, target)
        return recall.why(project, target)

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
        return working_memory.remember(
            self.project, text, why=why, how=how, key=key, type=type, priority=priority or ""
        )

    def handoff(
        self, goal: str = "", open: Texts = (), constraints: Texts = (), next: str = "", reflection: str = ""
    ) -> Json:
        """Call this at the end of work: the goal, open threads, constraints, next step and a reflection, which the
        next brief shows."""
        return working_memory.handoff(self.project, goal, open, constraints, next, reflection)


def _external(candidates: list[Json] | None) -> ExternalCandidates | None:
    if candidates is None:
        return None
    return ExternalCandidates("candidates", json.dumps(candidates).encode())
