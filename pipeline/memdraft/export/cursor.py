"""Export entries as Cursor's project rules."""

from memdraft.export.agent_loading import CURSOR
from memdraft.export.rule_files import Globs, RuleFormat, line_limit, render_rules
from memdraft.export.target import ExportInputs, Rendered

PLACES = (".cursor/rules/memdraft",)
SIGNS = (".cursor", ".cursorrules")


def render(inputs: ExportInputs) -> Rendered:
    """Return the rule files."""
    return render_rules(inputs, RuleFormat(CURSOR, PLACES[0], ".mdc", _front_matter, line_limit(500, CURSOR)))


def _front_matter(globs: Globs) -> str:
    """Write the globs as Cursor documents them: unquoted and comma-separated, even where that is not valid YAML."""
    return f"globs: {','.join(globs)}\nalwaysApply: false" if globs else "alwaysApply: true"
