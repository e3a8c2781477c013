"""Read one file of the canon for its headings and entries.

The Markdown parser says which lines each block takes. This module says which blocks are an entry:

| in the file | entries |
|---|---|
| a top-level list item, with a bullet or a number | one, with all that is nested in it |
| a nested item that has a tracking comment | one of its own |
| hand-typed fields of a record, or a lead-in and its list | one |
| hand-typed bullets that show the format of an entry | none |
| text that has lost its bullet, above its tracking comment | one |
| an entry whose tracking comment was moved above it | one, with that comment |
| a page | one: the whole file |
| the block that `memdraft export` wrote | none |
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from memdraft.canon import records
from memdraft.canon.comments import Comment, find_comments
from memdraft.canon.entry import BULLETS, Entry
from memdraft.canon.ledger import CONFLICT_CURE
from memdraft.files.encoding import decode_exact, split_bom, split_lines, usual_newline
from memdraft.markdown.export_marks import BEGIN, block_lines
from memdraft.markdown.fences import code_lines, refuse_conflict_markers, with_aligned_fences
from memdraft.markdown.front_matter import header_length
from memdraft.markdown.hidden import has_private, without_hidden, without_private
from memdraft.markdown.spans import SPAN_CACHE, Span
from memdraft.markdown.wrapping import unescaped

HEADING = re.compile(r"#{1,6}[^\S\n]+(.*)")
MARKER = re.compile(r"(\s*+)([-*+]|\d{1,9}[.)])(\s+|$)")
TYPED = re.compile(r"\s*+\S+\s+\\?\[[a-z-]{2,}\\?\](?:\s|$)")
"""An item that opens with a type, as `- [guideline] ...` does."""
LOST_BULLET = re.compile(r"[\s#•·▪●◦–+-]*+(?:\*(?!\*))?")
"""What stands before an entry's text in place of its bullet."""
ODD_SPACE = re.compile("[\u00a0\u2007\u202f]")
ENDS_ITEM = re.compile(r"<(?!!--)|\||\[[^\]]+\]: ")


class Place(NamedTuple):
    """An entry, and where it stands in its file."""

    entry: Entry
    lines: Sequence[int]
    """Its own lines: those of an entry that is nested in it are not among them."""
    comment: Comment | None
    comment_indent: str
    """The indent that a new comment needs to belong to it."""
    block: tuple[int, int]
    """The first and last line of the top-level item or group that holds it."""


class Contents(NamedTuple):
    """What parsing finds in a document. `Document` describes each field."""

    headings: list[tuple[int, str]]
    items: list[Place]
    entries: list[Place]
    orphans: list[Comment]


