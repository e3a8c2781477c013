"""Write a memory as the Markdown of a canon entry: its title, text, fields and comment."""

import re
from collections.abc import Sequence

from memdraft.canon.entry import encoded, with_comment
from memdraft.files.globs import united
from memdraft.ingest.expiry import stored_end
from memdraft.kinds import KINDS
from memdraft.markdown.escape import for_canon
from memdraft.memo import memoized
from memdraft.model import Classification
from memdraft.planning.wording.clutter import tidied_opening, without_bookkeeping
from memdraft.planning.wording.titles import BLOCK_START, wording_of
from memdraft.similarity import compare, signature

MAX_HOWS = 3


def title_and_description(memory: Classification) -> tuple[str, str]:
    """Split a memory into a title and a description that does not repeat it."""
    wording = wording_of(memory)
    return wording.title, f"{wording.opening}\n{wording.below}" if wording.below else wording.opening


def entry_text(
    memory: Classification, duplicates: Sequence[Classification], today: str, *, page: bool = False, replaces: str = ""
) -> str:
    """Write a memory as the Markdown of a canon entry, with its metadata comment.

    `duplicates` are the memories that say the same thing in other notes.
    """
    title, description = title_and_description(memory)
    fields = _fields(memory, [memory, *duplicates])
    if page:
        visible = "\n\n".join(filter(None, [f"# {title}", *map(for_canon, [description.strip(), *fields])]))
    else:
        visible = _bullet(memory, title, description, fields, wording_of(memory).date or memory.origin.date or today)
    paths = sorted({source.candidate.raw_path for source in (memory, *duplicates)} - {""})
    meta = {
        "ref": "0",
        "last": "none",
        "decay": "active",
        "source": memory.candidate.source,
        "id": encoded(memory.candidate.id),
        "kind": memory.kind,
        "added": today,
        "from": ",".join(map(encoded, paths)),
        "pin": "P0" if any(source.origin.declared_value("pin") for source in (memory, *duplicates)) else "",
        "expires": stored_end(memory, today),
        "replaces": encoded(replaces),
    }
    return with_comment(visible, {key: value for key, value in meta.items() if value})


def _bullet(memory: Classification, title: str, description: str, fields: list[str], date: str) -> str:
    if not description and fields and fields[0].startswith("Why: ") and "\n" not in fields[0]:
        description = fields.pop(0).removeprefix("Why: ")
    opening, _, below = description.partition("\n")
    dash = f" {for_canon(f'— {opening}')}" if opening else ""
    text = f"- [{KINDS[memory.kind].entry_type}] **{title}**{dash} ({date})"
    for part in filter(None, [below, *fields]):
        ends_in_block = "\n" in text and re.match(r"\s*(?:[-|>] |\d+\. | {3})", text.rpartition("\n")[2][2:])
        text += "\n" * (2 if ends_in_block else 1) + re.sub(r"(?m)^(?=.)", "  ", for_canon(part))
    return text


def _fields(memory: Classification, sources: Sequence[Classification]) -> list[str]:
    """Return the entry's Why, How, See and Applies-to lines.

    A reason or a how-to that only another note gives is kept.
    """
    candidate = memory.candidate
    why = next((source.candidate.why for source in sources if source.candidate.why), "")
    fields = [] if why in candidate.fact else [_labelled("Why", why)]
    fields += [_labelled("How", how) for how in _distinct([source.candidate.how for source in sources])]
    if unnamed := [reference for reference in candidate.references if reference not in candidate.text]:
        fields.append(f"See {_code_list(unnamed)}.")
    if all(source.origin.scope for source in sources):
        fields.append(f"Applies to {_code_list(united([source.origin.scope for source in sources]))}.")
    return fields


def _distinct(texts: Sequence[str]) -> list[str]:
    """Keep the first few texts that do not repeat each other."""
    kept: list[str] = []
    for text in dict.fromkeys(filter(None, texts)):
        if len(kept) < MAX_HOWS and all(compare(signature(text), signature(other)) != "same" for other in kept):
            kept.append(text)
    return kept


@memoized
def _labelled(label: str, text: str) -> str:
    text = without_bookkeeping(text)
    if BLOCK_START.match(text):
        return f"{label}:\n{text}"
    opening, newline, below = text.partition("\n")
    return f"{label}: {tidied_opening(opening)[0]}{newline}{below}"


def _code_list(texts: Sequence[str]) -> str:
    return ", ".join(f"`{text.replace('`', '')}`" for text in dict.fromkeys(texts))
