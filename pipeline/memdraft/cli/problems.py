"""The end of a command that prints a document: name each file that could not be read."""

import sys

from memdraft.cli.output import warn
from memdraft.errors import place
from memdraft.model import Json


def report_problems(document: Json) -> None:
    for problem in document["problems"]:
        warn(f"error: {place(problem['path'], problem.get('line'))}: {problem['message']}")
    if document["problems"]:
        sys.exit(1)
