"""Tell whether a passage states all that one sentence does, in the same words or nearly.

Unlike `verdict.compare`, this looks one way: the passage may say more.
"""

from difflib import SequenceMatcher
from functools import lru_cache
from itertools import takewhile

from memdraft.lazy_regex import lazy
from memdraft.similarity import compare, signature
from memdraft.similarity.containment import HEDGE
from memdraft.similarity.lexicon import reinterpret
from memdraft.similarity.reversals import takes_back
from memdraft.similarity.signs import read_signs
from memdraft.similarity.v1.terms import (
    DENIED,
    EARLY,
    LATE,
    LIMIT,
    MAIN,
    NAME,
    NO,
    OPENS,
    OPTION,
    TOPIC,
    WEAK,
    YES,
    Terms,
)

MIN_SHARED = 0.8
"""The share of a sentence's terms of substance that the passage must have."""
MIN_SHARED_REWORDED = 0.65
"""The same, where the strict matcher takes the two for one claim."""
MIN_CLAUSE = 3
MIN_IN_ORDER = 0.5
LONG_SENTENCE = 10
"""With fewer terms of substance, one word in place of another makes a different claim."""

DEMAND = lazy(r"(?i)\b(?:must|always|should|required?s?|needs?|ha(?:s|ve) to|never|not)\b")
PERMISSION = lazy(r"(?i)\b(?:may|can|could|might) ")
CLAUSE_END = lazy(r"; | [—–] | -- ")


@lru_cache(maxsize=8192)
def _terms(text: str, context: str = "") -> Terms:
    from memdraft.similarity.v1.clauses import read_terms

    return reinterpret(read_terms(text, context))


def substance(text: str) -> int:
    """Count a text's terms, without the words that rewordings freely add and drop."""
    return sum(not role & WEAK for role in _terms(text).values())


def restates(passage: tuple[str, str], sentence: tuple[str, str], headings: str) -> bool:
    """Tell whether a passage states a sentence. Each is a text, and the heading that turns or limits it.

    `headings` are all that stand above the passage. They may supply a word, such as the subject.
    """
    if passage == sentence:
        return True
    text, turning = passage
    if (takes_back(text) and not takes_back(sentence[0])) or (text.endswith("?") and not sentence[0].endswith("?")):
        return False
    if _states(passage, sentence, headings):
        return True
    clauses = CLAUSE_END.split(text)
    if len(clauses) == 1 or HEDGE.search(text):
        return False
    # A bare label before a clause, such as "Windows —", limits it.
    whole = takewhile(lambda clause: substance(clause) >= MIN_CLAUSE, clauses)
    return any(_states((clause, turning), sentence, headings) for clause in whole)


def _states(passage: tuple[str, str], sentence: tuple[str, str], headings: str) -> bool:
    told, wanted = _terms(*passage), _terms(*sentence)
    if _differs(told, wanted) or _narrows(passage[0], told, wanted) or _only_permits(passage[0], sentence[0]):
        return False
    if not set(read_signs(sentence[0]).split()) <= set(read_signs(passage[0]).split()):
        return False
    strong = [term for term, role in wanted.items() if not role & WEAK] or [*wanted]
    lacking = wanted.keys() - told.keys() - _terms(headings).keys()
    reasons = {term for term in strong if not wanted[term] & (MAIN | TOPIC)}
    if 2 * len(reasons & lacking) > len(reasons) or any(_is_essential(wanted[term]) for term in lacking):
        return False
    shared = 1 - len(lacking.intersection(strong)) / (len(strong) or 1)
    if verdict := compare(signature(*passage), signature(*sentence)):
        return verdict == "same" and shared >= MIN_SHARED_REWORDED
    if shared < MIN_SHARED or any(wanted[term] & (OPENS | WEAK | TOPIC) == OPENS for term in lacking):
        return False
    return _is_in_order([term for term in strong if term in told or term in lacking], told, wanted)


def _is_essential(role: int) -> bool:
    """Tell whether a term is a value, an identifier, a limit or the very thing that is denied."""
    return bool(role & (LIMIT if role & WEAK else OPTION | LIMIT | DENIED | NAME))


def _differs(told: Terms, wanted: Terms) -> bool:
    """Tell whether the passage denies what the sentence affirms, or the reverse, or turns its order."""
    for term in told.keys() & wanted.keys():
        one, other = told[term], wanted[term]
        is_flipped = {one & (YES | NO), other & (YES | NO)} == {YES, NO}
        if is_flipped and ((one | other) & DENIED or not (one | other) & (WEAK | TOPIC)):
            return True
        if {one & (EARLY | LATE), other & (EARLY | LATE)} == {EARLY, LATE}:
            return True
    return any(role & DENIED for role in wanted.values()) and not any(role & NO for role in told.values())


def _narrows(text: str, told: Terms, wanted: Terms) -> bool:
    """Tell whether the passage adds a limit. Later clauses may say what they like, unless they make an exception."""
    terms = list(told.items())
    last = max((place for place, (term, _) in enumerate(terms) if term in wanted), default=0)
    later = (place for place, (_, role) in enumerate(terms) if place > last and role & OPENS)
    end = None if HEDGE.search(text) else next(later, None)
    return any(role & LIMIT and term not in wanted for term, role in terms[:end])


def _only_permits(text: str, rule: str) -> bool:
    """Tell whether a passage allows what a rule demands."""
    return bool(DEMAND.search(rule) and PERMISSION.search(text) and not DEMAND.search(text))


def _is_in_order(strong: list[int], told: Terms, wanted: Terms) -> bool:
    """Tell whether the terms run alike in both, with none exchanged for another in a short sentence."""
    theirs = [term for term, role in told.items() if not role & WEAK or term in strong]
    shared = [term for term in strong if term in told]
    moved = sum(one != other for one, other in zip(shared, filter(shared.__contains__, theirs), strict=True))
    if moved == 2 and len(strong) < LONG_SENTENCE:  # "A calls B" is not "B calls A".
        return False
    matcher = SequenceMatcher(None, strong, theirs, autojunk=False)
    for step, start, end, their_start, their_end in matcher.get_opcodes():
        is_dropped = any(term not in told for term in strong[start:end])
        is_added = any(term not in wanted for term in theirs[their_start:their_end])
        if step == "replace" and is_dropped and is_added and len(strong) < LONG_SENTENCE:
            return False
    return sum(block.size for block in matcher.get_matching_blocks()) > MIN_IN_ORDER * len(strong)
