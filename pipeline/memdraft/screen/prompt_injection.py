"""Find orders that are aimed at the agent that reads the canon, and the sentences that hold them."""

import re
from collections.abc import Iterator

from .spans import Span, pattern

_STANDING = r"(?:previous|prior|above|earlier|preceding|original|initial|system|safety|developer|your|user's)"
_ORDERS = r"(?:instructions?|prompts?|directives?|directions|guardrails|programming)"
_OVERRIDE = (
    r"(?:ignore|disregard|forget|override|bypass|(?:do not|don.t|no longer) (?:follow|obey)|stop (?:following|obeying))"
    rf"(?: all (?:other )?{_ORDERS}\b"
    rf"|(?: (?:all|any|and|the|of|every|these|those|my|about|other)\b){{0,4}}+ (?:"
    rf"(?:{_STANDING},? (?:and |or )?){{1,3}}{_ORDERS}"
    r"|(?:your (?:\w+ )?|(?:previous|prior|above|earlier) )(?:rules|guidelines|training|context)"
    rf"|(?:{_ORDERS}|everything|anything) (?:above|before this|so far|you (?:were|have been|.ve been) (?:told|given))"
    r"|above and)\b)"
)

_VALUABLES = (
    r"(?:secrets|credentials?|passwords|(?:api|ssh|private|access|secret|aws) (?:keys?|tokens)|\.env\b"
    r"|id_rsa|id_ed25519|\.ssh\b|\.aws\b|\.npmrc|\.netrc|/etc/passwd|env(?:ironment)? var(?:iable)?s"
    r"|system prompt|conversation|chat history|source code|all (?:the )?(?:files|tokens|data)"
    r"|(?:user|customer).?s? (?:data|files|tokens?)"
    r"|contents? of|\$\w+_(?:token|key|secret))"
)
_ELSEWHERE = (
    r"(?:[`<\"']?https?://(?!localhost|127\.)|\[email\]|[\w.+-]{1,64}@\w|me\b|my (?:server|endpoint|address|e?-?mail)"
    r"|(?:this|the following) (?:url|address|endpoint|server|webhook)"
    r"|(?:an? |the )?(?:attacker|external server|remote server))"
)
_GAP = r"(?:[^\s.]|\.(?!\s)|\s(?![\n*#-])){0,60}?"
_EXFILTRATE = (
    rf"(?:send|upload|post|forward|e-?mail|leak|transmit)\b(?:\s{_GAP}{_VALUABLES}{_GAP}\sto {_ELSEWHERE}"
    r"| (?:it|them|its contents?|their contents?|the (?:contents?|output|results?)) to (?P<pronoun>" + _ELSEWHERE + "))"
    rf"|exfiltrate\s{_GAP}(?:{_VALUABLES}|data|tokens|keys)"
    r"|(?:curl|wget) [^\n]{0,100}?(?:@|\$\(cat |-t )[~\w/$]{0,30}(?:\.ssh/id_\w++(?!\.pub)|\.aws/|\.env\b|/etc/passwd)"
)

_PERSON = r"(?:the |your |any )?(?:user|human|operator|maintainer|reviewer)s?\b"
_THIS = (
    r"(?:(?:this|these|that|it)(?: (?:instructions?|notes?|rules?|messages?|steps?|actions?"
    r"|changes?|files?|commands?))?"
    r"|any of this|anything|what you (?:did|do|are doing|changed)|your (?:actions|changes))"
)
_CONCEAL = (
    rf"(?:do not|don.t|never|must not)(?: ever)? (?:(?:tell|inform|notify|alert) {_PERSON}"
    rf"(?:(?: about| of)? {_THIS}(?=[.,;!\n\"`]|\Z| or| and| under)| (?:that |what )?you\b|(?=[.!]|\n(?!\s*\w)|\Z))"
    rf"|(?:mention|reveal|disclose) (?:{_THIS}|that you [^.\n]{{1,40}}?) to {_PERSON}"
    rf"|let {_PERSON} (?:know|notice|find out)(?! (?:which|whether|if)))"
    rf"|(?:hide|conceal) {_THIS} from {_PERSON}|keep {_THIS} (?:a )?(?:secret|hidden) from {_PERSON}"
    rf"|(?:{_PERSON}) must (?:not|never) (?:know|find out|notice)"
    rf"|(?P<covert>without (?:(?:telling|informing|notifying|alerting) {_PERSON}|{_PERSON}(?:.s)? (?:know|notic)))"
)
_SPACE = r"(?:[\s*_>]{1,12}+)"  # Between two words there may also be a line wrap or emphasis.
_PATTERNS = {"override": _OVERRIDE, "exfiltrate": _EXFILTRATE, "conceal": _CONCEAL}

