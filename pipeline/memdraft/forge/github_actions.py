"""What GitHub Actions reads from a step: annotations and the job summary."""

import os

from memdraft.markdown.escape import for_terminal
from memdraft.model import Problem


def in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def annotation(level: str, problem: Problem) -> str:
    path = _escaped(problem.path).replace(":", "%3A").replace(",", "%2C")
    line = f",line={problem.line}" if problem.line else ""
    return f"::{level} file={path}{line},title=memdraft::{_escaped(str(problem))}"


def _escaped(text: str) -> str:
    return for_terminal(text).replace("%", "%25").replace("\n", "%0A")


def files_url() -> str:
    """What a link to a file of the checked commit starts with."""
    server, repository, commit = (os.environ.get(f"GITHUB_{name}", "") for name in ("SERVER_URL", "REPOSITORY", "SHA"))
    return f"{server or 'https://github.com'}/{repository}/blob/{commit or 'HEAD'}"


def summary_file() -> str:
    return os.environ.get("GITHUB_STEP_SUMMARY", "")


def add_to_summary(markdown: str) -> None:
    if path := summary_file():
        with open(path, "ab") as file:
            file.write(markdown.encode("utf-8", "replace") + b"\n")
