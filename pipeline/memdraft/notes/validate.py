"""Refuse text from an agent that is unsafe or too long, before anything is stored."""

from collections.abc import Sequence

from memdraft.errors import MemdraftError
from memdraft.ingest.json_candidates import Screener
from memdraft.markdown.hidden import without_private
from memdraft.model import Finding
from memdraft.project import Project


def validate_texts(project: Project, texts: Sequence[str], longest: int) -> list[str]:
    """Return the texts trimmed, with no private tags or personal data; raise if one is unsafe or too long."""
    if any(len(text) > longest for text in texts):
        raise MemdraftError(f"nothing was stored: a text is over {longest:,} characters. Give one point at a time.")
    findings: list[Finding] = []
    safe = Screener("", 0, project.config.allow, findings)(*map(without_private, texts))
    if findings:
        cure = f"Say where such a thing is kept, not what it is. If it is harmless, add '{findings[0].fingerprint}'"
        raise MemdraftError(f"nothing was stored: the text is unsafe ({findings[0].rule}). {cure} to screen.allow.")
    return [text.strip() for text in safe]
