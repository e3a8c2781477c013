"""Export entries as Claude Code's rules. No `CLAUDE.md` is made, since that would switch `AGENTS.md` off."""

from memdraft.export.agent_loading import CLAUDE
from memdraft.export.rule_files import Globs, RuleFormat, line_limit, render_rules
from memdraft.export.target import ExportInputs, Rendered

PLACES = (".claude/rules/memdraft",)
SIGNS = ("CLAUDE.md", ".claude")


def render(inputs: ExportInputs) -> Rendered:
    """Return the rule files."""
    return render_rules(inputs, RuleFormat(CLAUDE, PLACES[0], ".md", _front_matter, line_limit(200, CLAUDE)))


def _front_matter(globs: Globs) -> str:
    return "\n".join(["paths:", *(f'  - "{glob}"' for glob in globs)]) if globs else ""
