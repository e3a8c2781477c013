"""Accept the command lines of Doc Bridge, so that a script written for that tool runs with memdraft."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memdraft.project import Project

MEMORY_COMMANDS = ("ingest", "classify", "promote")
TAKE_TEXT = (*MEMORY_COMMANDS, "search", "playbook")
UNREAD_SUFFIXES = ("ts", "mts", "js", "mjs", "yaml", "yml")
FORCE_WARNING = "--force changes nothing. An unsafe memory never stops the others, and is always withheld itself."


def translated(arguments: list[str]) -> list[str]:
    """Return a command and its arguments in memdraft's own words.

    `memory COMMAND` prints JSON unless it is given `--text`, as it does there.
    """
    is_memory = len(arguments) > 1 and arguments[0] == "memory" and arguments[1] in MEMORY_COMMANDS
    command, *rest = arguments[1:] if is_memory else arguments
    if command not in TAKE_TEXT:
        return arguments
    end = rest.index("--") if "--" in rest else len(rest)
    options = rest[:end]
    if is_memory and "--text" not in options:
        options.insert(0, "--json")
    if command in MEMORY_COMMANDS and "--force" in options:
        from memdraft.cli.output import print_warnings

        print_warnings(FORCE_WARNING)
        options = [option for option in options if option != "--force"]
    if command == "promote":
        options = ["--pr" if option == "--github" else option for option in options]
    return [command, *(option for option in options if option != "--text"), *rest[end:]]


def warn_of_unread_settings(project: "Project") -> None:
    """Warn of each Doc Bridge configuration that memdraft cannot read, until the project has one of its own."""
    from memdraft.cli.output import print_warnings

    if project.config.file:
        return
    names = [f"doc-bridge.config.{suffix}" for suffix in UNREAD_SUFFIXES]
    unread = [name for name in names if (project.root / name).is_file()]
    package = project.root / "package.json"
    if package.is_file() and b'"docBridge"' in package.read_bytes():
        unread.append("`docBridge` in package.json")
    cure = "Put its `memory` settings, if it has any, in memdraft.yaml, which `memdraft init` writes."
    for name in unread:
        print_warnings(f"{name} is not read. {cure}")
