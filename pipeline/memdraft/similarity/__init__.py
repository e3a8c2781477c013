"""Tell whether two memories say the same thing, contradict each other, or are simply two.

A text becomes words (`words`), the words become hashed terms with roles (`clauses`), and those are packed into a
`Signature` (`packing`). `verdict` compares two of them, and `index` finds the few that are worth comparing.
"""

from memdraft.similarity.index import Index
from memdraft.similarity.packing import Signature, pack
from memdraft.similarity.sketch import from_sketch, to_sketch
from memdraft.similarity.verdict import compare, overlap

__all__ = ["Index", "Signature", "compare", "from_sketch", "overlap", "signature", "to_sketch"]


def signature(text: str, context: str = "") -> Signature:
    """Reduce a memory's Markdown, and the heading that it carries, to hashes."""
    import memdraft.similarity.memory as memory  # The word lists load only when there is text to read.

    return pack(memory.read(text, context))
