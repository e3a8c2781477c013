import os

import pytest

from helpers import TODAY, Repo


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """A fixed day, and no git identity, git configuration, CI variable or auto memory from outside."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_", "GH_", "MEMDRAFT_", "CLAUDE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MEMDRAFT_TODAY", TODAY)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "no-claude"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "shop")
