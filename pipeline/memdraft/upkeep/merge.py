"""Plan `merge`, which joins two entries into one."""

import re
from collections.abc import Sequence

from memdraft.canon.archive import unarchived
from memdraft.canon.entry import SCOPE, Entry
from memdraft.canon.store import Canon
from memdraft.errors import MemdraftError
from memdraft.ingest.expiry import NEVER
from memdraft.markdown.fences import code_lines
from memdraft.model import Draft
from memdraft.project import Project
from memdraft.upkeep.decay import last_used, use_count
from memdraft.upkeep.find_entry import EntryName, single_match
from memdraft.upkeep.retire_move_restore import change_of, reopening_rows, retirement_rows


def plan_merge(project: Project, canon: Canon, first: EntryName, second: EntryName) -> Draft:
    """Build the draft in which the first entry takes in the second, which goes to its archive."""
    kept = single_match(first.matches(canon.entries), first, canon.entries, "the canon")
    matches = second.matches(canon.entries)
    taken_in = [copy for copy in canon.archived if copy.id in kept.values("merged") and second.fits(unarchived(copy))]
    if taken_in and not matches:
        return Draft(project.today, (), retirement_rows(canon, taken_in[0]))
    other = single_match(matches, second, canon.entries, "the canon")
    if other.id == kept.id:
        raise MemdraftError("both names are for the same id. Name two entries, or retire one copy by its FILE:LINE.")
    if other.is_page and not kept.is_page:
        raise MemdraftError("a page does not fit into a bullet. Name the page first, so that it takes in the bullet.")
    if other.id in kept.values("merged"):  # An interrupted run got this far.
        joined = kept
    else:
        joined = _with_joined_keys(kept._replace(visible=_joined_text(kept, other)), kept, other)
    change = change_of("merge", joined, f'it takes in "{other.title}"')._replace(replaces=other.id)
    return Draft(project.today, (change,), (*retirement_rows(canon, other), *reopening_rows(canon, kept, "merge")))


def _joined_text(kept: Entry, other: Entry) -> str:
    """Return the first entry's text, then all of the second's that it does not have word for word, then their scope."""
    same_scope = set(kept.scope) == set(other.scope)
    said = _words(kept.unwrapped)
    text = kept.visible if SCOPE.search(kept.visible) or not kept.scope else kept.unwrapped
    own, addition = [_without_scope(text)], _addition(other, said, kept.is_page)
    if addition and not same_scope:
        own += _scope_line("Only for", kept.scope, kept)
        addition += _scope_line("Only for", other.scope, kept)
    globs = [*kept.scope, *other.scope] if kept.scope and other.scope else []
    text = ""
    for part in (*own, *addition, *_scope_line("Applies to", globs, kept)):
        needs_gap = kept.is_page or re.match(r"\s+(?:[-*+>|]|\d+[.)])\s| {4}", text.rpartition("\n")[2])
        text += ("\n\n" if needs_gap else "\n") + part if text else part
    return text


def _addition(other: Entry, said: str, page: bool) -> list[str]:
    """Return what the second entry adds, as a part of a page or of a bullet."""
    body = _without_scope(other.body)
    lines = body.split("\n")
    is_simple = not any(code_lines(lines)) and not other.is_page and "\n\n" not in body
    if is_simple:  # Only then can a line be left out without breaking what is around it.
        if _words(lines[0]) in said:
            lines[0] = ""
        lines = [line for line in lines if not (line.startswith(("Why:", "How:", "See `")) and _repeats(line, said))]
    body = "\n".join(lines).strip()
    if _words(other.title) in said and _words(body) in said:
        return []
    if page:
        return list(filter(None, [f"## {other.title}", body]))
    opens_below = not body or re.match(r"Why:|How:|See `|```|[-*+>|] |\d+\. ", body)
    text = f"Also: **{other.title}**" + ("\n" if opens_below else " — ") + body
    return [re.sub(r"(?m)^(?=.)", "  ", text.rstrip())]


def _repeats(line: str, said: str) -> bool:
    return not line.endswith(":") and _words(line) in said


def _words(text: str) -> str:
    """Return a text with a space at each end, and without its case, emphasis and closing stops."""
    words = [word.rstrip(".,;") for word in text.replace("**", " ").casefold().split()]
    return f" {' '.join(words)} " if words else ""


def _without_scope(text: str) -> str:
    return re.sub(rf"\n*^{SCOPE.pattern.removeprefix('(?m)^')}", "", text, count=1, flags=re.MULTILINE)


def _scope_line(label: str, globs: Sequence[str], entry: Entry) -> list[str]:
    listed = ", ".join(f"`{glob}`" for glob in dict.fromkeys(globs))
    return [f"{'' if entry.is_page else '  '}{label} {listed}."] if globs else []


def _with_joined_keys(joined: Entry, kept: Entry, other: Entry) -> Entry:
    """Add up the two entries' uses and notes. A pin on either holds, and an end only if both have one."""
    both = (kept, other)
    joined = joined.changed(
        ref=str(use_count(kept) + use_count(other)), last=max(map(last_used, both)) or "none", id=kept.id
    )
    if not (kept.is_dormant and other.is_dormant):
        joined = joined.changed(decay="active", dormant=None)
    if pin := kept.value("pin") or other.value("pin"):
        joined = joined.changed(pin=pin)
    if kept.expires or other.expires:
        joined = joined.changed(expires=max(kept.expires, other.expires) if kept.expires and other.expires else NEVER)
    if notes := [*kept.values("from"), *other.values("from")]:
        joined = joined.with_values("from", dict.fromkeys(notes))
    return joined.with_values("merged", dict.fromkeys([*kept.values("merged"), other.id, *other.values("merged")]))
