"""Decode files in the encodings that people save them in."""

import codecs
import re
from collections.abc import Iterable

from memdraft.errors import FileError

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def decode_exact(path: str, data: bytes) -> tuple[str, str]:
    """Return a file's text and encoding, such that encoding it again gives the same bytes. A BOM stays."""
    encoding = _wide_encoding(data) or "utf-8"
    if encoding == "utf-8" and b"\0" in data:
        raise FileError(path, "this is a binary file, not text. Remove it, or save it as UTF-8.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        text, encoding = _as_windows_1252(path, data, encoding, error), "cp1252"
    return text, encoding


def decode(path: str, data: bytes) -> str:
    """Return a file's text with no BOM and with LF line ends."""
    return decode_exact(path, data)[0].lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def split_lines(text: str) -> list[str]:
    """Split text into lines that keep their ends. Only LF, CRLF and CR end a line, as in Markdown."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def split_bom(text: str) -> tuple[str, str]:
    """Split text into its byte order mark, or "", and the rest."""
    return ("\ufeff", text[1:]) if text.startswith("\ufeff") else ("", text)


def usual_newline(lines: Iterable[str]) -> str:
    """Return what most of these lines end with: LF or CRLF. A last line with no end is not counted."""
    is_crlf = [line.endswith("\r\n") for line in lines if line.endswith("\n")]
    return "\r\n" if sum(is_crlf) * 2 > len(is_crlf) else "\n"


def _wide_encoding(data: bytes) -> str | None:
    """Detect UTF-16 or UTF-32 by its mark, or UTF-16 by zero bytes at only the odd or only the even places."""
    for mark, encoding in BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:400:2].count(0), data[1:400:2].count(0)
    if max(even, odd) * 5 > min(len(data), 400) and min(even, odd) * 10 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _as_windows_1252(path: str, data: bytes, tried: str, error: UnicodeDecodeError) -> str:
    """Decode as Windows-1252, which takes nearly anything, unless this is damaged UTF-8 or another code page."""
    readable = data.decode("utf-8", "ignore")
    damaged = sum(not char.isascii() for char in readable) > len(data) - len(readable.encode())
    other_script = re.search(rb"[\xa1-\xff]{5}|(?:[\x81-\x9f][\x40-\xfc]){4}", data)  # Long runs of high bytes.
    if tried == "utf-8" and not damaged and not other_script:
        try:
            return data.decode("cp1252")
        except UnicodeDecodeError:
            pass
    line = data.count(b"\n", 0, error.start) + 1
    raise FileError(path, "this is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.", line)
