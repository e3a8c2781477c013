"""Define what a target is given and what it returns, and fit entries into a page without cutting one."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from memdraft.canon.store import Canon
from memdraft.export.agent_loading import Readers
from memdraft.export.entries import Item
from memdraft.markdown.inline import tokens

OVER_BUDGET = "over export.budget"
ALREADY_LOADED = "already loaded from an agent's own files"
UNSAFE = "unsafe, as `memdraft check` shows"


class Page(NamedTuple):
    """One exported file, or the block of one."""

    path: str
    body: str
    items: Sequence[Item]
    front_matter: str = ""
    """Its lines between the `---` marks."""


class Rendered(NamedTuple):
    """What a target writes, and the entries that it leaves out, each with the reason."""

    pages: list[Page]
    left_out: dict[Item, str]


class ExportInputs:
    """What each target is given: the entries, the configuration, and which agent loads which file."""

    def __init__(self, canon: Canon, items: list[Item]) -> None:
        self.tree, self.config, self.items = canon.tree, canon.config, items
        self.readers = Readers(canon.tree)
        self.rendered: dict[str, Rendered] = {}
        """The targets that came before this one."""

    @cached_property
    def bullets(self) -> list[Item]:
        """List the entries that go into pages of rules: no whole page, and no runbook that is a skill."""
        has_skills = "skills" in self.config.export_targets
        return [item for item in self.items if not item.entry.is_page and not (has_skills and item.is_runbook)]

    def withheld(self, items: Iterable[Item], agents: Iterable[str]) -> dict[Item, str]:
        """Return the entries that must not go into a file which these agents load, each with the reason."""
        loading = set(agents)
        reasons = {}
        for item in items:
            if loading & self.readers.of_entry(item.entry):
                reasons[item] = ALREADY_LOADED
            elif not item.is_safe:
                reasons[item] = UNSAFE
        return reasons


class Target(Protocol):
    """What the module of a target provides."""

    @property
    def PLACES(self) -> Sequence[str]:
        """List the files and folders that it may write to, which are searched for stale exports."""

    @property
    def SIGNS(self) -> Sequence[str]:
        """List the files and folders that show `init --agents` that a repository has use for it."""

    def render(self, inputs: ExportInputs) -> Rendered:
        """Return the pages to write, and the entries that are left out."""


class Limit(NamedTuple):
    """The most that a page may hold by one measure."""

    size: Callable[[str], int]
    most: int
    reason: str


def budget(inputs: ExportInputs) -> Limit:
    """Return the limit of a page that is always loaded."""
    return Limit(tokens, inputs.config.export_budget, OVER_BUDGET)


def fit(
    items: Sequence[Item], text_of: Callable[[list[Item]], str], limits: Sequence[Limit]
) -> tuple[list[Item], dict[Item, str]]:
    """Take whole entries in order while the page stays within its limits. Return them, and why each other is out.

    An entry that is too long does not keep out a shorter one after it.
    """
    whole = text_of(list(items))
    if all(limit.size(whole) <= limit.most for limit in limits):
        return list(items), {}
    kept: list[Item] = []
    left_out = {}
    page = text_of(kept)
    for item in items:
        if broken := _broken(limits, page + item.bullet) or _broken(limits, text_of([*kept, item])):
            left_out[item] = broken.reason
        else:
            kept.append(item)
            page = text_of(kept)
    return kept, left_out


def _broken(limits: Sequence[Limit], text: str) -> Limit | None:
    return next((limit for limit in limits if limit.size(text) > limit.most), None)


def sections(items: Sequence[Item], level: int) -> list[str]:
    """Return entries as lists under the canon's own headings, without which a non-goal would read as a goal."""
    groups: dict[str, list[str]] = {}
    for item in items:
        groups.setdefault(item.heading, []).append(item.bullet)
    return [f"{'#' * level} {heading}\n\n" + "\n".join(bullets) for heading, bullets in groups.items()]


def places_of(items: Iterable[Item]) -> str:
    """Name the files and folders of the canon that hold these entries."""
    places = {item.entry.file.rpartition("/")[0] + "/" if item.entry.is_page else item.entry.file for item in items}
    if len(places) > 4:
        places = {place.rpartition("/")[0] + "/" if "/" in place else place for place in places}
    if len(places) > 4:
        places = {"".join(place.partition("/")[:2]) for place in places}
    return ", ".join(f"`{place.replace('`', '')}`" for place in sorted(places))
