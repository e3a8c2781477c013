"""Export entries as one agent's rule files: a file for each set of globs, and one that is always loaded."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memdraft.export.agent_loading import AGENTS_MD
from memdraft.export.checksums import file_text
from memdraft.export.entries import Item
from memdraft.export.target import ALREADY_LOADED, ExportInputs, Limit, Page, Rendered, budget, fit, places_of, sections
from memdraft.markdown.inline import digest, slug

Globs = tuple[str, ...]
GENERAL = "general"


class RuleFormat(NamedTuple):
    """How one agent wants its rule files."""

    agent: str
    folder: str
    suffix: str
    front_matter: Callable[[Globs], str]
    """Makes the lines that scope a file to these globs. With no globs, the file is always loaded."""
    limit: Limit


def line_limit(most: int, agent: str) -> Limit:
    """Return a limit on the lines of one rule file."""
    return Limit(lambda text: text.count("\n"), most, f"over the {most} lines that {agent} advises for a file")


def render_rules(inputs: ExportInputs, form: RuleFormat) -> Rendered:
    """Return an agent's rule files, without the entries that it has from its own files or from `AGENTS.md`."""
    items = _not_in_block(inputs, form.agent)
    left_out = inputs.withheld(items, [form.agent])
    groups: dict[Globs, list[Item]] = defaultdict(list)
    for item in items:
        if item not in left_out:
            groups[item.globs].append(item)
    pages = []
    for globs, name in _names(sorted(groups)).items():
        page, unfit = _page(inputs, form, f"{form.folder}/{name}{form.suffix}", groups[globs])
        pages.append(page)
        left_out |= unfit
    return Rendered(pages, left_out)


def _not_in_block(inputs: ExportInputs, agent: str) -> list[Item]:
    """List the entries that the block in `AGENTS.md` does not settle for an agent.

    What was over that block's budget stays out. What it refused for another agent's sake goes in here.
    """
    block = inputs.rendered.get("agents-md")
    if not block or agent not in inputs.readers.of_file(AGENTS_MD):
        return inputs.bullets
    return [item for item in inputs.bullets if item.globs or block.left_out.get(item) == ALREADY_LOADED]


def _page(inputs: ExportInputs, form: RuleFormat, path: str, items: list[Item]) -> tuple[Page, dict[Item, str]]:
    globs = items[0].globs
    front_matter = form.front_matter(globs)
    rest = f"More did not fit here. Search {places_of(items)} for the file or subject that you work on."

    def text_of(shown: list[Item]) -> str:
        closing = [rest] if len(shown) < len(items) else []
        return "\n\n".join([_title(globs), *sections(shown, 2), *closing])

    limits = [form.limit] if globs else [budget(inputs), form.limit]
    kept, left_out = fit(items, lambda shown: file_text(front_matter, text_of(shown)), limits)
    return Page(path, text_of(kept), kept, front_matter), left_out


def _title(globs: Globs) -> str:
    if not globs:
        return "# What this team has learned"
    named = ", ".join(f"`{glob}`" for glob in globs[:3])
    return f"# Before you change {named}{' or related files' if len(globs) > 3 else ''}"


def _names(scopes: Sequence[Globs]) -> dict[Globs, str]:
    """Name each file after the end of its first glob. Files that would share a name get a hash too."""
    names = {globs: _name(globs[0]) if globs else GENERAL for globs in scopes}
    uses = Counter(names.values())
    for globs, name in names.items():
        if globs and uses[name] > 1:
            names[globs] = f"{name}-{digest(ascii(globs).encode().hex())}"
    return names


def _name(glob: str) -> str:
    """Make a name that says what a glob is for. No name is that of a device on Windows, such as `aux`."""
    words = slug(" ".join(glob.split("/")[-3:]), words=8)
    return words if "-" in words else f"{words or 'some'}-files"
