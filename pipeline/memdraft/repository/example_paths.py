"""Signs that a path was never meant to be in the repository."""

import re

from memdraft.markdown.inline import CODE_SPAN

OUTPUT = frozenset(
    "build dist out output target coverage htmlcov tmp temp logs generated gen vendor _build obj".split()
)
MADE_UP = (
    r"(?i)(?:^|[/_.-])(?:foo|bar|baz|qux|xxx+|xyz|your|my|some|example|sample|nnn+|yyyy\w*)(?:[/_.-]|$)"
    r"|path/to/|(?-i:(?:^|/)(?:My|Your|Foo|New|Some)[A-Z]|Name\b|[/_][A-Z]\.)|(?:^|[/_])new[_-]|[_-]name\b|\[|\(\)"
)
BEFORE = (
    r"(?i)\b(?:e\.g|for (?:example|instance)|examples?:|such as|no longer|formerly|used to)"
    r"|\b(?:like|say|creat\w+|generat\w+|written|writes|outputs?|removed|deleted|renamed|moved from|there is no)\b"
    r"(?:\W+\w+){0,4}\W*$|\b(?:old|former|not in)\W*$"
)
AFTER = (
    r"(?i)\W*(?:(?:was|were|is|has been) (?:removed|deleted|renamed|moved|gone|generated|created)"
    r"|no longer|does not exist)"
)


def looks_real(path: str) -> bool:
    """False for build output and for names such as `path/to/my_file.py`."""
    return OUTPUT.isdisjoint(path.split("/")) and not re.search(MADE_UP, path)


def is_hypothetical(reference: str, text: str) -> bool:
    """Whether its sentence gives the path as an example, as something to create, or as gone."""
    before, found, after = text.partition(reference)
    words = CODE_SPAN.sub("", before[before.rfind("\n\n") + 1 :])[-100:]
    sentence = re.split(r"(?<!e\.g)[.;!?]\s|\n\s*[-*\d]", words)[-1]
    return bool(found and (re.search(BEFORE, sentence) or re.match(AFTER, after[:60])))
