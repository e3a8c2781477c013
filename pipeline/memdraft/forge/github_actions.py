"""Report to GitHub Actions from a step, with annotations and the job summary."""

import os

from memdraft.markdown.escape import for_terminal
from memdraft.model import Problem

BOT = ("github-actions[bot]", "41898282+github-actions[bot]@users.noreply.github.com")


def bot_identity() -> tuple[str, str] | None:
    """Return the name and email to commit under in GitHub Actions, or None elsewhere."""
    return BOT if os.environ.get("GITHUB_ACTIONS") else None


def in_actions() -> bool:
    """Return whether this run is a step in GitHub Actions."""
    return os.environ.get("GITHUB_ACTIONS") == "true"


def annotation(level: str, problem: Problem) -> str:
    """Return the line of output that makes GitHub show a problem beside its file."""
    path = _escaped(problem.path).replace(":", "%3A").replace(",", "%2C")
    line = f",line={problem.line}" if problem.line else ""
    return f"::{level} file={path}{line},title=memdraft::{_escaped(str(problem))}"


def _escaped(text: str) -> str:
    return for_terminal(text).replace("%", "%25").replace("\n", "%0A")


def files_url() -> str:
    """Return the start of a link to any file of the commit that is being checked."""
    server = os.environ.get("GITHUB_SERVER_URL") or "https://github.com"
    repository = os.environ.get("GITHUB_REPOSITORY", "")
    commit = os.environ.get("GITHUB_SHA") or "HEAD"
    return f"{server}/{repository}/blob/{commit}"


def summary_file() -> str:
    """Return the path of the job summary, or an empty string outside GitHub Actions."""
    return os.environ.get("GITHUB_STEP_SUMMARY", "")


def add_to_summary(markdown: str) -> None:
    """Append Markdown to the job summary, if there is one."""
    if path := summary_file():
        with open(path, "ab") as file:
            file.write(markdown.encode("utf-8", "replace") + b"\n")
