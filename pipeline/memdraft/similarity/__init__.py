"""Tell whether two memories say the same thing, contradict each other, or are simply two.

    v1/          text -> hashed terms with roles. Frozen, because ledgers store its output
    lexicon      words added since: synonyms, opposites, fillers. Free to change
    signatures   terms -> a `Signature`, which lives in memory and in the memo
    sketch       a `Signature` <-> the string that the ledger stores
    verdict      two signatures -> "same", "conflict" or None, by `difference`, `conflict`, `rewording`
    signs        comparisons, minus signs and currencies, which version 1 drops
    index        finds the few signatures that are worth comparing
    containment  whether a short claim is the title or the opening of a longer text
    restatement  whether a passage of the docs states all that a sentence does
    reversals    wording that takes something back, in several languages
    profiles     text -> its words and their rarity, for `related`
    related      scores the pairs that may repeat or reverse each other, for a person to decide

A sketch is all that is left of a rejected note, so every later matcher must still understand it. To
extend the matcher, leave `v1/` and the sketch's format alone, and take the first way that fits:

1. New words or groups: add them to `lexicon`, in any order. They are applied to both sides when two
   signatures are compared, so they work for old sketches too.
2. A new judgement on the same terms (as `containment` is): add a rule to `conflict` or
   `rewording`, or a function beside `verdict.compare` that starts from `verdict.comparable`.
   Verdicts, index keys and masks are never stored.
3. Something that version 1 does not see (signs, symbols, a title, a better parse): read it in a new
   module, add a field with the default None to `Signature`, and fill it in `signature`. Keep to what
   `marshal` stores: numbers, strings, bytes and plain tuples. A signature made from a sketch has None
   there, so use the field only where both sides have it, and ahead of `compare`'s test for equal terms.
4. If a rejection must remember that too, store it under a new key of the ledger's line, beside
   `sketch`. Earlier releases keep keys that they do not know, and can still read the sketch.

`tests/test_sketches.py` holds all of this to sketches that version 0.1 made.
"""

from memdraft.memo import memoized
from memdraft.similarity.index import Index
from memdraft.similarity.signatures import Signature, pack
from memdraft.similarity.signs import read_signs
from memdraft.similarity.sketch import SketchError, from_sketch, to_sketch, try_from_sketch
from memdraft.similarity.verdict import compare, overlap

__all__ = [
    "Index",
    "Signature",
    "SketchError",
    "compare",
    "from_sketch",
    "overlap",
    "signature",
    "to_sketch",
    "try_from_sketch",
]


def signature(text: str, context: str = "") -> Signature:
    """Reduce a memory's Markdown, and the heading that it carries, to hashes."""
    return Signature._make(_plain_signature(text, context))


@memoized
def _plain_signature(text: str, context: str) -> tuple[object, ...]:
    import memdraft.similarity.v1.clauses as clauses  # The vocabulary is built only when there is text to read.

    return tuple(pack(clauses.read_terms(text, context), signs=read_signs(text)))
