"""Test that the main job works from an installed memdraft, away from the checkout."""

import json
import shutil
import subprocess
import sys

import pytest

from helpers import CANDIDATE, CHECKOUT, FACTS, Repo
from stand_in import PlainHost, names


def wheel(folder):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    source = Repo.create(folder)
    for name in ("pipeline", "schemas"):
        shutil.copytree(CHECKOUT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    source.commit()
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_memdraft_does_the_main_job(tmp_path, source):
    """The dependencies are this environment's, so that no package index is needed."""
    site, host = tmp_path / "site", PlainHost(tmp_path)
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run([*pip, "--target", site, source(tmp_path / "source")], check=True, capture_output=True)
    start = f"import sys; sys.path.insert(0, {str(site)!r}); import memdraft.cli as cli; "
    start += "assert cli.__file__.startswith(sys.path[0]); cli.main()"
    host.push("ash")
    host.dev.write("candidates.json", json.dumps(CANDIDATE))
    jobs = ["promote --pr", "promote --from candidates.json", "apply", "check", "init --github"]
    for job in jobs:
        subprocess.run([sys.executable, "-c", start, *job.split()], cwd=host.dev.root, check=True, capture_output=True)
    assert names(host.show()) == {"ash"} and "AbortSignal" in host.dev.read(FACTS)
    assert len(list((site / "memdraft/schemas").iterdir())) == len(list((CHECKOUT / "schemas").iterdir()))
    assert (site / "memdraft/py.typed").exists()
