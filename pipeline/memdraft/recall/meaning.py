"""Measure how near in meaning a query is to rows of the index, where `semantic.enabled` asks for it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from memdraft.errors import ConfigError
from memdraft.model import Problem
from memdraft.project import Project
from memdraft.recall.rows import Row

if TYPE_CHECKING:
    from memdraft.encoder import Encoder, Vectors

PULL = 0.5
"""How far a query is moved towards the mean of its best matches."""


class Comparison(NamedTuple):
    """Holds the vectors of a query and of some rows."""

    query: "Vectors"
    rows: "Vectors"

    def cosines(self, towards: Sequence[int] = ()) -> list[float]:
        """Return each row's cosine with the query, after moving that towards the rows at the given positions."""
        query = self.query + PULL * self.rows[list(towards)].mean(axis=0) if towards else self.query
        length = float(query @ query) ** 0.5 or 1
        return [round(product / length, 5) for product in (self.rows @ query).tolist()]


class Meaning:
    """Compares queries with rows. The rows' vectors are cached; a query's is not, since nobody screened it."""

    def __init__(self, of_rows: "Encoder", of_queries: "Encoder") -> None:
        self.of_rows, self.of_queries = of_rows, of_queries

    def compare(self, query: str, rows: Sequence[Row]) -> Comparison:
        """Encode a query and the rows to compare it with."""
        return Comparison(self.of_queries.encode([query])[0], self.of_rows.encode([passage(row) for row in rows]))


def open_meaning(project: Project) -> tuple[Meaning | None, list[Problem]]:
    """Load the encoder if it is switched on. One that cannot be loaded is a problem, and words alone are matched."""
    config = project.config
    if not config.semantic:
        return None, []
    from memdraft.encoder import open_encoder

    try:
        of_rows, of_queries = (open_encoder(project.root, config, store=store) for store in (True, False))
    except ConfigError as error:
        cause = str(error).removeprefix(f"{config.file}: ")
        return None, [Problem(config.file, None, f"{cause} Only words were matched.")]
    assert of_rows and of_queries
    return Meaning(of_rows, of_queries), []


def passage(row: Row) -> str:
    """Return the text that stands for a row: its nearest heading, its title and its words."""
    heading = row.context.rpartition("\n")[2]
    leads = [lead for lead in dict.fromkeys([heading, row.title]) if lead not in row.text]
    return ": ".join([*leads, row.text]).replace("**", "").replace("`", "")
