"""Read what a note's front matter and comments declare about its memories."""

import re
from collections.abc import Sequence

from memdraft.errors import FileError, suggestion
from memdraft.ingest.fields import Fields
from memdraft.kinds import KINDS, ROUTES, WORK_STATE_TYPES
from memdraft.lazy_regex import lazy
from memdraft.markdown.blocks import Block
from memdraft.markdown.fences import code_lines
from memdraft.markdown.front_matter import FrontMatter, read_front_matter
from memdraft.model import MAX_FIELD

MAX_ID = 256
SUGGESTED_TYPES = ("user", "feedback", "project", "reference")
CONFIDENCE_WORDS = {"high": 0.9, "medium": 0.6, "low": 0.3}
EXPIRES = lazy(r"\bexpires: *([^|>]{1,40}?) *(?:\||-->)")


def declarations(path: str, header: FrontMatter, lines: Sequence[str]) -> dict[str, str]:
    """Return the id, kind, route and other values that the front matter sets."""
    values = {key: header.text(key) for key in ("id", "project")}
    values |= {key: header.text(key).lower() for key in ("status", "source", "expires")}
    values |= {"type": header.text("suggestedtype", "type").lower()}
    values |= {"kind": _choice(path, header, lines, "kind", list(KINDS))}
    values |= {"route": _choice(path, header, lines, "route", ROUTES)}
    values |= {"confidence": _confidence(header.text("confidence").lower())}
    values |= {"general": "yes" if header.text("scope").lower() == "general" else ""}
    values |= {"pin": "yes" if header.text("priority", "pin").upper() in ("P0", "TRUE") else ""}
    if values["kind"] and values["route"] not in ("", KINDS[values["kind"]].route):
        del values["kind"]
    if len(values["id"]) > MAX_ID:
        raise FileError(path, f"the id is over {MAX_ID} characters. Shorten it.", _line(lines, "id"))
    return {key: value for key, value in values.items() if value}


def with_declared_fields(fields: Fields, header: FrontMatter) -> Fields:
    """Add the front matter's reason, how-to and references to the fields of a note's only memory."""
    why, how = header.text("why")[:MAX_FIELD], header.text("howtoapply", "how_to_apply", "how")[:MAX_FIELD]
    cited = "".join(f" `{path}`" for path in header.values.get("references", ()))
    return fields._replace(why=why or fields.why, how=fields.how or how, meta=fields.meta + cited)


def blocks_from_front_matter(header: FrontMatter, lines: Sequence[str]) -> list[Block]:
    """Return the one block of a note that is named as one memory and says it all in its front matter."""
    key = next((key for key in ("fact", "description", "summary") if header.text(key)), "")
    if not (key and header.text("id", "name", "title")):
        return []
    line = _line(lines, key)
    return [Block("paragraph", line, line, header.text(key))]


def marks(lines: Sequence[str]) -> dict[int, dict[str, str]]:
    """Return what a comment such as `<!-- source:manual | kind:trap -->` declares of the memory on each line."""
    found = {}
    for number, line in enumerate(lines, 1):
        _, opens, comment = line.rpartition("<!--")
        if opens and (declared := _marks_in(comment)):
            found[number] = declared
    if not found:
        return found
    if read_front_matter(lines).text("route").lower() == "discard":
        for declared in found.values():  # Nothing in an archive is proposed, whatever its kind was.
            declared.pop("kind", None)
    in_code = code_lines(lines)
    return {number: declared for number, declared in found.items() if not in_code[number - 1]}


def _marks_in(comment: str) -> dict[str, str]:
    """Read the marks that `remember` writes, and an `expires` that anyone may. `files` has a glob a line."""
    expires = EXPIRES.search(comment)
    declared = {"expires": expires[1].lower()} if expires else {}
    if "source:manual" not in comment:
        return declared
    from urllib.parse import unquote

    pairs = (part.partition(":") for part in comment.partition("-->")[0].split("|"))
    given = {key.strip(): value.strip() for key, _, value in pairs}
    kind = given.get("kind") or ("status" if given.get("type") in WORK_STATE_TYPES else "")
    declared |= {
        "source": "manual",
        "pin": "yes" if given.get("priority") == "P0" else "",
        "kind": kind if kind in KINDS else "",
        "title": " ".join(unquote(given.get("title", ""))[:MAX_ID].split()),
        "files": "\n".join(unquote(glob).strip() for glob in given.get("files", "").split(",") if glob.strip()),
        "replaces": unquote(given.get("replaces", "")),
    }
    return {key: value for key, value in declared.items() if value}


def _choice(path: str, header: FrontMatter, lines: Sequence[str], key: str, choices: Sequence[str]) -> str:
    """Return a key's value if it is one of the choices. A near miss is an error, and any other is another tool's."""
    value = header.text(key).lower()
    if not value or value in choices:
        return value
    import difflib

    if difflib.get_close_matches(value[:40], choices, cutoff=0.8):
        raise FileError(path, f"unknown {key} '{value}'. {suggestion(value, choices)}", _line(lines, key))
    return ""


def _confidence(text: str) -> str:
    if re.fullmatch(r"0?\.[0-9]{1,6}|[01](?:\.0+)?", text):
        return text
    return str(CONFIDENCE_WORDS.get(text, ""))


def _line(lines: Sequence[str], key: str) -> int:
    return next((number for number, line in enumerate(lines, 1) if line.strip().lower().startswith(key)), 1)