class Document:
    """A file's lines. They are parsed when its headings or entries are first asked for."""

    def __init__(self, path: str, data: bytes, *, page: bool = False) -> None:
        text, self.encoding = decode_exact(path, data)
        refuse_conflict_markers(path, text, CONFLICT_CURE)
        self.path, self.is_page = path, page
        self.bom, text = split_bom(text)
        self.raw = split_lines(text)
        """The lines as saved, with their ends."""
        self.lines = [line.rstrip("\r\n") for line in self.raw]
        self.code = code_lines(self.lines)

    @property
    def newline(self) -> str:
        """Return what most of its lines end with."""
        return usual_newline(self.raw)

    @cached_property
    def comments(self) -> dict[int, Comment]:
        """Return the tracking comments by their first line."""
        found = find_comments(self.lines, self.code, header_length(self.lines))
        return {comment.first: comment for comment in found}

    @property
    def headings(self) -> list[tuple[int, str]]:
        """Return the line number and text of each heading."""
        return self._contents.headings

    @cached_property
    def entries(self) -> list[Entry]:
        """Return the entries, in the order of the file."""
        return [place.entry for place in self._contents.entries]

    @cached_property
    def items(self) -> list[Entry]:
        """Return each list item as an entry, before records are joined and templates left out."""
        return [place.entry for place in self._contents.items]

    @property
    def bullets(self) -> list[Entry]:
        """Return the items that open with a bullet in the first column, as those of a working note do."""
        return [item for item in self.items if self.lines[item.first - 1].startswith(BULLETS)]

    @cached_property
    def places(self) -> dict[int, Place]:
        """Return where each entry stands, by its first line."""
        return {place.entry.first: place for place in self._contents.entries}

    @cached_property
    def comment_lines(self) -> dict[int, int]:
        """Return the line on which each entry's comment starts, by the entry's first line."""
        return {first: place.comment.first for first, place in self.places.items() if place.comment}

    @property
    def orphans(self) -> list[tuple[int, dict[str, str]]]:
        """Return the line number and keys of each comment whose entry's text is gone."""
        return [(comment.first, comment.meta) for comment in self._contents.orphans if not comment.before.strip()]

    def public(self, entry: Entry) -> Entry | None:
        """Return one of its entries without the text in private tags, or None if that leaves nothing."""
        if not self._public_lines:
            return entry
        shown = entry._replace(visible=without_private(entry.visible))
        return shown if shown.title.strip("*") and not self.is_private(entry.first) else None

    def is_private(self, number: int) -> bool:
        """Tell whether a line starts inside a private span."""
        if not self._public_lines or self.is_page:
            return False
        return self._public_lines[number - 1].split()[:1] != self.lines[number - 1].split()[:1]

    @cached_property
    def _public_lines(self) -> list[str]:
        """Return the lines without their hidden text, or no lines if the file has no private tag."""
        return without_hidden(self.lines) if has_private("\n".join(self.lines)) else []

    def parse(self) -> None:
        """Parse the file at once, so that one that cannot be read is reported here."""
        _ = self._contents

    def text_lines(self, numbers: Sequence[int], comment: Comment | None) -> list[str]:
        """Return these lines without the comment that stands among them."""
        lines = []
        for number in numbers:
            if not comment or not comment.first <= number <= comment.last:
                lines.append(self.lines[number - 1])
            elif number == comment.first and comment.before.strip():
                lines.append(comment.before.rstrip())
        return lines

    @cached_property
    def _contents(self) -> Contents:
        if self.is_page:
            return _read_page(self)
        contents = _ListReader(self).read()
        comment_ends = {0, *(comment.last for comment in self.comments.values())}
        unlisted = {_unlisted_start(self, orphan, comment_ends) for orphan in contents.orphans} - {0}
        contents = _ListReader(self, unlisted).read() if unlisted else contents
        return _with_comments_above(self, contents)


def _with_comments_above(document: Document, contents: Contents) -> Contents:
    """Give an entry that has no comment the one just above it, if that one's id is made of its words.

    The entry before may have seemed to own that comment. It then needs the one above itself, so this walks upwards.
    """
    ending_on = {comment.last: comment for comment in document.comments.values() if not comment.before.strip()}
    places = list(contents.entries)
    for index in reversed(range(len(places))):
        place = places[index]
        if place.comment or not TYPED.match(place.entry.visible):
            continue
        comment = ending_on.get(_filled_line_above(document, place.entry.first))
        if not comment or comment.meta.get("id", "").count("-") < 3:
            continue
        owner = places[index - 1] if index and places[index - 1].comment == comment else None
        lacking = _lacking_words(comment.meta, place.entry.visible)
        if lacking > 1 or (owner and lacking >= _lacking_words(comment.meta, owner.entry.visible)):
            continue
        entry = place.entry._replace(first=comment.first, meta=comment.meta)
        lines = [*range(comment.first, place.entry.first), *place.lines]
        places[index] = Place(entry, lines, comment, place.comment_indent, (comment.first, place.block[1]))
        if owner:
            last = _filled_line_above(document, comment.first)
            entry, lines = owner.entry._replace(last=last, meta={}), [n for n in owner.lines if n <= last]
            places[index - 1] = Place(entry, lines, None, owner.comment_indent, (owner.block[0], last))
    changed = {old.entry.first: new for old, new in zip(contents.entries, places, strict=True) if new is not old}
    taken = [place.comment for place in changed.values()]
    items = [changed.get(item.entry.first, item) for item in contents.items]
    return Contents(contents.headings, items, places, [orphan for orphan in contents.orphans if orphan not in taken])


def _filled_line_above(document: Document, number: int) -> int:
    return next((above for above in range(number - 1, 0, -1) if document.lines[above - 1].strip()), 0)


def _lacking_words(meta: dict[str, str], text: str) -> int:
    """Count the words of a comment's id that a text does not have."""
    return sum(word not in text.lower() for word in meta.get("id", "").split("-")[:-1])


