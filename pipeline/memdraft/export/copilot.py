"""Export entries as Copilot's path-specific instructions."""

from memdraft.export.agent_loading import COPILOT
from memdraft.export.rule_files import Globs, RuleFormat, render_rules
from memdraft.export.target import ExportInputs, Limit, Rendered

PLACES = (".github/instructions/memdraft",)
SIGNS = (".github/copilot-instructions.md", ".github/instructions")
REVIEW_LIMIT = Limit(len, 4000, "over the 4,000 characters of a file that Copilot's code review reads")


def render(inputs: ExportInputs) -> Rendered:
    """Return the instruction files."""
    return render_rules(inputs, RuleFormat(COPILOT, PLACES[0], ".instructions.md", _front_matter, REVIEW_LIMIT))


def _front_matter(globs: Globs) -> str:
    return f'applyTo: "{",".join(globs) or "**"}"'
