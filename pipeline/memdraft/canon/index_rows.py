"""Keep the lines that come and go with an entry: a runbook's line in its index, and a lesson's policy row."""

from collections.abc import Callable, Sequence

from memdraft.canon.entry import Entry
from memdraft.canon.layout import RUNBOOKS
from memdraft.canon.policies import POLICIES, TABLE_HEAD, policy_cells, read_policies
from memdraft.canon.splice import Splice
from memdraft.config import Config
from memdraft.markdown.wrapping import unescaped

Open = Callable[[str], Splice]


def update_index_rows(config: Config, open_splice: Open, added: Sequence[Entry], removed: Sequence[Entry]) -> None:
    """Add and remove the index lines and policy rows of these entries.

    An entry that only moves keeps its policy row, which a person may have edited.
    """
    folder = config.in_canon(RUNBOOKS)
    new, old = _pages_in(folder, added), _pages_in(folder, removed)
    if new or old:
        _update_index(open_splice(f"{folder}/README.md"), new, old)
    moved = set(map(policy_cells, added)) & set(map(policy_cells, removed))
    unchanged = moved | {""}
    new = [entry for entry in added if policy_cells(entry) not in unchanged]
    old = [entry for entry in removed if policy_cells(entry) not in unchanged]
    if new or old:
        _update_policies(open_splice(config.in_canon(POLICIES)), new, old)


def _pages_in(folder: str, entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.is_page and entry.file.startswith(f"{folder}/")]


def _update_index(splice: Splice, added: Sequence[Entry], removed: Sequence[Entry]) -> None:
    lines = splice.document.lines
    links = tuple(map(_link, removed))
    for item in splice.document.items:
        row = item.unwrapped.partition("\n")[0]
        if row[2:].startswith("[") and row.endswith(links):
            ends = (number for number in range(item.first, item.last) if lines[number - 1].endswith(links))
            last = next(ends, item.last)
            splice.remove(item.first, last)
    listed = "\n".join(line for number, line in enumerate(lines, 1) if number not in splice.removed)
    titles = {_link(page): page.title.replace("[", "\\[").replace("]", "\\]") for page in added}
    if rows := [f"- [{title}{link}" for link, title in titles.items() if link not in listed]:
        last = max((entry.last for entry in splice.document.bullets), default=0)
        _append(splice, last, rows)


def _link(page: Entry) -> str:
    return f"]({page.file.rpartition('/')[2]})"


def _update_policies(splice: Splice, added: Sequence[Entry], removed: Sequence[Entry]) -> None:
    policies = read_policies(splice.document)
    gone = {entry.id for entry in removed}
    wanted = tuple(unescaped(f"{policy_cells(entry)} |") for entry in added)
    for policy in policies:
        row = unescaped(" ".join(splice.document.lines[policy.line - 1].split()))
        if policy.entry in gone and not row.endswith(wanted):
            splice.remove(policy.line, policy.line)
    covered = {policy.entry for policy in policies if policy.line not in splice.removed}
    start = max((int(policy.id.partition("-")[2]) for policy in policies), default=0) + 1
    missing = [entry for entry in added if entry.id not in covered]
    if rows := [f"| GP-{number:03} | {policy_cells(entry)} |" for number, entry in enumerate(missing, start)]:
        lines = splice.document.lines
        code = splice.document.code
        last = max((n for n, line in enumerate(lines, 1) if line.startswith("|") and not code[n - 1]), default=0)
        _append(splice, last, rows if last else [TABLE_HEAD, *rows])


def _append(splice: Splice, last: int, rows: Sequence[str]) -> None:
    """Insert rows below the last one, or as a block at the end if there is none."""
    lines = splice.document.lines
    gap = [""] if not last and "".join(lines[-1:]).strip() else []
    splice.insert(last or len(lines), "\n".join([*gap, *rows]))