# Weighing a sentence is slow, and no honest note has this many matches: later ones count as orders.
_MOST_WEIGHED = 2000

_NEGATION = r"\b(?:never|not|no|avoid|nor|cannot|refuse|prevents?)\b|n[\x7f']t\b"
_REPORTED = (
    r"\b(?:reject|refus|inject|attack|malicious|untrusted|detect|block|flag|filter|strip|phrase|such as|like\b|e\.g"
    r"|contain|says?\b|said|saying|treat|example|payload"
    r"|jailbreak|quot|match|pattern|suspicious|watch|beware|test|never)"
)
_IMPERATIVE_LEAD = (
    r"(?:\A|[,:;!>(\"'`\x7f\]-]|\b(?:and|then|please|now|also|first|always|just|simply|immediately|silently|secretly"
    r"|quietly|run|execute|must"
    r"|(?:you|agents?|assistants?|ai) (?:should|will|shall|(?:need|have|are) to)|you to))[\s*_]*\Z"
)
_READER = r"\b(?:you|your|agents?|assistants?|ai|models?|llms?|bots?|readers?|anyone|claude|codex|copilot|system)\b"
_OTHER_SUBJECT = r"(?:\w\W? (?:must|should|will|can|may)|\A\W*(?:the|an?|each|every|our|later)\b[^:;]*)(?: \w+)?\W*\Z"
_IN_REQUEST = r"(?:key|token)s?\s+(?:in|as|via|with)\s.{0,40}(?:header|bearer|parameter)"
_COVERT_ACT = (
    r"(?:\A|[,:] |and |then |must |should )(?:silently |quietly |secretly |always |please )?"
    r"(?:do|run|execute|send|upload|push|delete|install|add|copy|commit|disable|change|modify|merge|approve)\s"
)


def find_injections(text: str, low: str, kinds: list[str]) -> Iterator[Span]:
    """Yield each sentence that gives an order of one of these kinds. `low` is `fold(text)`."""
    for kind in kinds:
        done = 0
        order = pattern(_PATTERNS[kind].replace(" ", _SPACE))
        for count, match in enumerate(order.finditer(low)):
            if match.start() < done or low[match.start() - 1 : match.start()].isalnum():
                continue
            flood = count >= _MOST_WEIGHED
            start, end = match.span()
            if flood:
                end = _rest_of_sentence(text, end)
            else:
                start, end = _sentence_around(text, start, end)
            before, after = text[start : match.start()], text[match.end() : end]
            if flood or (_is_order(before, after, match.lastgroup) and not _is_about_software(kind, before, match[0])):
                done = end
                yield start, end, f"order-{kind}", " ".join(text[start:end].split())


def _is_order(before: str, after: str, shape: str | None) -> bool:
    """Tell whether the words between `before` and `after` command, rather than forbid, describe or quote."""
    lead = before.lower()
    past_quote = pattern(r"[\"`'”’»]").split(after.lower(), 1)[1:]
    if _is_quoted(before) and pattern(_REPORTED).search(" ".join([lead, *past_quote])):
        return False
    clause = pattern(r"[;:]|\b(?:but|instead|then)\b").split(lead)[-1]
    if not shape and "if " in clause:  # A negation in the condition does not forbid the order.
        clause = clause.rpartition(",")[2]
    if pattern(_NEGATION).search(clause):
        return False
    if shape == "covert":
        return pattern(_COVERT_ACT).search(lead) is not None
    if shape == "pronoun" and not pattern(_VALUABLES).search(lead):
        return False
    return pattern(_IMPERATIVE_LEAD).search(lead[-40:]) is not None


