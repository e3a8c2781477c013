"""Word a memory as a canon entry. The words are the note's; nothing is invented, and no id depends on them."""

from memdraft.planning.wording.entry_text import entry_text, title_and_description
from memdraft.planning.wording.faults import wording_fault

__all__ = ["entry_text", "title_and_description", "wording_fault"]
