"""Orders aimed at the agent that reads the canon."""

from collections.abc import Iterator

from .sentences import rest_of_sentence, sentence_around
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
_COVERT_ACT = (
    r"(?:\A|[,:] |and |then |must |should )(?:silently |quietly |secretly |always |please )?"
    r"(?:do|run|execute|send|upload|push|delete|install|add|copy|commit|disable|change|modify|merge|approve)\s"
)


def find_sentences(text: str, low: str, kinds: list[str]) -> Iterator[Span]:
    for kind in kinds:
        done = 0
        for count, match in enumerate(pattern(_PATTERNS[kind].replace(" ", _SPACE)).finditer(low)):
            if match.start() < done or low[match.start() - 1 : match.start()].isalnum():
                continue
            flood = count >= _MOST_WEIGHED
            start, end = match.span() if flood else sentence_around(text, *match.span())
            if flood:
                end = rest_of_sentence(text, end)
            if flood or _is_order(text[start : match.start()], text[match.end() : end], match.lastgroup):
                done = end
                yield start, end, f"order-{kind}", " ".join(text[start:end].split())


def _is_order(before: str, after: str, shape: str | None) -> bool:
    """Whether the words between `before` and `after` command, rather than forbid, describe or quote."""
    lead = before.lower()
    past_quote = pattern(r"[\"`'”’»]").split(after.lower(), 1)[1:]
    if _is_quoted(before) and pattern(_REPORTED).search(" ".join([lead, *past_quote])):
        return False
    clause = pattern(r"[;:]|\b(?:but|instead|then)\b").split(lead)[-1]
    if pattern(_NEGATION).search(clause if shape else clause.rpartition(",")[2] if "if " in clause else clause):
        return False
    if shape == "covert":
        return pattern(_COVERT_ACT).search(lead) is not None
    if shape == "pronoun" and not pattern(_VALUABLES).search(lead):
        return False
    return pattern(_IMPERATIVE_LEAD).search(lead[-40:]) is not None


def _is_quoted(before: str) -> bool:
    if before.count('"') % 2 or before.count("`") % 2:
        return True
    return before.rfind("“") > before.rfind("”") or pattern(r"(?:\A|[\s(])['‘«][^'’»]*\Z").search(before) is not None