def _unlisted_start(document: Document, orphan: Comment, comment_ends: set[int]) -> int:
    """Return the line on which an orphan's entry starts if that has only lost its bullet, or else 0."""
    for number in range(orphan.first - 1, 0, -1):
        line = document.lines[number - 1]
        if document.code[number - 1] or not line.strip():
            continue
        if number in comment_ends or (MARKER.match(line) and _indent(line.expandtabs(4)) < 2):
            break
        if TYPED.match(_with_bullet(line)):
            return number
        opens_block = number - 1 in comment_ends or not document.lines[number - 2].strip()
        if HEADING.match(line) or (opens_block and _indent(line) < 2):
            text = " ".join(document.lines[number - 1 : orphan.first - 1])
            is_its_text = "-" in orphan.meta.get("id", "") and _has_words_of_id(orphan.meta, text)
            return number if is_its_text and not HEADING.match(line) else 0
    return 0


def _with_bullet(line: str) -> str:
    return LOST_BULLET.sub("- ", line, 1)


def _read_page(document: Document) -> Contents:
    end = len(document.lines)
    comment = document.comments.get(max(document.comments, default=0))
    numbers = range(header_length(document.lines) + 1, end + 1)
    visible = "\n".join(document.text_lines(numbers, comment)).strip()
    if not visible:
        return Contents([], [], [], [comment] if comment else [])
    title = _atx_heading(visible.partition("\n")[0])
    if not title:
        title = document.path.rpartition("/")[2].rpartition(".")[0]
        visible = f"# {title}\n\n{visible}"
    entry = Entry(document.path, title, 1, end, visible, comment.meta if comment else {})
    places = [Place(entry, range(1, end + 1), comment, "", (1, end))]
    return Contents([], places, places, [])


