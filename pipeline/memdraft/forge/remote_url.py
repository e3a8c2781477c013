"""Work out which host and repository a git remote's URL names, without guessing and without the network."""

import os
import re
import shlex
import subprocess
from contextlib import suppress
from pathlib import Path

from memdraft.git import ask_git

WITH_SCHEME = (
    r"(?P<scheme>https?|git|(?:git\+)?ssh|ssh\+git)://(?:[^/]*@)?(?P<host>\[.*?\]|[^/:]+)(?::\d*)?/(?P<path>.*)"
)
LIKE_SCP = r"(?P<scheme>)(?:[^/@]+@)?(?P<host>[^/:]{2,}):(?!//)(?P<path>.*)"
"""A host of one letter is a Windows drive."""
GITHUB = "github.com"
GITHUB_NAMES = (GITHUB, "www.github.com", "ssh.github.com")
SECONDS = 10


def address_of(url: str, root: Path) -> str:
    """Return a URL's `HOST/PATH` without credentials, or an empty string for a path on disk.

    Short names are looked up where git looks them up: in `url.*.insteadOf`, and in ssh's configuration.
    """
    written = _parse(url)
    if not written:
        return ""
    match = written
    if written["host"].lower() not in GITHUB_NAMES:
        expanded = _parse((ask_git(root, SECONDS, "ls-remote", "--get-url", "--", url) or "").strip())
        # A full name that git sends anywhere but to GitHub is the site itself, reached through a mirror.
        if expanded and ("." not in written["host"] or expanded["host"].lower() in GITHUB_NAMES):
            match = expanded
    host = match["host"]
    if host.lower() not in GITHUB_NAMES and match["scheme"] not in ("http", "https", "git"):
        host = _ssh_host(host, root)
    host = GITHUB if host.lower() in GITHUB_NAMES else host.lower()
    return f"{host}/{match['path'].strip('/').removesuffix('.git')}"


def _parse(url: str) -> re.Match[str] | None:
    return re.fullmatch(WITH_SCHEME, url) or re.fullmatch(LIKE_SCP, url)


def _ssh_host(alias: str, root: Path) -> str:
    """Return the host that ssh's configuration gives for a name, or else the name itself."""
    configured = os.environ.get("GIT_SSH_COMMAND") or ask_git(root, SECONDS, "config", "core.sshCommand")
    settings = ""
    with suppress(OSError, ValueError, subprocess.TimeoutExpired):
        ssh = [os.path.expanduser(os.path.expandvars(word)) for word in shlex.split(configured or "")]
        if not ssh or Path(ssh[0]).stem != "ssh":
            ssh = ["ssh"]  # Another program may not know -G, which prints the settings and connects to nothing.
        done = subprocess.run([*ssh, "-G", "--", alias], input=b"", capture_output=True, cwd=root, timeout=SECONDS)
        settings = done.stdout.decode("utf-8", "replace")
    found = re.search(r"(?m)^hostname (\S+)", settings)
    if not found:
        return alias
    # A full name that leads to an IP address or to its own ssh endpoint is still the name of the site.
    is_endpoint = re.fullmatch(r"[\d.]+|.*:.*", found[1]) or found[1] == f"ssh.{alias}"
    return alias if is_endpoint and "." in alias else found[1]
