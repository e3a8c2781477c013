"""Describe memories and changes in text for a person to read."""

from collections.abc import Sequence

from memdraft.canon.entry import entry_from_text
from memdraft.model import Change, Classification
from memdraft.project import Project
from memdraft.screen import screen

PREPOSITIONS = {"retire": "←", "mark": "in"}


def memory_title(memory: Classification) -> str:
    """Return the title that a memory would have in the canon."""
    from memdraft.planning.wording import title_and_description

    return title_and_description(memory)[0]


def screened_diff(project: Project, patch: bytes) -> str:
    """Return a patch as text with secrets masked, since a person may have typed one into the canon."""
    text = patch.decode("utf-8", "replace").replace("\r\n", "\n")
    return screen(text, project.config.allow).text


def receipts(changes: Sequence[Change]) -> str:
    """Return one line for each change, with its type, title, place and reason."""
    return "\n".join(map(_receipt, changes))


def _receipt(change: Change) -> str:
    entry = entry_from_text(change.text)
    if entry.type:
        label = entry.type
    elif entry.value("kind") == "procedure":
        label = "process"
    else:
        label = "model" if entry.is_page else "entry"
    verb = "" if change.op == "add" else f"{change.op} "
    place = change.file if entry.is_page else f"{change.file} § {change.section}"
    reason = f" ({change.reason})" if change.reason else ""
    return f"- {verb}[{label}] {change.title} {PREPOSITIONS.get(change.op, '→')} {place}{reason}"
