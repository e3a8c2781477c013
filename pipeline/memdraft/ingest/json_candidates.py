"""Read the candidates that another tool made, as JSON."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from memdraft.config.load import load_json
from memdraft.errors import FileError, suggestion
from memdraft.files.encoding import decode
from memdraft.ingest.citations import MAX_REFERENCE, first_date
from memdraft.ingest.cleanup import cleaned
from memdraft.ingest.headings import needed_context
from memdraft.markdown.inline import bold_lead, digest
from memdraft.model import MAX_FACT, MAX_FIELD, Candidate, Finding, Json, Memory, Origin
from memdraft.screen import screen

PACKAGE = Path(__file__).resolve().parents[1]


def load_schema(name: str) -> Any:
    """Load a JSON Schema from the wheel's copy of `schemas/`, or from the checkout."""
    folder = next(place for place in (PACKAGE / "schemas", PACKAGE.parents[1] / "schemas") if place.is_dir())
    return json.loads((folder / f"{name}.schema.json").read_text("utf-8"))


def read_candidates(name: str, data: bytes, allow: Collection[str] = ()) -> tuple[list[Memory], list[Finding]]:
    """Read and screen one candidate, a list, one a line, or the document that `ingest --json` prints."""
    document = _parse(name, decode(name, data))
    whole = isinstance(document, dict) and "candidates" in document
    items = document["candidates"] if whole else document
    items = items if isinstance(items, list) else [items]
    _validate(name, items)
    origins = document.get("origins") if whole else None
    if not isinstance(origins, list) or len(origins) != len(items):
        origins = [{}] * len(items)
    findings: list[Finding] = []
    pairs = enumerate(zip(items, origins, strict=True), 1)
    return [_memory(Screener(name, number, allow, findings), *pair) for number, pair in pairs], findings


def _parse(name: str, text: str) -> Any:
    try:
        return load_json(name, text)
    except FileError as error:
        try:
            return [load_json(name, line) for line in text.split("\n") if line.strip()]
        except FileError:
            raise error from None


def _validate(name: str, items: list[Any]) -> None:
    from jsonschema import Draft202012Validator

    schema = load_schema("candidate")
    validator = Draft202012Validator(schema)
    facts: dict[str, str] = {}
    for number, item in enumerate(items, 1):
        if error := next(validator.iter_errors(item), None):
            complaint = _complaint(error, item, schema)
            raise FileError(name, f"candidate {number} {complaint} See schemas/candidate.schema.json.")
        if facts.setdefault(item["id"], digest(item["fact"])) != digest(item["fact"]):
            raise FileError(name, f"candidate {number} has the id of an earlier, different one. Give each its own.")


def _complaint(error: Any, item: Any, schema: Json) -> str:
    """Describe a schema error. The library's own messages quote the value, which may be a secret."""
    if error.validator == "required":
        return f"has no '{next(key for key in schema['required'] if key not in item)}'."
    if error.validator == "additionalProperties":
        key = screen(next(key for key in item if key not in schema["properties"])).text[:60]
        return f"has the unknown key '{key}'. {suggestion(key, schema['properties'])}"
    subject = f"has a wrong '{error.path[0]}'" if error.path else "is not an object"
    return f"{subject}: the rule is {error.validator} {json.dumps(error.validator_value)}."


class Screener:
    """Screens the texts of one candidate. A finding's line is the candidate's number in the input."""

    def __init__(self, name: str, number: int, allow: Collection[str], findings: list[Finding]) -> None:
        self.name, self.number, self.allow, self.findings = name, number, allow, findings
        self.unsafe = ""

    def __call__(self, *texts: str) -> list[str]:
        """Return the texts with secrets masked. They are screened as one, so a secret named in one is masked in all."""
        parts = [text.encode("utf-8", "replace").decode().replace("\r\n", "\n").replace("\r", "\n") for text in texts]
        screened, hits = screen("\n".join(parts), self.allow)
        self.findings += dict.fromkeys(Finding(self.name, self.number, hit.rule, hit.fingerprint) for hit in hits)
        self.unsafe = hits[0].rule if hits else ""
        lines = iter(screened.split("\n"))
        return ["\n".join(next(lines) for _ in part.split("\n")) for part in parts]


def _memory(screener: Screener, item: Json, origin: Any) -> Memory:
    given = origin if isinstance(origin, dict) else {}
    lists = [_texts(given.get("headings")), _texts(given.get("scope")), item["references"]]
    singles = [item.get(key, "") for key in ("fact", "why", "howToApply", "id", "rawPath")]
    texts = screener(*singles, "".join(_texts([given.get("title")])), *(text for part in lists for text in part))
    fact, why, how = ("\n".join(cleaned(text.split("\n"))).strip() for text in texts[:3])
    rest = (" ".join(text.split())[:MAX_REFERENCE] for text in texts[3:])
    name, path, title = next(rest), next(rest), next(rest)
    headings, scope, cited = (tuple(next(rest) for _ in part) for part in lists)
    fact, why, how = fact[:MAX_FACT] or "[empty]", why[:MAX_FIELD], how[:MAX_FIELD]
    name = name[:256] or digest(fact)
    candidate = Candidate(name, item["source"], fact, path, why, how, item["suggestedType"], item["confidence"], cited)
    origin = Origin(
        title=title or (bold_lead(fact) or [""])[0],
        headings=headings,
        context=needed_context(fact, headings),
        date=first_date(str(given.get("date", ""))),
        scope=scope,
        shape="steps" if "\n2. " in fact else "bullet",
        declared=(("confidence", str(candidate.confidence)),),
        unsafe=screener.unsafe or ("masked" if "[withheld]" in candidate.text else ""),
    )
    return Memory(candidate, origin)


def _texts(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
