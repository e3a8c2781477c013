"""Write one memory into the working notes, in place of what it replaces."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memdraft.canon.document import Document
from memdraft.classify.classifier import Classifier
from memdraft.errors import ConfigError, MemdraftError, suggestion
from memdraft.files.writing import locked
from memdraft.ingest.expiry import NEVER, declared_end
from memdraft.ingest.find_notes import Note
from memdraft.ingest.read_note import read_note
from memdraft.kinds import KINDS
from memdraft.model import MAX_FIELD, Json, present
from memdraft.notes.bullets import Bullet, bullet_text, read_bullets, readable_bullets
from memdraft.notes.capture import store_result
from memdraft.notes.edits import NoteEdits
from memdraft.notes.find_note import OPENS_WITH_PRONOUN, Found, find_corrected, find_named, without_cue
from memdraft.notes.forget import archive_notes
from memdraft.notes.keyed import KeyedValue, all_entries, next_number, parent_for
from memdraft.notes.keyed_rules import KeyedRules, load_keyed_rules
from memdraft.notes.local_records import TOOL_RESULT, records_path
from memdraft.notes.paths import active_path, branch_of, daily_path
from memdraft.notes.preview import not_proposed, preview_promotion
from memdraft.notes.priority import IN_ACTIVE_CONTEXT, is_promise, priority_of
from memdraft.notes.validate import validate_texts
from memdraft.project import Project
from memdraft.reading import read_notes

NAME = r"\w[\w :./@+#-]{0,99}"
MAX_TITLE = 120
MAX_FILES = 20


class MemoryInput(NamedTuple):
    """Holds the arguments of `remember`. All but the text are optional."""

    text: str
    why: str = ""
    how: str = ""
    key: str = ""
    type: str = ""
    priority: str = ""
    kind: str = ""
    title: str = ""
    expires: str = ""
    replaces: str = ""
    files: tuple[str, ...] = ()
    """Paths or globs, from the root."""


def remember(project: Project, given: MemoryInput) -> Json:
    """Store a memory in the note that its priority calls for, and say what `promote` will do with it."""
    rules = load_keyed_rules(project) if given.key else KeyedRules()
    request = _validated(project, given)
    if request.key and not request.type:
        request = request._replace(type=rules.type_of(request.key))
    is_work = rules.is_work_state(request.type) or (not given.type and rules.names_work(request.key))
    if not request.kind and (is_work or is_promise(request.text)):
        request = request._replace(kind="status")
    request = request._replace(priority=request.priority or _priority(project, request))
    summary = {"ok": True, "priority": request.priority, **present(key=request.key, type=request.type)}
    if request.priority == "P3":
        return summary | {"stored": False} | not_proposed("discarded", "P3 is kept nowhere")
    if request.type == TOOL_RESULT:
        line = store_result(project, rules, request.key, f"{request.text} {request.why} {request.how}")
        stored = {"stored": True, "path": records_path(TOOL_RESULT), "line": line}
        return summary | stored | not_proposed("skipped", "a tool's result stays local")
    with locked(project.root):
        writer = _Writer(project, request, rules)
        first, last = writer.write()
        reading = read_notes(project)  # Under the lock, since another writer may move the memory's lines.
    preview = preview_promotion(project, reading, writer.path, first, last)
    if request.key and preview["outcome"] == "discarded" and preview.get("kind") != "snapshot":
        preview |= not_proposed("discarded", "it is working state, with no lesson in it", may_be_lesson=not given.kind)
    return summary | {"path": writer.path, "line": first} | writer.changes | preview


def _validated(project: Project, given: MemoryInput) -> MemoryInput:
    text, why, how, title = validate_texts(project, [given.text, given.why, given.how, given.title], MAX_FIELD)
    key, type = validate_texts(project, [given.key, given.type], MAX_FIELD)
    if key:
        validate_texts(project, [f"{key} = {text}"], 2 * MAX_FIELD)  # The key may name a password.
    kind, expires, *files = validate_texts(project, [given.kind.lower(), given.expires.lower(), *given.files], 500)
    if not text:
        raise ConfigError("there is nothing to remember. Give the text.")
    if type and not key:
        cure = "For the kind of a lesson, give kind." if type in KINDS else "Give its key too."
        raise ConfigError(f"only a keyed entry has a type. {cure}")
    if not all(re.fullmatch(NAME, name) for name in (key, type) if name):
        raise ConfigError("a key or type is up to 100 letters, digits and _ : . / @ + # -, as in build_status.")
    if kind and kind not in KINDS:
        raise ConfigError(f"'{kind}' is not a kind. {suggestion(kind, KINDS)}")
    if len(title) > MAX_TITLE:
        raise ConfigError(f"the title is over {MAX_TITLE} characters. Give the claim in a few words.")
    if len(files) > MAX_FILES or not all(path.isprintable() and "`" not in path for path in files):
        raise ConfigError(f"give at most {MAX_FILES} files, as plain paths or globs such as src/pay/**.")
    return given._replace(
        text=text,
        why=why,
        how=how,
        key=key,
        type=type,
        kind=kind,
        title=" ".join(title.split()),
        expires=_last_day(expires, project.today),
        files=tuple(dict.fromkeys(filter(None, files))),
    )


def _last_day(expires: str, today: str) -> str:
    """Turn the value of `expires` into a date, since "Friday" means another day next week."""
    if expires in ("", NEVER):
        return expires
    day = today if expires == "today" else declared_end(expires, today, today)
    if not day:
        raise ConfigError(f"expires must be the last day on which it holds, such as {today} or Friday, or never.")
    if day < today:
        raise ConfigError(f"nothing was stored: it would expire on {day}, which has passed. Give a later day.")
    return day


def _priority(project: Project, request: MemoryInput) -> str:
    """Choose a priority from the memory's kind, which is classified first if the writer gave none."""
    if request.kind:
        return priority_of(request.text, request.kind, is_declared=True)
    bullet = bullet_text(request.text, request.why, request.how, {"source": "manual"})
    note = Note(daily_path(project.config, project.today), "agent-memory", bullet.encode())
    memories = Classifier(project.config).classify(read_note(note, project.config.allow)[0])
    return priority_of(request.text, max(memories, key=lambda memory: memory.worth).kind if memories else "")


