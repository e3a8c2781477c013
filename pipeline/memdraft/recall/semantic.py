"""Measure how near in meaning a query is to rows of the index, where `semantic.enabled` asks for it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memdraft.errors import ConfigError
from memdraft.model import Problem
from memdraft.project import Project
from memdraft.recall.rows import Row

if TYPE_CHECKING:
    from memdraft.encoder import Encoder


class Meaning:
    """Compares queries with rows. The rows' vectors are cached; a query's is not, since nobody screened it."""

    def __init__(self, of_rows: "Encoder", of_queries: "Encoder") -> None:
        self.of_rows, self.of_queries = of_rows, of_queries

    def cosines(self, query: str, rows: Sequence[Row]) -> list[float]:
        """Return each row's cosine with a query."""
        products = self.of_rows.encode([passage(row) for row in rows]) @ self.of_queries.encode([query])[0]
        return [round(product, 5) for product in products.tolist()]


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
