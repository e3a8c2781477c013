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
from memdraft.api.status import status
from memdraft.kinds import KINDS
from memdraft.mcp.paging import MAX_SIZE, one_page, size
from memdraft.model import Json
from memdraft.project import Project, open_project

Candidates = Annotated[list[dict[str, Any]] | None, Field(description="MemoryCandidate v1 objects; else the notes.")]
Texts = tuple[str, ...]
Layers = Annotated[Texts, Field(description=f"Any of: {', '.join(LAYERS)}.")]
Kinds = Annotated[Texts, Field(description=f"Any of: {', '.join(KINDS)}.")]
Tags = Annotated[Texts, Field(description=f"Any of: {', '.join(TAGS)}.")]
Page = Annotated[int, Field(ge=1, description="Which page of a result that has `pages`.")]
Kind = Annotated[str, Field(description="; ".join(f"{name}: {kind.meaning}" for name, kind in KINDS.items()))]
Title = Annotated[str, Field(description="The claim in a few words, such as: Never mock the clock in billing tests.")]
Files = Annotated[Texts, Field(description="The files, folders or globs that it applies to; none if it is general.")]
Expires = Annotated[str, Field(description="The last day on which it holds, as YYYY-MM-DD, if it has one.")]
NoteName = Annotated[str, Field(description="A key, an id, or FILE:LINE, as memory_search and memory_remember give.")]
LARGEST_BRIEF = 10_000


class Tools:
    """The tools for one repository."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    def project(self) -> Project:
        """Open the project afresh, since the date and the configuration change while a server runs."""
        return open_project(self.root)

    def classify(self, candidates: Candidates = None, page: Page = 1) -> Json:
        """Give each memory in the notes a kind and a route: agent, human, playbook or discard. Writes nothing."""
        project = self.project
        return one_page(classify_document(project, read_memories(project, _external(candidates))), page, "classify")

    def promote_draft(
        self, candidates: Candidates = None, all: bool = False, dryRun: bool = False, page: Page = 1
    ) -> Json:
        """Draft the best new memories as edits to the canon, in .memdraft/drafts/, for a person to review. The canon
        is not changed and no pull request is opened. `all` includes doubtful memories; `dryRun` saves no draft."""
        promotion = promote(self.project, _external(candidates), everything=all, dry_run=dryRun)
        return one_page(promotion.to_json(), page, "promote")

    def search(
        self,
        query: str,
        layers: Layers = (),
        kinds: Kinds = (),
        tags: Tags = (),
        since: datetime.date | None = None,
        until: datetime.date | None = None,
        limit: Annotated[int, Field(ge=1, le=MAX_LIMIT)] = LIMIT,
        page: Page = 1,
    ) -> Json:
        """Search the project's memory with plain words, a question, an identifier or a path. Use it before asking a
        person. A hit with `reviewed: false` is a hint and not a rule. With no good hit, try other words."""
        document = recall.search(
            self.project, query, layers=layers, kinds=kinds, tags=tags, since=since, until=until, limit=limit
        )
        return one_page(document, page, "search QUERY")

    def brief(
        self,
        task: str = "",
        files: Texts = (),
        changed: bool = False,
        budget: Annotated[int, Field(ge=SMALLEST_BUDGET, le=LARGEST_BUDGET)] = BUDGET,
    ) -> Json:
        """Call this at the start of work: where things stand, and the policies and lessons for the task and its
        files. `changed` adds the files with uncommitted changes. `budget` is in tokens."""
        room = min(budget, LARGEST_BRIEF)
        while True:
            document = recall.brief(self.project, task, files, changed=changed, budget=room)
            del document["sections"]  # They repeat the text, which would double what the agent reads.
            if size(document["text"]) <= MAX_SIZE - 1000:
                break
            room = room * 3 // 4
        if room < budget and document["leftOut"]:
            document["more"] = f"A result holds a budget of {room:,} at most. memory_search finds what was left out."
        return one_page(document, 1, "brief", has_pages=False)

    def why(self, target: Annotated[str, Field(pattern=r"\S")], page: Page = 1) -> Json:
        """Why is this file like this? The entries, decisions and notes about a path from the root, or about an id."""
        project = self.project
        if Path(target).is_absolute():
            target = recall.under_root(project, target)
        return one_page(recall.why(project, target), page, "why TARGET")

    def facts(self, topic: str = "", history: bool = False, asOf: datetime.date | None = None, page: Page = 1) -> Json:
        """List what is true now on a topic: the canon's entries and each key's value. `history` adds what they
        replaced, and `asOf` gives what was true on that day."""
        return one_page(recall.facts(self.project, topic, history=history, as_of=asOf), page, "facts")

    def status(self, page: Page = 1) -> Json:
        """Report on the memory itself: its sources and entries, what waits for review, and what needs a person,
        each with its command. For where the work stands, use memory_brief."""
        return one_page(status(self.project), page, "status")

    def remember(
        self,
        text: str,
        why: str = "",
        how: str = "",
        kind: Kind = "",
        title: Title = "",
        files: Files = (),
        expires: Expires = "",
        replaces: NoteName = "",
        key: str = "",
        type: str = "",
        priority: Literal["P0", "P1", "P2", "P3"] | None = None,
    ) -> Json:
        """Write down one lesson, decision or commitment, in a sentence that reads well alone. For a lesson, give its
        `kind`, `title`, `why` and `files`: you know them best. Give `expires` if it is temporary, and `replaces` if
        it corrects a note or entry. For state that changes, give a `key` (such as refund_progress), whose old value
        it replaces. The answer says where it will be proposed or why not, and names anything related, which you can
        replace. P0 is for deadlines and changes of configuration; leave `priority` and `type` out otherwise. No
        secrets."""
        about = {"why": why, "how": how, "kind": kind, "title": title, "expires": expires, "replaces": replaces}
        document = working_memory.remember(
            self.project, text, files=files, key=key, type=type, priority=priority or "", **about
        )
        return one_page(document, 1, "", has_pages=False)

    def forget(self, target: NoteName) -> Json:
        """Move a note that is wrong or no longer needed to the archive, so that it leaves the brief and is not
        proposed. To correct one, use memory_remember with `replaces`. It never changes the canon."""
        return one_page(working_memory.forget(self.project, target), 1, "", has_pages=False)

    def handoff(
        self,
        goal: str = "",
        open: Texts = (),
        constraints: Texts = (),
        next: str = "",
        reflection: str = "",
        done: Texts = (),
    ) -> Json:
        """Call this at the end of work: the goal, new open threads, constraints, next step and a reflection, which
        the next brief shows. Earlier threads stay open until `done` gives a few of their words."""
        given = working_memory.HandoffInput(goal, open, constraints, next, reflection, done)
        document = working_memory.handoff(self.project, given)
        return one_page(document, 1, "", has_pages=False)


def _external(candidates: list[Json] | None) -> ExternalCandidates | None:
    if candidates is None:
        return None
    return ExternalCandidates("candidates", json.dumps(candidates).encode())
