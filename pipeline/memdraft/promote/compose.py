"""Word a memory as a canon entry. The words are the note's; nothing is invented."""

import re
from collections.abc import Sequence

from memdraft.canon.entry import encoded, with_comment
from memdraft.ingest.titles import subject, topic, topic_words
from memdraft.kinds import KINDS
from memdraft.model import Classification
from memdraft.text.escape import for_canon
from memdraft.text.inline import bold_lead, digest, first_clause, unbolded
from memdraft.text.patterns import lazy

BLOCK_START = lazy(r"```|- |\d+\. |> |\| ")
SHORT_FACT = 16


def title_and_description(item: Classification) -> tuple[str, str]:
    """The note's own title, else its first clause; and the rest of the fact, which does not repeat it."""
    origin, fact = item.origin, item.candidate.fact
    opening, newline, below = ("", "\n", fact) if BLOCK_START.match(fact) else fact.partition("\n")
    lead = bold_lead(opening)
    if lead and lead[0] == origin.title:
        title, opening = lead
    elif origin.title:
        title, (clause, rest) = origin.title, first_clause(unbolded(opening))
        opening = rest if digest(clause) == digest(title) else opening
    elif opening:
        title, opening = first_clause(unbolded(opening))
    else:
        title = origin.context or subject(origin.headings) or _note_name(item)
    title = _with_heading(item, unbolded(title))
    return for_canon(title).rstrip("\\"), opening + newline + below


def _note_name(item: Classification) -> str:
    name = item.candidate.raw_path.rpartition("/")[2].partition(".")[0] or item.candidate.id
    return re.sub(r"[-_]+", " ", name).capitalize()


def _with_heading(item: Classification, title: str) -> str:
    """A fact carries the heading that it needs, and a short one also a heading whose subject it does not name."""
    origin, fact = item.origin, item.candidate.fact
    heading = origin.context
    if not heading and not _is_titled(item) and len(near := topic(subject(origin.headings[-2:]))) <= 40:
        is_name = bool(re.search(r"[a-z][A-Z]|[`_]", near)) or " " not in title
        said = any((word if is_name else word[:5]) in f"{title} {fact}".lower() for word in topic_words(near))
        heading = near if not said and (is_name or fact.count(" ") < SHORT_FACT) else ""
    return f"{heading}: {title}" if heading and heading.lower() not in title.lower() else title


def _is_titled(item: Classification) -> bool:
    return bool(item.origin.title) and not item.candidate.fact.startswith(f"**{item.origin.title}")


def entry_text(
    item: Classification, others: Sequence[Classification], today: str, *, page: bool = False, replaces: str = ""
) -> str:
    """`others` say the same thing in other notes."""
    title, description = title_and_description(item)
    fields = _fields(item, [item, *others])
    if page:
        visible = "\n\n".join(filter(None, [f"# {title}", *map(for_canon, [description.strip(), *fields])]))
    else:
        visible = _bullet(item, title, description, fields, item.origin.date or today)
    paths = sorted({source.candidate.raw_path for source in (item, *others)} - {""})
    meta = {
        "ref": "0",
        "last": "none",
        "decay": "active",
        "source": item.candidate.source,
        "id": encoded(item.candidate.id),
        "kind": item.kind,
        "added": today,
        "from": ",".join(map(encoded, paths)),
        "pin": "P0" if any(source.origin.says("pin") for source in (item, *others)) else "",
        "replaces": encoded(replaces),
    }
    return with_comment(visible, {key: value for key, value in meta.items() if value})


def _bullet(item: Classification, title: str, description: str, fields: list[str], date: str) -> str:
    if not description and fields and fields[0].startswith("Why: ") and "\n" not in fields[0]:
        description = fields.pop(0).removeprefix("Why: ")
    opening, _, below = description.partition("\n")
    dash = f" — {for_canon('x' + opening)[1:]}" if opening else ""
    text = f"- [{KINDS[item.kind].entry_type}] **{title}**{dash} ({date})"
    for part in filter(None, [below, *fields]):
        ends_in_block = "\n" in text and re.match(r"\s*(?:[-|>] |\d+\. | {3})", text.rpartition("\n")[2][2:])
        text += "\n" * (2 if ends_in_block else 1) + re.sub(r"(?m)^(?=.)", "  ", for_canon(part))
    return text


def _fields(item: Classification, sources: Sequence[Classification]) -> list[str]:
    candidate = item.candidate
    why = "" if candidate.why in candidate.fact else candidate.why
    fields = [_labelled(label, text) for label, text in (("Why", why), ("How", candidate.how)) if text]
    if unnamed := [reference for reference in candidate.references if reference not in candidate.text]:
        fields.append(f"See {_codes(unnamed)}.")
    if all(source.origin.scope for source in sources):
        fields.append(f"Applies to {_codes([glob for source in sources for glob in source.origin.scope])}.")
    return fields


def _labelled(label: str, text: str) -> str:
    return f"{label}:\n{text}" if BLOCK_START.match(text) else f"{label}: {text}"


def _codes(texts: Sequence[str]) -> str:
    return ", ".join(f"`{text.replace('`', '')}`" for text in dict.fromkeys(texts))
