"""Word a memory as a canon entry. The words are the note's; nothing is invented."""

import re
from collections.abc import Sequence

from memdraft.canon.entry import encoded, with_comment
from memdraft.files.globs import united
from memdraft.ingest.expiry import stored_end
from memdraft.ingest.headings import is_name, lacks_subject, subject, topic, topic_words
from memdraft.kinds import KINDS
from memdraft.lazy_regex import lazy
from memdraft.markdown.escape import for_canon, for_title
from memdraft.markdown.inline import TITLE_WIDTH, bold_lead, digest, first_clause, unbolded
from memdraft.model import Classification
from memdraft.similarity import compare, signature

BLOCK_START = lazy(r"```|- |\d+\. |> |\| ")
SHORT_FACT = 16
MAX_HOWS = 3


def title_and_description(memory: Classification) -> tuple[str, str]:
    """Split a memory into a title and a description that does not repeat it.

    The title is the note's own, or else the first clause of the fact.
    """
    origin, fact = memory.origin, memory.candidate.fact
    opening, newline, below = ("", "\n", fact) if BLOCK_START.match(fact) else fact.partition("\n")
    lead = bold_lead(opening)
    if lead and lead[0] == origin.title:
        title, opening = lead
    elif origin.title:
        title, (clause, rest) = origin.title, first_clause(unbolded(opening))
        opening = rest if digest(clause) == digest(title) else opening
    elif origin.shape == "row" and "; " in opening[:TITLE_WIDTH] and not opening.partition("; ")[0].count("`") % 2:
        title, _, opening = opening.partition("; ")
    elif opening:
        title, opening = first_clause(unbolded(opening))
    else:
        title = origin.context or subject(origin.headings) or _note_name(memory)
    title = _with_heading(memory, unbolded(title))
    return for_title(title), opening + newline + below


def _note_name(memory: Classification) -> str:
    name = memory.candidate.raw_path.rpartition("/")[2].partition(".")[0] or memory.candidate.id
    return re.sub(r"[-_]+", " ", name).capitalize()


def _with_heading(memory: Classification, title: str) -> str:
    """Prefix a title with the headings that it needs to make sense alone."""
    context = memory.origin.context
    topics = [_missing_topic(memory, title)] if not context or is_name(context) else []
    carried = dict.fromkeys(text for text in (context, *topics) if text.lower() not in title.lower())
    return f"{', '.join(carried)}: {title}" if carried else title


def _missing_topic(memory: Classification, title: str) -> str:
    """Return the heading of a short fact that does not name its subject, or else the note's name."""
    headings, fact = memory.origin.headings, memory.candidate.fact
    needs_one = lacks_subject(fact) or " " not in title
    above = (_note_name(memory),) if needs_one and not subject(headings) else headings[-2:]
    if _is_titled(memory) or len(near := topic(subject(above))) > 40 or (memory.origin.context and is_name(near)):
        return ""
    exact = bool(re.search(r"[a-z][A-Z]|[`_]", near)) or " " not in title
    is_mentioned = any((word if exact else word[:5]) in f"{title} {fact}".lower() for word in topic_words(near))
    return near if not is_mentioned and (exact or fact.count(" ") < SHORT_FACT) else ""


def _is_titled(memory: Classification) -> bool:
    return bool(memory.origin.title) and not memory.candidate.fact.startswith(f"**{memory.origin.title}")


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
        visible = _bullet(memory, title, description, fields, memory.origin.date or today)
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
        "pin": "P0" if any(source.origin.says("pin") for source in (memory, *duplicates)) else "",
        "expires": stored_end(memory, today),
        "replaces": encoded(replaces),
    }
    return with_comment(visible, {key: value for key, value in meta.items() if value})


def _bullet(memory: Classification, title: str, description: str, fields: list[str], date: str) -> str:
    if not description and fields and fields[0].startswith("Why: ") and "\n" not in fields[0]:
        description = fields.pop(0).removeprefix("Why: ")
    opening, _, below = description.partition("\n")
    dash = f" — {for_canon('x' + opening)[1:]}" if opening else ""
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


def _labelled(label: str, text: str) -> str:
    return f"{label}:\n{text}" if BLOCK_START.match(text) else f"{label}: {text}"


def _code_list(texts: Sequence[str]) -> str:
    return ", ".join(f"`{text.replace('`', '')}`" for text in dict.fromkeys(texts))