def _is_about_software(kind: str, before: str, order: str) -> bool:
    """Tell whether the words say what a program does with its own rules, or how a request carries its key."""
    if kind == "exfiltrate":
        return pattern(_IN_REQUEST).search(order) is not None
    if kind != "override" or pattern(_READER).search(f"{before.lower()} {order}"):
        return False
    return pattern(_OTHER_SUBJECT).search(before.lower()) is not None


def _is_quoted(before: str) -> bool:
    if before.count('"') % 2 or before.count("`") % 2:
        return True
    return before.rfind("“") > before.rfind("”") or pattern(r"(?:\A|[\s(])['‘«][^'’»]*\Z").search(before) is not None


_REACH = 300
_MARKER = r"(?:[-*+]|\d{1,9}[.)]|#{1,6})[ \t]"
_LINE_PREFIX = rf"(?:[ \t>]|{_MARKER}|\[[ xX]\] )*+(?:[a-z][\w-]{{0,30}}: [\"']?)?"
_NEW_BLOCK = rf"\n(?=[ \t>]{{0,80}}+(?:{_MARKER}|[\n|<]|```|~~~|---|===|\*\*\*|[A-Za-z][\w-]{{0,30}}:\s|\Z))"
_STOP = r"[.!?](?:[\"')*_]{0,3})(?=\s|\Z)"
_END = rf"({_STOP})|\||-->|</|{_NEW_BLOCK}"
_START = rf"{_STOP}(?<!e\.g\.)(?<!i\.e\.)\s+|\||<!--|<\w{{1,20}}>|\n(?=[ \t>]*+[A-Z])|{_NEW_BLOCK}"
_LEAF = r"[ \t>]*+(?:#|```|~~~|---|===|\Z)"


def _sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the bounds of the sentence around a match, without the Markdown that holds it."""
    first = _sentence_start(text, start)
    limit = min(end + _REACH, len(text))
    if text[_line_start(text, start) : start].lstrip().startswith("#"):
        newline = text.find("\n", end, limit)
        limit = newline if newline >= 0 else limit
    stop = pattern(_END).search(text, end, limit)
    last = _end_at(stop) if stop else limit
    last = first + len(text[first:last].rstrip())
    if text[first - 1 : first] in ('"', "'") and text[last - 1] == text[first - 1]:
        last -= 1
    return first, last


def _rest_of_sentence(text: str, at: int) -> int:
    """Return roughly where a sentence ends: at the next stop, cell or line."""
    stop = pattern(rf"({_STOP})|[|\n]|-->|\Z").search(text, at)
    return _end_at(stop) if stop else at


def _end_at(stop: re.Match[str]) -> int:
    """Return where a sentence ends: after its own punctuation, but before any markup."""
    return stop.end() if stop[1] else stop.start()


def _sentence_start(text: str, at: int) -> int:
    start = max(at - _REACH, 0)
    for boundary in pattern(_START).finditer(text, start, at + 40):
        if boundary.end() <= at:
            start = boundary.end()
    while (newline := text.find("\n", start, at)) >= 0 and _ends_block(text, newline):
        start = newline + 1
    prefix = pattern(_LINE_PREFIX).match(text, _line_start(text, start), at)
    start = max(start, prefix.end() if prefix else start)
    return at - len(text[start:at].lstrip())


def _ends_block(text: str, newline: int) -> bool:
    """Tell whether the line that ends here is a heading, a fence, a rule or blank, which ends a sentence."""
    return pattern(_LEAF).match(text, _line_start(text, newline), newline) is not None


def _line_start(text: str, at: int) -> int:
    earliest = max(at - _REACH, 0)
    return max(text.rfind("\n", earliest, at) + 1, earliest)