class _ListReader:
    """Reads a document that is a list of entries under headings."""

    def __init__(self, document: Document, unlisted: Collection[int] = ()) -> None:
        self.document, self.unlisted = document, unlisted
        self.lines = [_with_bullet(line) if n in unlisted else line for n, line in enumerate(document.lines, 1)]
        """The document's lines, with a bullet put back on each of the `unlisted`."""
        self.comment_starts = list(document.comments)
        self.contents = Contents([], [], [], [])
        self.section = ""
        self.template_level = 0
        """The level of the "Entry format" heading that the reader is under, if any."""
        self.lead_in: Span | None = None
        self.run: list[Place] = []
        """The neighbouring hand-typed items read last, which may be one entry."""

    def read(self) -> Contents:
        """Walk the top-level blocks, and return what they hold."""
        for span in self._blocks():
            if span.kind == "item":
                self._read_item(span)
                continue
            self._end_run()
            if span.kind == "heading":
                self._read_heading(span)
            elif span.kind == "paragraph":
                self.lead_in = span
            if span.first in self.document.comments:
                self.contents.orphans.append(self.document.comments[span.first])
        self._end_run()
        return self.contents

    def _blocks(self) -> list[Span]:
        """Return the top-level blocks, each item stretched over the tracking comments that follow it."""
        blocks: list[Span] = []
        for span in SPAN_CACHE.spans(self.document.path, _parser_input(self.document, self.lines)):
            comment = self.document.comments.get(span.first)
            if blocks and span.last <= blocks[-1].last:
                continue
            if comment and not comment.before.strip() and blocks and blocks[-1].kind == "item":
                blocks[-1] = blocks[-1]._replace(last=comment.last)
            elif blocks and self._continues(blocks[-1], span):
                items = (*blocks[-1].items, span) if span.kind == "item" else blocks[-1].items
                blocks[-1] = blocks[-1]._replace(last=span.last, items=items)
            else:
                blocks.append(span)
        return blocks

    def _continues(self, above: Span, span: Span) -> bool:
        """Tell whether a block was meant as part of the item above, though Markdown wants a deeper indent."""
        if above.kind != "item":
            return False
        lead = self.lines[above.first - 1]
        depth = _indent(self.lines[span.first - 1]) - _indent(lead)
        if span.kind == "item":
            return depth > 0 and records.is_lead_in(lead)
        return depth >= 2

    def _read_heading(self, span: Span) -> None:
        lines = [line.strip() for line in self.lines[span.first - 1 : span.last]]
        text = _atx_heading(lines[0]) if len(lines) == 1 else " ".join(lines[:-1])
        if lines == [BEGIN]:  # An export ends the section above it, and what follows the export has none.
            self.section = ""
            self.contents.headings.append((span.first, ""))
        if not text:
            return
        self.section = text
        self.contents.headings.append((span.first, text))
        if span.level <= self.template_level or self.template_level == 1:
            self.template_level = 0
        if not self.template_level and records.names_template(text):
            self.template_level = span.level

    def _read_item(self, top: Span) -> None:
        comments, orphans = self._assign_comments(top)
        self.contents.orphans.extend(orphans)
        orphan_lines = {orphan.first for orphan in orphans if not orphan.before.strip()}
        nested = [item for item in _nested(top) if item.first in comments]
        owners = dict.fromkeys(range(top.first, top.last + 1), top.first)
        for item in nested:
            last = max(item.last, comments[item.first].last)
            owners.update(dict.fromkeys(range(item.first, last + 1), item.first))
        owned: dict[int, list[int]] = {}
        for number, first in owners.items():
            owned.setdefault(first, []).append(number)
        for first, numbers in owned.items():
            comment = comments.get(first)
            place = self._place(self._trimmed(numbers, comment, orphan_lines), comment, top)
            words = len(place.entry.visible.split()) - 1
            if comment or words:
                self.contents.items.append(place)
            only_groups = bool(nested) and (words == 1 or records.is_lead_in(place.entry.visible))
            if comment or (words and not only_groups):
                self._add(place, alone=bool(nested))

    def _assign_comments(self, top: Span) -> tuple[dict[int, Comment], list[Comment]]:
        """Return the comments of an item and of those nested in it by their first lines, and the orphans."""
        starts = self.comment_starts
        assigned: dict[int, Comment] = {}
        orphans: list[Comment] = []
        inner = list(_nested(top))
        firsts = [item.first for item in inner]
        previous = top.first
        for start in starts[bisect_left(starts, top.first) : bisect_right(starts, top.last)]:
            comment = self.document.comments[start]
            between = inner[bisect_right(firsts, previous) : bisect_right(firsts, start)]
            owner = self._nested_owner(comment, between, top, top.first in assigned)
            if not owner and top.first not in assigned and not orphans:
                text = "\n".join(self.document.text_lines(range(top.first, start + 1), comment))
                is_own = top.first in self.unlisted or _is_own_comment(comment.meta, _as_bullet(text.split("\n")))
                owner = top if is_own else None
            if owner:
                assigned[owner.first] = comment
            else:
                orphans.append(comment)
            previous = comment.last
        return assigned, orphans

    def _nested_owner(self, comment: Comment, items: Sequence[Span], top: Span, top_has_one: bool) -> Span | None:
        """Return the nested item that a comment tracks, if it is not the comment of the item around them."""
        top_wants_one = not top_has_one and TYPED.match(self.lines[top.first - 1])
        for item in reversed(items):
            is_inside = item.last >= comment.first
            if TYPED.match(self.lines[item.first - 1]) and (is_inside or not top_wants_one):
                return item
        holder = next((item for item in items if item.last >= comment.first), None)
        if not holder or top_wants_one or len(comment.before) < _indent(self.lines[holder.first - 1]) + 2:
            return None
        text = "\n".join(self.lines[holder.first - 1 : comment.first - 1]) + comment.before
        return holder if _has_words_of_id(comment.meta, text) else None

    def _trimmed(self, numbers: list[int], comment: Comment | None, orphan_lines: set[int]) -> list[int]:
        """Leave out blank lines at the end, and what is left of a deleted entry: an orphan and the text before it."""
        orphan = next((number for number in numbers[1:] if number in orphan_lines), 0)
        if orphan:
            last = comment.last if comment else orphan - 1
            numbers = [number for number in numbers if number <= last]
        while len(numbers) > 1 and not self.lines[numbers[-1] - 1].strip():
            numbers.pop()
        return numbers

    def _place(self, numbers: list[int], comment: Comment | None, top: Span) -> Place:
        lines = self.document.text_lines(numbers, comment)
        if numbers[0] in self.unlisted:
            lines[0] = _with_bullet(lines[0])
        while len(lines) > 1 and not lines[-1].strip():
            lines.pop()
        meta = comment.meta if comment else {}
        entry = Entry(self.document.path, self.section, numbers[0], numbers[-1], _as_bullet(lines), meta)
        marker = MARKER.match(lines[0])
        indent = " " * (marker.end(2) + 1 if marker else 2)
        return Place(entry, numbers, comment, indent, (top.first, top.last))

    def _add(self, place: Place, alone: bool) -> None:
        """Add an item. One that memdraft wrote stands alone; a comment with no indent may track a whole group."""
        tracked_alone = place.comment and (place.comment.before or not (self.run or self.lead_in))
        if alone or tracked_alone or TYPED.match(place.entry.visible):
            self._end_run()
            if place.comment or not self.template_level:
                self.contents.entries.append(place)
            return
        self.run.append(place)
        if place.comment:
            self._end_run()

    def _end_run(self) -> None:
        """Turn the run of hand-typed items that was collected into entries."""
        run, lead_in = self.run, self.lead_in
        self.run, self.lead_in = [], None
        if not run:
            return
        paragraph = self.lines[lead_in.first - 1 : lead_in.last] if lead_in else []
        entries = self.contents.entries
        if self.template_level or records.names_template(" ".join(paragraph)):
            entries += [place for place in run if place.comment]
        elif lead_in and records.is_lead_in(" ".join(paragraph)):
            bullets = ["\n".join(self.document.text_lines(place.lines, place.comment)).rstrip() for place in run]
            entries.append(_joined(run, lead_in.first, records.lead_in_text(paragraph, bullets)))
        else:
            entries += _records(run)


