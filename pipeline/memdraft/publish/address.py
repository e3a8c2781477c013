"""Which GitHub repository a git URL names."""

import re

URL = r"(?:(?:https?|ssh|git)://(?:[^/@]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([^/:]{2,}):)([\w.-]+/[\w.-]+?)(?:\.git)?/?"


def repository_of(url: str) -> str:
    """`HOST/OWNER/NAME`, without credentials; empty for a path on disk. An SSH alias is taken for github.com."""
    if not (match := re.fullmatch(URL, url)):
        return ""
    host = (match[1] or match[2]).lower()
    alias = "." not in host or re.fullmatch(r"(?:ssh\.|www\.)?github\.com(?:[-_][^.]*)?", host)
    return f"{'github.com' if alias else host}/{match[3]}"
