"""A person's words as the terms to look for."""

from memdraft.recall.terms import is_unspaced, parts

MAX_TERMS = 48
STOP = frozenset(
    """a about an and any are as at be been but by can could d did do does for from get go goes had has have here how i
    if in into is it its just ll m may me might must my no not of ok on or our s shall should so some t than that the
    their them then there these they this those to up us ve was we were what when where which while who whom why will
    with would you your""".split()
)


def query_terms(text: str) -> list[str]:
    """Quoted FTS5 phrases: each word that carries meaning, and each identifier or path as a whole."""
    chunks = [words for chunk in text.split() if (words := parts(chunk))]
    words = [word for chunk in chunks for word in chunk]
    wholes = [" ".join(chunk[:MAX_TERMS]) for chunk in chunks if len(chunk) > 1 and not STOP.issuperset(chunk[1:])]
    terms = [*([word for word in words if word not in STOP] or words), *wholes]
    return [f'"{term}"' + "*" * (len(term) == 1 and is_unspaced(term)) for term in dict.fromkeys(terms)][:MAX_TERMS]