def _records(run: Sequence[Place]) -> Iterator[Place]:
    """Yield the entries that neighbouring hand-typed items make."""
    texts = [place.entry.visible for place in run]
    start = 0
    for length in records.record_lengths(texts):
        places, fields = run[start : start + length], texts[start : start + length]
        start += length
        if not places[-1].comment and all(map(records.is_placeholder, fields)):
            continue
        yield places[0] if length == 1 else _joined(places, places[0].entry.first, records.record_text(fields))


def _joined(places: Sequence[Place], first: int, visible: str) -> Place:
    """Return the one entry that several items make. The comment of the last is its comment."""
    end = places[-1]
    entry = end.entry._replace(first=first, visible=visible)
    return Place(entry, range(first, entry.last + 1), end.comment, "", (first, end.block[1]))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _nested(item: Span) -> Iterator[Span]:
    for inner in item.items:
        if inner.first > item.first:
            yield inner
        yield from _nested(inner)


def _parser_input(document: Document, text_lines: Sequence[str]) -> str:
    """Return the text with as many lines, mended where Markdown would not read it as its writer meant."""
    lines = with_aligned_fences([ODD_SPACE.sub(" ", line) for line in text_lines])
    for index, line in enumerate(lines):
        if document.code[index]:
            continue
        if ENDS_ITEM.match(line):
            lines[index] = "***"  # HTML, a table or a link definition does not continue the item above it.
        elif line.startswith(BULLETS):
            lines[index] = f"{line[0]} {line[1:].lstrip()}"  # An indent of two continues any bullet.
    for comment in document.comments.values():
        if comment.before.strip():
            first, stand_in = comment.first + 1, " " * 40 + "x"  # Continues the paragraph that holds the comment.
        else:
            first, stand_in = comment.first, " " * max(3, len(comment.before.expandtabs(4))) + "<!-- -->"
        lines[first - 1 : comment.last] = [stand_in] * (comment.last - first + 1)
    for index in (exported := block_lines(document.lines)):
        lines[index] = "#" if index == exported.start else ""
    header = header_length(document.lines)
    return "\n" * header + "\n".join(lines[header:])


def _as_bullet(lines: Sequence[str]) -> str:
    """Return an item as a bullet in the first column, which is how an entry is carried to another file."""
    marker = MARKER.match(lines[0])
    if lines[0].startswith(BULLETS) or not marker:
        return "\n".join(lines)
    indent = re.compile(rf"\s{{1,{marker.end(2) + 1}}}")
    rest = [indent.sub("  ", line, 1) if line[:1].isspace() else line for line in lines[1:]]
    bullet = marker[2] if marker[2] in "-*+" else "-"
    return "\n".join([f"{bullet} {lines[0][marker.end() :]}", *rest])


def _atx_heading(line: str) -> str:
    """Return the text of a `#` heading. Its closing hashes go, but not that of `C#`."""
    if not (found := HEADING.match(line)):
        return ""
    text = without_private(found[1].strip())
    bare = text.rstrip("#")
    if bare.endswith((" ", "\t")):
        text = bare.rstrip()
    return unescaped(ODD_SPACE.sub(" ", text)) or "#"


def _is_own_comment(meta: dict[str, str], visible: str) -> bool:
    """Tell whether a comment belongs to the bullet above it, and not to a deleted entry that stood between."""
    if "from" not in meta or "retired" in meta or visible[2:].startswith(("[", "*", "\\[")):
        return True
    return _has_words_of_id(meta, visible)


def _has_words_of_id(meta: dict[str, str], text: str) -> bool:
    words = meta.get("id", "").split("-")[:-1]
    return sum(word in text.lower() for word in words) * 2 >= len(words)
