"""Export each runbook as an Agent Skill."""

import json
import re
import textwrap

from memdraft.canon.entry import NOTHING
from memdraft.export.agent_loading import CLAUDE, CODEX, COPILOT, CURSOR
from memdraft.export.checksums import file_text
from memdraft.export.entries import Item
from memdraft.export.target import ExportInputs, Page, Rendered
from memdraft.markdown.escape import without_imports
from memdraft.markdown.export_marks import is_export
from memdraft.markdown.fences import prose_lines
from memdraft.markdown.inline import digest, slug, tokens, unbolded
from memdraft.markdown.wrapping import unwrapped

FOR_CLAUDE, SHARED = ".claude/skills", ".agents/skills"
READERS = {FOR_CLAUDE: (CLAUDE, COPILOT, CURSOR), SHARED: (CODEX, COPILOT, CURSOR)}
PLACES = (FOR_CLAUDE, SHARED)
SIGNS = (*PLACES, ".codex/skills", ".cursor/skills", ".gemini/skills", ".github/skills")
MAX_LINES, MAX_TOKENS, MAX_DESCRIPTION = 500, 5000, 1024
TOO_LONG = f"over the {MAX_LINES} lines or {MAX_TOKENS:,} tokens of a skill"
MAX_OUTLINE = 240
"""How much of a runbook's opening its description takes. Every description is loaded at the start."""
LINE_MARK = r"^\s*(?:(?:[-*+>]|#+|\d+[.)]|\[[ xX]\])\s+)*"


def render(inputs: ExportInputs) -> Rendered:
    """Return a `SKILL.md` for each runbook. They go to one folder only, since some agents read both."""
    uses_claude = "claude" in inputs.config.export_targets or inputs.readers.has_claude_md
    folder = FOR_CLAUDE if uses_claude else SHARED
    runbooks = [item for item in inputs.items if item.is_runbook]
    left_out = inputs.withheld(runbooks, READERS[folder])
    pages: dict[str, Page] = {}
    for item in sorted(runbooks, key=lambda item: (item.entry.value("added"), item.entry.id)):
        if item in left_out:
            continue
        page = _page(item, folder, "")
        other = inputs.readers.text(page.path)
        if page.path in pages or (other is not None and not is_export(other.encode())):
            page = _page(item, folder, f"-{digest(item.entry.id)}")
        text = file_text(page.front_matter, page.body)
        if text.count("\n") >= MAX_LINES or tokens(text) >= MAX_TOKENS:
            left_out[item] = TOO_LONG
        else:
            pages[page.path] = page
    return Rendered(list(pages.values()), left_out)


def _page(item: Item, folder: str, suffix: str) -> Page:
    words = re.findall("[a-z0-9]+", slug(item.title, words=8))
    name = "-".join(words) + suffix if words else f"runbook-{digest(item.entry.id)}"
    title = without_imports(item.title)
    quoted_name = name if re.fullmatch(r"[a-z].*-.*", name) else json.dumps(name)  # YAML reads `no` or `7` as no text.
    front_matter = f"name: {quoted_name}\ndescription: {json.dumps(_description(title, item), ensure_ascii=False)}"
    body = _without_commands(f"# {title}\n\n{item.body}".rstrip())
    return Page(f"{folder}/{name}/SKILL.md", body, [item], _without_commands(front_matter))


def _description(title: str, item: Item) -> str:
    """Say what the skill is for, which is all that an agent sees until it picks the skill."""
    lead = textwrap.shorten(title.rstrip(".:"), MAX_DESCRIPTION // 2, placeholder=" …")
    lines = [unbolded(re.sub(LINE_MARK, "", line)).strip() for line in prose_lines(unwrapped(item.body, NOTHING))]
    outline = ""
    for line in filter(None, lines):
        sentence = line if line[-1] in ".:!?。：" else f"{line}."
        if len(outline) + len(sentence) > MAX_OUTLINE or line.startswith("|"):
            break
        outline += f" {sentence}"
    return f"{lead}. Follow these reviewed steps when this task comes up.{outline}"


def _without_commands(text: str) -> str:
    """Break the marks by which Claude Code runs a command while it loads a skill."""
    return re.sub(r"(?m)(```|~~~)[ \t]*!", r"\1", text).replace("!`", "! `")
