"""Capture tool results from Claude Code's PostToolUse and PostToolUseFailure hooks, as one short line each."""

import os
import re
from typing import Any

from memdraft.config.load import load_json
from memdraft.errors import FileError
from memdraft.files.writing import locked
from memdraft.markdown.hidden import without_private
from memdraft.model import Json
from memdraft.notes.bullets import in_utc
from memdraft.notes.keyed import all_entries, next_number, parent_for
from memdraft.notes.keyed_rules import KeyedRules, load_keyed_rules
from memdraft.notes.local_records import TOOL_RESULT, add_record, records_path
from memdraft.project import Project, now
from memdraft.screen import screen

STDIN = "standard input"
TOOL_NAMES = {
    "Write": "write_file",
    **dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit"), "edit_file"),
    "Bash": "bash_exec",
    "Read": "read_file",
    **dict.fromkeys(("Grep", "Glob"), "search_local"),
    "WebFetch": "web_scraper",
    "WebSearch": "web_search",
}
FILE_TOOLS = ("write_file", "edit_file", "read_file", "search_local")
"""Their results are the contents of files, which are never stored."""
SUBJECTS = ("command", "file_path", "notebook_path", "pattern", "url", "query", "path")
RESULTS = ("stderr", "error", "stdout", "output", "result")
CAUSE = re.compile(r"(?i)(?:error|exception|fatal|panic)\b[\w ]{0,12}[:\[!]|\bnot found\b|\bdenied\b|\brefused\b")
WIDTH = 200
MAX_SCREENED = 100_000


def capture(project: Project, data: bytes) -> Json:
    """Store the tool call in a PostToolUse event if the rules ask for it, and return the result as JSON."""
    event = load_json(STDIN, data.decode("utf-8-sig", "replace"))
    if not isinstance(event, dict) or not isinstance(name := event.get("tool_name"), str):
        raise FileError(STDIN, "this is not a PostToolUse event, which has a 'tool_name'. Run --hook from that hook.")
    rules, tool = load_keyed_rules(project), TOOL_NAMES.get(name, name)
    if tool not in rules.capture_tools and name not in rules.capture_tools:
        return {"ok": True, "stored": False}
    subject = _first_text(event.get("tool_input"), SUBJECTS).removeprefix(os.path.join(project.root, ""))
    result = "" if tool in FILE_TOOLS else _first_text(event.get("tool_response"), RESULTS)
    failed = event.get("hook_event_name") == "PostToolUseFailure" or bool(event.get("error"))
    if failed:
        result = _first_text(event.get("error"), ("message",)) or result
    key = f"tool:{tool}"
    line = store_result(project, rules, key, _summary(project, subject, result, failed) or tool)
    return {
        "ok": True,
        "stored": True,
        "key": key,
        "type": TOOL_RESULT,
        "path": records_path(TOOL_RESULT),
        "line": line,
    }


def _first_text(value: Any, keys: tuple[str, ...]) -> str:
    choices = [value.get(key) for key in keys] if isinstance(value, dict) else [value]
    return next((choice.strip() for choice in choices if isinstance(choice, str) and choice.strip()), "")


def _summary(project: Project, subject: str, result: str, failed: bool) -> str:
    """Join the first line of a call and the last line of its result or, if it failed, the line that says why.

    Each is screened whole and then cut, since a cut secret would pass the screen.
    """
    subject, result = (text if len(text) <= MAX_SCREENED else "(too long to show)" for text in (subject, result))
    subject, result = without_private(subject), without_private(result)
    text = f"{subject}\n{result}".encode("utf-8", "replace").decode()
    lines = screen(re.sub(r"\r\n?", "\n", text).rstrip(), project.config.allow).text.split("\n")
    call = _cut(lines[0], WIDTH // 2)
    outcome = lines[-1] if result else ""
    if failed:
        output = lines[subject.count("\n") + 1 :]
        cause = next((line for line in reversed(output) if CAUSE.search(line)), outcome)
        outcome = f"failed: {cause}".removesuffix(": ")
    outcome = _cut(outcome, WIDTH - len(call) - len(" → "))
    return " → ".join(filter(None, [call, outcome]))


def _cut(text: str, width: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= width else text[: width - 1] + "…"


def store_result(project: Project, rules: KeyedRules, key: str, text: str) -> int:
    """Store an already screened tool result, and return its line in the records file."""
    with locked(project.root):
        entries = all_entries(project)
        parent = parent_for(entries, key, TOOL_RESULT, rules)
        record = {"at": in_utc(now()), "n": next_number(entries), "key": key, "parent": parent}
        return add_record(project, TOOL_RESULT, record | {"text": _cut(text, WIDTH)})
