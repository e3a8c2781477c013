"""A decision record's status and what it supersedes: from its front matter, else as adr-tools and MADR write them."""

import re

from memdraft.repository.entities import Entity

LABEL = r"(?im)^(?:[-*] )?\**(?:{})\**"
STATUS_LINE = LABEL.format("status") + r":\** *(\S.*)"
STATUS_SECTION = r"(?im)^#+ status *\n\s*([^#\s].*)"
SUPERSEDES = LABEL.format("supersedes|replaces") + "(.*)"
RECORD = r"(?i)(?:\badr[-_ ]?|[(/])(\d+)(?=-[\w-]+\.md|[\s,.\]]|$)"


def status_of(entity: Entity) -> str:
    if (declared := entity.header.text("status")) or entity.kind != "decision":
        return declared
    found = re.search(STATUS_SECTION, entity.text) or re.search(STATUS_LINE, entity.text)
    return found[1].strip("* ")[:100] if found else ""


def replaced_records(entity: Entity) -> list[str]:
    """The ids of the records that it took the place of."""
    declared = entity.header.values.get("supersedes") or entity.header.values.get("replaces", ())
    if declared or entity.kind != "decision":
        return list(declared)
    numbers = re.findall(RECORD, " ".join(re.findall(SUPERSEDES, entity.text)))
    return [f"ADR-{number}" for number in dict.fromkeys(numbers)]
