"""Find what was rejected, in the canon or on a pull request, and let it be proposed again."""

from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.ledger import LEDGER, Key, Ledger, key_of, read_ledger
from memdraft.canon.store import Canon
from memdraft.errors import ConcurrentUpdate, MemdraftError, suggestion
from memdraft.files.writing import locked, write_files
from memdraft.git import open_repository
from memdraft.model import Classification, Json, present
from memdraft.planning.promotion import plan_promotion
from memdraft.planning.wording import title_and_description
from memdraft.project import Project
from memdraft.pull_request.rejections import still_pending
from memdraft.pull_request.remote import Remote
from memdraft.pull_request.remote_state import RemoteState
from memdraft.screen import screen


class Rejection(NamedTuple):
    """A rejection that `memdraft reopen` can take back."""

    row: Json
    """Its line of the ledger."""
    title: str
    aliases: tuple[str, ...]
    """The ids of the memories that it holds back, its rewordings among them."""

    def to_json(self) -> Json:
        """Return the rejection as `reopen --json` prints it."""
        row = self.row
        state = "deleted" if row["state"] == "proposed" else row["state"]
        extra = present(op=row.get("op"), title=self.title, path=row.get("path"), pr=row.get("pr"))
        return {"id": row["id"], "state": state, **extra}


def rejected_on_remote(project: Project) -> tuple[dict[Key, Json], str]:
    """Return the ledger rows rejected on the base or in pull requests, and a warning if they are unreadable."""
    if not (project.root / ".git").exists():
        return {}, ""
    try:
        with open_repository(project.root, project.config.timeout, read_only=True) as git:
            if not git.remote_url(project.config.remote):
                return {}, ""
            state = RemoteState(project, Remote(git, project.config.remote))
            pending = still_pending(state, state.rolling_branch())
            rows = state.canon.ledger.rows | pending.rows
            return {key: row for key, row in rows.items() if row and row["state"] == "rejected"}, ""
    except (MemdraftError, ConcurrentUpdate) as error:
        return {}, f"answers given on pull requests could not be read: {str(error) or 'they were changing. Run again.'}"


def list_rejections(project: Project, memories: Sequence[Classification], remote: dict[Key, Json]) -> list[Rejection]:
    """List all that can be reopened, from the local ledger and from the `remote` rows."""
    canon = Canon(project.tree, project.config)
    kept = {*canon.by_id, *(entry.id for entry in canon.archived)}
    rows = {key: row for key, row in (canon.ledger.rows | remote).items() if _is_rejection(row, kept)}
    titles = {id: screen(canon.by_id[id].title).text for id, _ in rows if id in canon.by_id}
    aliases: dict[str, list[str]] = {}
    canon.ledger = Ledger(canon.ledger.rows | remote)
    items = plan_promotion(project, canon, memories, 0).items if rows else ()
    for item in items:
        id = item.duplicate_of or item.id
        if (id, "") in rows:
            titles.setdefault(id, title_and_description(item.memory)[0])
            aliases.setdefault(id, []).append(item.id)
    return [Rejection(rows[id, op], titles.get(id, ""), tuple(aliases.get(id, ()))) for id, op in sorted(rows)]


def _is_rejection(row: Json, kept: set[str]) -> bool:
    """Return whether a ledger row keeps something out. An entry that a person deleted counts."""
    if row.get("op"):
        return bool(row["state"] == "rejected")
    return row["id"] not in kept and row["state"] in ("rejected", "proposed", "shown")


def find_rejections(project: Project, name: str, found: Sequence[Rejection]) -> list[Rejection]:
    """Find rejections by their id, the id of a rewording, or a prefix that fits only one id."""
    exact = [rejection for rejection in found if name in (rejection.row["id"], *rejection.aliases)]
    matches = exact or [rejection for rejection in found if name and rejection.row["id"].startswith(name)]
    ids = sorted({rejection.row["id"] for rejection in matches})
    if len(ids) == 1 or exact:
        return matches
    if ids:
        raise MemdraftError(f"'{name}' starts several ids: {', '.join(ids[:10])}. Give one in full.")
    if any(entry.id == name for entry in Canon(project.tree, project.config).archived):
        raise MemdraftError(f"'{name}' was retired, not rejected. `memdraft restore {name}` brings it back.")
    hint = suggestion(name, [rejection.row["id"] for rejection in found]) if 0 < len(found) <= 20 else ""
    raise MemdraftError(f"nothing named '{name}' was turned down. {hint or '`memdraft reopen` lists what was.'}")


def mark_reopened(project: Project, chosen: Sequence[Rejection]) -> None:
    """Mark rejections as reopened in the working tree's ledger.

    `times` makes the row differ from any earlier reopening, so that it outranks a rejection made since.
    """
    with locked(project.root):
        rows = dict(read_ledger(project.tree).rows)
        for row in (rejection.row for rejection in chosen):
            times = row["times"] if type(row.get("times")) is int else 0
            rows[key_of(row)] = row | {"state": "reopened", "times": times + 1}
        write_files(project.root, {LEDGER: Ledger(rows).to_bytes(project.tree.read(LEDGER))})
