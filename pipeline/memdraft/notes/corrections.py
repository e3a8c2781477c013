"""Find the note or entry that a text such as "Correction: ..." takes back, when its writer does not say."""

import re

from memdraft.canon.store import Canon
from memdraft.notes.forget import Found
from memdraft.notes.states import LIVE, working_notes
from memdraft.project import Project
from memdraft.reading import NotesRead
from memdraft.similarity import overlap, signature

CUE = re.compile(
    r"(?i)[*_]{0,2}(?:(?:correction|corrected|erratum|retraction)(?: (?:to|of|on) (?:the |my )?[a-z ]{1,20})?[*_]{0,2}"
    r" ?[:—–-]|actually[,:]|(?:(?:oops|sorry|wait)[,!] )?(?:scratch that|my mistake"
    r"|(?:i|that|(?:my|the) (?:earlier|last|previous) note) (?:was|is) (?:wrong|mistaken))[,:.;!—– -]+)[*_]{0,2}\s*"
)
LEANS_BACK = re.compile(r"(?i)(?:no, )?(?:it|they|that|those)(?:['’](?:s|re))? (?!is (?:not )?\w+ to\b)")
"""A correction that does not name its subject is about what was written last. "It is safe to" is none."""
SAME_SUBJECT = 0.4
JUST_WRITTEN = 0.2
"""The shares of words that a correction must have in common with a note, and with the day's latest note."""


def without_cue(text: str) -> str:
    """Return a correction without its opening words, or "" if the text is not a correction."""
    cue = CUE.match(text)
    rest = text[cue.end() :] if cue else ""
    return rest[0].upper() + rest[1:] if re.match(r"[a-z]+ ", rest) else rest


def find_corrected(project: Project, reading: NotesRead, text: str) -> Found:
    """Return the live note, or else the entry, that has most words in common with a correction, if enough."""
    wanted = signature(text)
    notes = [note for note in working_notes(project, reading.memories) if note.state_on(project.today) == LIVE]
    notes.sort(key=lambda note: note.age_order, reverse=True)
    scored = [(overlap(wanted, signature(note.bullet.text.partition("\n")[0])), Found([note])) for note in notes]
    least = 0 if LEANS_BACK.match(text) else JUST_WRITTEN
    latest = [pair for pair in scored[:1] if notes[0].date == project.today and pair[0] >= least]
    for entry in Canon(project.tree, project.config).entries:
        scored.append((overlap(wanted, signature(entry.fact)), Found(entry=entry)))
    close = [pair for pair in scored if pair[0] >= SAME_SUBJECT]
    return max([*close, *latest], key=lambda pair: pair[0], default=(0, Found()))[1]
