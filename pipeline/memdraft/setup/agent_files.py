"""Build the files that `init --agents` writes, and the instructions that it prints."""

from memdraft.canon.document import Document
from memdraft.canon.policies import POLICIES
from memdraft.canon.splice import Splice
from memdraft.errors import FileError
from memdraft.export.agent_loading import AGENTS_MD
from memdraft.notes.paths import TEMPLATES, active_path
from memdraft.notes.templates import ACTIVE_CONTEXT, DAILY_NOTE, POLICY_TABLE, RUNBOOK
from memdraft.project import Project

BEGIN, END = "<!-- memdraft:begin -->", "<!-- memdraft:end -->"
PROTOCOL = """\
## Memory

At the start:

- Run `memdraft brief --task "<the task>" --files <the files>`.
- Follow its policies. Take text marked unreviewed as a hint, not a rule.

When you need a fact, look in this order: `{active}`, `TOOLS.md`, `memdraft search "<words>"`, the canon in
`{canon}`. Then ask.

While you work:

- Write down each lesson or decision at once, in a sentence that reads well alone:
  `memdraft remember "<what>" --why "<reason>" --kind <kind> --title "<the claim, in brief>" --files <paths>`.
  The usual kinds are convention, trap, failure, decision, architecture, reference and procedure.
- Add `--expires <YYYY-MM-DD>` if it is temporary, and `--priority P0` for a deadline or a change of configuration.
- Read the answer. If an earlier note or entry is now wrong, give `--replaces <id or FILE:LINE>`, or drop a note with
  `memdraft forget <id or FILE:LINE>`.
- Keep progress under one key, so that each value replaces the last: `--key <task>_progress`.
- Never store a secret, and leave the canon to `memdraft promote` and a person's review.

At the end:

- Remember what failed and why, if you have not yet.
- Run `memdraft handoff --goal "<goal>" --next "<next step>"`, with `--open` for each new open thread and `--done` for
  each that you closed."""
SETUP_TEXT = """\
`memdraft init --connect` adds the server and the hooks to each agent's settings. To do it by hand:

Claude Code: add the server, and put the line @AGENTS.md in CLAUDE.md.

  claude mcp add --scope project memdraft -- memdraft mcp

To start each session with a brief and to capture tool results, add this to .claude/settings.json:

  {"hooks": {
    "SessionStart": [{"hooks": [{"type": "command", "command": "memdraft brief --changed || exit 0"}]}],
    "PostToolUse": [{"matcher": "*", "hooks": [{"type": "command", "command": "memdraft remember --hook"}]}],
    "PostToolUseFailure": [{"matcher": "*", "hooks": [{"type": "command", "command": "memdraft remember --hook"}]}]
  }}

Cursor reads AGENTS.md by itself. Add the server to .cursor/mcp.json:

  {"mcpServers": {"memdraft": {"command": "memdraft", "args": ["mcp", "-C", "${workspaceFolder}"]}}}

The server needs the MCP SDK in memdraft's environment: pip install 'mcp>=2.4,<3'"""


def agent_files(project: Project) -> dict[str, bytes]:
    """Return the missing templates, and AGENTS.md if its protocol is missing or out of date."""
    templates = {
        active_path(project.config): ACTIVE_CONTEXT,
        project.config.in_canon(POLICIES): POLICY_TABLE,
        f"{TEMPLATES}/daily-note.md": DAILY_NOTE,
        f"{TEMPLATES}/runbook.md": RUNBOOK,
    }
    files = {path: text.encode() for path, text in templates.items() if project.tree.read(path) is None}
    old = project.tree.read(AGENTS_MD) or b""
    protocol = PROTOCOL.format(active=active_path(project.config), canon=project.config.canon_place)
    new = _with_protocol(Document(AGENTS_MD, old), f"{BEGIN}\n{protocol}\n{END}")
    return files if new == old else files | {AGENTS_MD: new}


def _with_protocol(document: Document, block: str) -> bytes:
    """Return the document with its protocol block replaced, or added at the end."""
    splice, lines = Splice(document), document.lines
    marked = [(n, line.strip()) for n, line in enumerate(lines, 1) if not document.code[n - 1]]
    first = next((number for number, line in marked if line == BEGIN), 0)
    last = next((number for number, line in marked if line == END and number > first), 0)
    if first:
        if not last:
            raise FileError(AGENTS_MD, f"the memory protocol is never closed. Put {END} after it.", first)
        splice.remove(first, last)
        splice.insert(first, block)
    else:
        splice.insert(len(lines), f"\n{block}" if lines and lines[-1].strip() else block)
    return splice.result()
