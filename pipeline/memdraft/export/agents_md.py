"""Export the strongest entries that hold everywhere as a block in `AGENTS.md`, with where to find the rest."""

from collections import Counter
from collections.abc import Sequence

from memdraft.export.agent_loading import AGENTS_MD
from memdraft.export.checksums import block_text
from memdraft.export.entries import Item
from memdraft.export.target import ExportInputs, Limit, Page, Rendered, budget, fit, places_of, sections
from memdraft.markdown.export_marks import with_block

PLACES = (AGENTS_MD,)
SIGNS = (AGENTS_MD,)
CODEX_BYTES = 32 * 1024
MAX_SCOPES = 5
HEADING = "## What this team has learned"
FOR_SOME_FILES = "for certain files only"
RULE_TARGETS = frozenset(("claude", "cursor", "copilot"))
PAGES = "too long for a list"


def render(inputs: ExportInputs) -> Rendered:
    """Return the block. Every agent that loads `AGENTS.md` gets it, so an entry that one of them has stays out."""
    general = _for_block(inputs)
    agents = inputs.readers.of_file(AGENTS_MD)
    withheld = inputs.withheld(general, agents)
    findable = [item for item in inputs.items if agents - inputs.readers.of_entry(item.entry)]
    pointers = _Pointers(findable, set(general))

    def text_of(items: list[Item]) -> str:
        return "\n\n".join([HEADING, *sections(items, 3), *pointers.paragraphs(items)])

    limits = [budget(inputs), _codex_limit(inputs)]
    candidates = [item for item in general if item not in withheld]
    kept, left_out = fit(candidates, lambda items: block_text(text_of(items)), limits)
    has_room = all(limit.size(block_text(text_of(kept))) <= limit.most for limit in limits)
    pages = [Page(AGENTS_MD, text_of(kept), kept)] if findable and has_room else []
    return Rendered(pages, _not_general(inputs, set(general)) | withheld | left_out)


def _for_block(inputs: ExportInputs) -> list[Item]:
    """List the entries that hold everywhere and then, if no rule file will take them, those that only cite files.

    Such an entry names its files itself, so it is true wherever it is read.
    """
    general = [item for item in inputs.bullets if not item.globs]
    if not RULE_TARGETS.isdisjoint(inputs.config.export_targets):
        return general
    return general + [item for item in inputs.bullets if item.globs and not item.entry.scope]


class _Pointers:
    """Writes the paragraph that says where to find the entries that the block does not hold."""

    def __init__(self, items: Sequence[Item], general: set[Item]) -> None:
        self.bullets = [item for item in items if not item.entry.is_page]
        self.runbooks = places_of(item for item in items if item.entry.is_page and item.is_runbook)
        self.library = places_of(item for item in items if item.entry.is_page and not item.is_runbook)
        self.lists = places_of(self.bullets)
        scopes = Counter(glob for item in self.bullets if item not in general for glob in item.globs)
        self.scopes = ", ".join(sorted(f"`{glob}`" for glob, _ in scopes.most_common(MAX_SCOPES) if len(glob) <= 60))

    def paragraphs(self, shown: Sequence[Item]) -> list[str]:
        """Return the closing paragraph, or nothing if the block holds the whole canon.

        It gives no count, which would change the block with every merge.
        """
        sentences = []
        if len(self.bullets) > len(shown):
            some = f", some of them for {self.scopes}" if self.scopes else ""
            sentences.append(f"{'More' if shown else 'The'} reviewed lessons are in {self.lists}{some}.")
            sentences.append("Before you change a file, search there for its name and its subject.")
        if self.runbooks:
            sentences.append(f"The steps of recurring tasks are in {self.runbooks}.")
        if self.library:
            sentences.append(f"Reference pages are in {self.library}.")
        return ["\n".join(sentences)] if sentences else []


def _codex_limit(inputs: ExportInputs) -> Limit:
    """Return the room that people's text leaves. Codex cuts the file, and Windows may add a byte a line."""

    def size(text: str) -> int:
        return len(text.encode()) + text.count("\n") + 4

    others = with_block(inputs.readers.text(AGENTS_MD) or "", "").replace("\r\n", "\n")
    return Limit(size, CODEX_BYTES - size(others), "over the 32 KiB of AGENTS.md that Codex reads")


def _not_general(inputs: ExportInputs, general: set[Item]) -> dict[Item, str]:
    has_skills = "skills" in inputs.config.export_targets
    pages = [item for item in inputs.items if item.entry.is_page and not (has_skills and item.is_runbook)]
    return {item: FOR_SOME_FILES for item in inputs.bullets if item not in general} | dict.fromkeys(pages, PAGES)