class _Writer:
    """Adds one memory to a note, and archives what it replaces. The caller holds the lock."""

    def __init__(self, project: Project, request: MemoryInput, rules: KeyedRules) -> None:
        self.project, self.request, self.rules = project, request, rules
        self.edits = NoteEdits(project)
        self.path = daily_path(project.config, project.today, self.edits.branch)
        if request.priority in IN_ACTIVE_CONTEXT:
            self.path = active_path(project.config, self.edits.branch)
        self.marks: dict[str, str | tuple[str, ...]] = {"source": "manual", "priority": request.priority}
        self.changes: Json = {"stored": True}
        """What the answer says of the write."""

    def write(self) -> tuple[int, int]:
        """Write the memory unless the note has it already, and return its first and last line."""
        self._merge_with_todays_note()
        self._replace_note()
        request = self.request
        if request.key:
            self._set_key()
        self.marks |= {"kind": request.kind, "title": request.title, "files": request.files, "expires": request.expires}
        text = bullet_text(request.text, request.why, request.how, self.marks)
        readable = read_bullets(self.path, text.encode(), self.project.config.allow)
        if not readable:
            raise MemdraftError("nothing was stored: together, these texts look unsafe. Reword the title or the text.")
        if not self.edits.removed and (same := self._duplicate_of(readable[0])):
            self.changes["stored"] = False
            return same.first, same.last
        self.edits.append(self.path, text)
        last = len(Document(self.path, self.edits.write()[self.path] or b"").lines)
        return last - text.count("\n"), last

    def _duplicate_of(self, new: Bullet) -> Bullet | None:
        """Return the note's identical bullet. A status line or a deadline of another day is not the same."""
        is_dated = self.request.kind == "status" or self.request.priority in IN_ACTIVE_CONTEXT
        for old in readable_bullets(self.project, self.path):
            if (old.text, old.marks) == (new.text, new.marks) and not (is_dated and old.stamp[:10] != new.stamp[:10]):
                return old
        return None

    def _merge_with_todays_note(self) -> None:
        """Take over the details of a note with the same text from today, and archive it if this one says more."""
        request, project, branch = self.request, self.project, self.edits.branch
        if request.key:
            return
        new_bullet = bullet_text(request.text, "", "", self.marks)
        facts = [_fact(new) for new in read_bullets(self.path, new_bullet.encode(), ())]
        paths = active_path(project.config, branch), daily_path(project.config, project.today, branch)
        todays = [old for path in paths for old in readable_bullets(project, path) if old.stamp[:10] == project.today]
        same = [old for old in todays if old.marks and "key" not in old.marks and [_fact(old)] == facts]
        if not same:
            return
        reading = read_notes(project)
        (note,) = find_named(project, reading, f"{same[-1].path}:{same[-1].first}").notes
        details: Json = {name: note.bullet.marks.get(name, "") for name in ("kind", "title", "expires")}
        for memory in note.memories:
            details |= {"why": memory.candidate.why, "how": memory.candidate.how, "files": memory.origin.scope}
        given = present(**{name: getattr(request, name) for name in details})
        combined = details | given
        says_more = request.replaces or combined != details
        if says_more or note.bullet.path == self.path:
            self.request = request._replace(**combined)
            self.marks |= present(replaces=note.bullet.marks.get("replaces"))
        if says_more:
            self.edits.archive(note.bullet, "overturned")

    def _replace_note(self) -> None:
        """Archive the note that the memory replaces or corrects, and mark the entry that it is to replace."""
        request, correction = self.request, without_cue(self.request.text)
        if not request.replaces and (request.key or not correction):
            return
        reading = read_notes(self.project)
        if request.replaces:
            found = find_named(self.project, reading, request.replaces)
        else:
            found = find_corrected(self.project, reading, correction)
        if found == Found():
            return
        lacks_subject = OPENS_WITH_PRONOUN.match(correction) and not request.why
        if lacks_subject and found.notes:
            corrected = found.notes[-1].bullet.text.partition("\n")[0]
            request = request._replace(why=f'This corrects "{corrected}"')
        self.request = _with_inherited_fields(request._replace(text=correction or request.text), found)
        self.marks["replaces"] = _replaced_id(found)
        self.changes |= present(archived=archive_notes(self.edits, reading, found.notes, "overturned"))

    def _set_key(self) -> None:
        """Link the keyed entry, and archive the key's old value and the low-signal entries beyond the limit."""
        request, entries = self.request, all_entries(self.project)
        parent = parent_for(entries, request.key, request.type, self.rules)
        self.marks |= {"key": request.key, "type": request.type, "parent": parent, "n": str(next_number(entries))}
        live = [entry for entry in entries if entry.in_notes]
        replaced = [entry for entry in live if entry.key.lower() == request.key.lower()]
        pruned = self._over_limit([entry for entry in live if entry not in replaced])
        if replaced and not self.rules.is_work_state(request.type) and "replaces" not in self.marks:
            self.marks["replaces"] = _replaced_id(find_named(self.project, read_notes(self.project), request.key))
        # A branch leaves old working state in the files that it shares: the newer value outranks it anyway.
        leaving = [entry for entry in replaced if self._is_own(entry) or not self.rules.is_work_state(entry.type)]
        self._archive_values([*leaving, *pruned])
        self.changes |= present(
            parent=parent, replaced=replaced and replaced[-1].value, pruned=[entry.key for entry in pruned]
        )

    def _over_limit(self, staying: Sequence[KeyedValue]) -> list[KeyedValue]:
        """Return the oldest low-signal entries that must go to keep within `working.lowSignalLimit`."""
        low_signal = [entry for entry in staying if entry.type in self.rules.low_signal]
        count = len(low_signal) + (self.request.type in self.rules.low_signal)
        excess = max(count - self.project.config.low_signal_limit, 0)
        return [entry for entry in low_signal if entry.priority != "P0" and self._is_own(entry)][:excess]

    def _is_own(self, entry: KeyedValue) -> bool:
        """Tell whether an entry is in a file that this branch may edit."""
        return self.edits.branch in ("", branch_of(entry.path))

    def _archive_values(self, entries: Sequence[KeyedValue]) -> None:
        for entry in entries:
            self.edits.archive(Bullet(entry.path, entry.line, entry.last_line, "Notes", "", "", {}), "keyed")


def _fact(bullet: Bullet) -> str:
    """Return a bullet's text without its reason and how-to."""
    return re.split(r"\n- (?:Why|How to apply):", bullet.text)[0].strip()


def _with_inherited_fields(request: MemoryInput, found: Found) -> MemoryInput:
    """Give a memory the kind and the files of the lesson that it replaces, unless it has its own."""
    lessons = [memory for note in found.notes for memory in note.memories if memory.route != "discard"]
    kind, files = (lessons[-1].kind, lessons[-1].origin.scope) if lessons else ("", ())
    if found.entry:
        kind, files = found.entry.value("kind"), found.entry.scope
    return request._replace(kind=request.kind or (kind if kind in KINDS else ""), files=request.files or files)


def _replaced_id(found: Found) -> str:
    """Return the id of the entry to replace, or of the one that the old note was to replace, or of that note."""
    if found.entry:
        return found.entry.id
    note = found.notes[-1]
    return note.bullet.marks.get("replaces") or note.first_id
