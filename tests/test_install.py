import json
import subprocess
import sys
import zipfile

from helpers import CANDIDATE, CHECKOUT, FACTS


def test_the_wheel_works_away_from_the_checkout(repo, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    start = f"import sys; sys.path.insert(0, {str(site)!r}); import memdraft.cli as cli; "
    start += "assert cli.__file__.startswith(sys.path[0]); cli.main()"
    repo.write("candidates.json", json.dumps(CANDIDATE))
    for arguments in (["promote", "--from", "candidates.json"], ["apply"]):
        subprocess.run([sys.executable, "-c", start, *arguments], cwd=repo.root, check=True, capture_output=True)
    assert "AbortSignal" in repo.read(FACTS)
    assert len(list((site / "memdraft/schemas").iterdir())) == 4
    assert (site / "memdraft/py.typed").exists()
