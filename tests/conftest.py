import os

import pytest

from helpers import TODAY, Repo


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    """A fixed day, and no git identity, git configuration or CI variable from outside."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_", "GH_", "MEMDRAFT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MEMDRAFT_TODAY", TODAY)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "shop")
