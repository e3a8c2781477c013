"""Tell which lines of Markdown are fenced code, in one pass and without the parser."""

from collections.abc import Callable, Iterator, Sequence

from memdraft.errors import FileError
from memdraft.lazy_regex import lazy

FENCE = lazy(r"([ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?)(`{3,}+(?!.*`)|~{3,})")


def code_lines(lines: Sequence[str]) -> list[bool]:
    """Tell for each line whether it belongs to a fenced code block, the fences included."""
    return [indent is not None for indent in _fence_indents(lines)]


def unclosed_fence(lines: Sequence[str]) -> int:
    """Return the number of the line that opens a fence which would swallow text added at the end, or 0."""
    code = code_lines([*lines, "", "# end"])
    if not code[-1]:
        return 0
    last_prose = max((number for number, inside in enumerate(code, 1) if not inside), default=0)
    return last_prose + 1


def with_aligned_fences(lines: Sequence[str]) -> list[str]:
    """Indent each closing fence as far as its opening one. Else Markdown takes it to open another block."""
    aligned = list(lines)
    for index, indent in enumerate(_fence_indents(lines)):
        bare = lines[index].strip()
        if indent and len(bare) >= 3 and not bare.strip("`~") and not lines[index].startswith(" " * indent):
            aligned[index] = " " * indent + bare
    return aligned


def _fence_indents(lines: Sequence[str]) -> Iterator[int | None]:
    """Yield for each line the indent of the fence that it is in, or None outside code."""
    fence, indent = "", 0
    for line in lines:
        bare = line.strip()
        if fence and indent and bare and line[0] not in " \t" and not bare.startswith(fence):
            fence = ""  # The list item that held the open fence has ended.
        if fence:
            yield indent
            is_fence = bare.startswith(fence) and not bare.strip(fence[0])
            if is_fence and len(line) - len(line.lstrip()) < indent + 4:
                fence = ""
        elif ("```" in line or "~~~" in line) and (match := FENCE.match(line)):
            indent, fence = len(match[1]), match[2]
            yield indent
        else:
            yield None


def prose_lines(text: str) -> list[str]:
    """Return the lines of a text that are not fenced code."""
    lines = text.split("\n")
    return [line for line, code in zip(lines, code_lines(lines), strict=True) if not code]


def outside_fences(lines: Sequence[str], change: Callable[[str], str]) -> list[str]:
    """Apply `change` to each line that is not code."""
    return [line if code else change(line) for line, code in zip(lines, code_lines(lines), strict=True)]


def refuse_conflict_markers(path: str, text: str, cure: str = "Resolve it and run again.") -> None:
    """Raise FileError if the text holds an unresolved merge conflict outside code."""
    if "<<<<<<< " not in text or ">>>>>>> " not in text:
        return
    lines = text.split("\n")
    for number, (line, code) in enumerate(zip(lines, code_lines(lines), strict=True), 1):
        if line.startswith("<<<<<<< ") and not code:
            raise FileError(path, f"a merge conflict is unresolved here. {cure}", number)
