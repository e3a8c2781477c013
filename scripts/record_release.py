"""Record what a release leaves in a repository, and its public interface, for tests/test_upgrade.py.

    python scripts/record_release.py PATH/TO/bin/memdraft tests/fixtures/release_2

Run it in a checkout of that release, whose action.yml it reads, and install the `mcp` extra beside the executable.
The notes come from tests/fixtures/release_notes.txt. A recording is never edited or made again afterwards.

    canon.json, ddd.json    a used repository's files, ignored ones too, and what the release made of them
    open.*, closed.*        a remote as a `git fast-import` stream, and its pull requests
    interface.json          commands, flags, choices, JSON keys, MCP tools and the action's inputs
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

CHECKOUT = Path(__file__).resolve().parents[1]
TODAY = "2026-03-20"
BRANCH = "memdraft/rolling"
FACTS = "workspace/memory/canon/facts.md"
LEDGER = ".memdraft/ledger.jsonl"
TYPED_BY_HAND = "Crew rosters are frozen at noon on Thursdays"
TOOL_EVENT = '{"tool_name": "Bash", "tool_input": {"command": "make gates"}, "tool_response": {"stdout": "12 synced"}}'

# The keys below these are data, such as the names of a schema's properties.
OPAQUE = {"leftOut", "inputSchema", "outputSchema", "annotations"}

KINDS = """convention success trap failure risk architecture decision priority non-goal reference correction principle
procedure user-doc governance status snapshot log trivia scaffold""".split()

# Run in this order in the `canon` repository, with the `faulty` notes added. They bring out optional keys too.
COMMAND_CALLS = """
init --github --agents
decay --all
ingest
classify --explain
check
search 'fares quote deck plans pager kiosk barcode' --limit 100
why src/fares/quote.py
why ADR-0003
facts deck --history
facts --as-of 2026-03-01
brief --task 'change the fares' --files src/fares/quote.py
playbook draft --all
playbook pattern
reopen
reopen route-names
retire timetable-polling --reason 'The ports have fibre now.' --apply
restore timetable-polling --apply
move timetable-polling --to-section Polling --apply
consolidate
remember 'Never round a fare before `add_tax()` has run' --why 'The totals drift' --priority P2
remember 'Wiring done, tests next' --key cabin_progress
remember --hook
handoff --goal Ship --open Fees --constraint 'No downtime' --next Test --reflection 'Start smaller'
promote --all --dry-run
review --all
promote --all
apply
mcp
"""

TOOL_CALLS: list[tuple[str, dict[str, Any]]] = [
    ("memory_classify", {}),
    ("memory.classify", {}),
    ("memory_promoteDraft", {"all": True, "dryRun": True}),
    ("memory.promoteDraft", {"all": True, "dryRun": True}),
    ("memory_search", {"query": "fares deck plans pager", "layers": ["canon", "archive", "note"], "limit": 100}),
    ("memory_brief", {"task": "change the fares", "files": ["src/fares/quote.py"], "changed": False, "budget": 900}),
    ("memory_why", {"target": "src/fares/quote.py"}),
    ("memory_remember", {"text": "Wiring done, tests next", "key": "cabin_progress", "priority": "P1"}),
    ("memory_handoff", {"goal": "Ship", "open": ["Fees"], "constraints": ["None"], "next": "Test", "reflection": "No"}),
]

# A stand-in for gh, which keeps the pull requests in a file.
GH = """
import json, os, pathlib, sys
file, words = pathlib.Path(os.environ["RECORDED_PULLS"]), sys.argv[1:]
pulls = json.loads(file.read_text())
if words[:2] == ["pr", "list"]:
    print(json.dumps([{"headRefOid": os.environ["RECORDED_TIP"], **pull} for pull in reversed(pulls)]))
elif words[:2] == ["pr", "create"]:
    number = len(pulls) + 1
    pulls.append({
        "id": f"PR{number}", "number": number, "url": f"https://github.com/o/r/pull/{number}", "state": "OPEN",
        "headRefName": words[words.index("--head") + 1], "baseRefName": "main", "isCrossRepository": False,
        "isDraft": "--draft" in words, "title": words[words.index("--title") + 1], "body": sys.stdin.read(),
    })
    print(pulls[-1]["url"])
elif words[:3] == ["api", "-X", "PATCH"]:
    pulls[-1].update(title=next(word[6:] for word in words if word.startswith("title=")), body=sys.stdin.read())
else:
    sys.exit(f"the stand-in for gh does not know {words}")
file.write_text(json.dumps(pulls))
"""


def key_paths(value: Any, prefix: str = "") -> set[str]:
    """Return every key of a JSON document, as in `changes[].id`."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, f"{prefix}[]")}
    paths: set[str] = set()
    if isinstance(value, dict):
        for key, item in value.items():
            path = f"{prefix}.{key}" if prefix else key
            paths |= {path} if key in OPAQUE else {path, *key_paths(item, path)}
    return paths


def call_tools(
    memdraft: Sequence[str], root: Path, calls: Sequence[tuple[str, Any]], env: dict[str, str] | None = None
) -> tuple[dict[str, Any], list[Any]]:
    """Start the MCP server, and return its tools' input schemas by name and the result of each call."""
    pipe = subprocess.PIPE
    with subprocess.Popen([*memdraft, "mcp"], cwd=root, env=env, stdin=pipe, stdout=pipe) as server:

        def send(method: str, params: Any, number: int | None = None) -> Any:
            assert server.stdin and server.stdout
            message = {"jsonrpc": "2.0", "method": method, "params": params, **({"id": number} if number else {})}
            server.stdin.write(json.dumps(message).encode() + b"\n")
            server.stdin.flush()
            while number:
                reply = json.loads(server.stdout.readline())
                if reply.get("id") == number:
                    assert "result" in reply and not reply["result"].get("isError"), (params, reply)
                    return reply["result"]
            return None

        client = {"name": "record_release", "version": "1"}
        send("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}, 1)
        send("notifications/initialized", {})
        schemas = {tool["name"]: tool["inputSchema"] for tool in send("tools/list", {}, 2)["tools"]}
        results = [
            send("tools/call", {"name": name, "arguments": arguments}, number)["structuredContent"]
            for number, (name, arguments) in enumerate(calls, 3)
        ]
    return schemas, results


def stage(name: str) -> dict[str, str]:
    """Return the files of one stage of release_notes.txt, by path."""
    parts = re.split(r"(?m)^==> (\S+) (\S+)\n", (CHECKOUT / "tests/fixtures/release_notes.txt").read_text("utf-8"))
    return {path: text for at, path, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True) if at == name}


def as_lines(files: dict[str, str]) -> dict[str, list[str]]:
    """Split each file at its line feeds, so that the JSON can be read and compared."""
    return {path: text.split("\n") for path, text in sorted(files.items())}


class Repository:
    """A new git repository in which the release is run, on a day that can be set."""

    def __init__(self, executable: Path, root: Path) -> None:
        self.executable, self.root, self.today = executable, root, TODAY
        self.variables = {
            name: value for name, value in os.environ.items() if not name.startswith(("GIT", "GH_", "MEMDRAFT_"))
        }
        self.variables |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        root.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")

    @property
    def env(self) -> dict[str, str]:
        moment = f"{self.today[:10]}T09:00:00Z"
        return self.variables | {"MEMDRAFT_TODAY": self.today, "GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}

    def call(self, command: Sequence[str], typed: str = "", codes: Sequence[int] = (0,)) -> str:
        done = subprocess.run(command, cwd=self.root, env=self.env, input=typed.encode(), capture_output=True)
        if done.returncode not in codes:
            sys.exit(f"{shlex.join(command)} failed:\n{done.stdout.decode()}{done.stderr.decode()}")
        return done.stdout.decode()

    def git(self, *arguments: str) -> str:
        return self.call(["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *arguments])

    def commit(self, message: str) -> None:
        self.git("add", "-A")
        self.git("commit", "-q", "-m", message)

    def run(self, line: str, typed: str = "", codes: Sequence[int] = (0,)) -> str:
        return self.call([str(self.executable), *shlex.split(line)], typed, codes)

    def json(self, line: str, typed: str = "", codes: Sequence[int] = (0,)) -> Any:
        return json.loads(self.run(f"{line} --json", typed, codes))

    def write(self, files: dict[str, str]) -> None:
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode())

    def remove(self, files: dict[str, str]) -> None:
        for path in files:
            (self.root / path).unlink()

    def edit(self, path: str, pattern: str, replacement: str) -> None:
        text, count = re.subn(pattern, replacement, (self.root / path).read_text("utf-8"), count=1, flags=re.M)
        assert count, f"{path} does not hold {pattern}"
        self.write({path: text})

    def files(self) -> dict[str, str]:
        paths = {path.relative_to(self.root).as_posix(): path for path in self.root.rglob("*") if path.is_file()}
        skipped = (".git/", ".memdraft/cache/")
        return {name: path.read_bytes().decode() for name, path in paths.items() if not name.startswith(skipped)}

    def merge(self, *stages: str) -> list[Any]:
        """Add the stages' notes, put all that is kept into the canon, and return the changes."""
        for name in stages:
            self.write(stage(name))
        self.run("promote --all")
        return list(self.json("apply")["changes"])

    @contextmanager
    def holding(self, files: dict[str, str]) -> Iterator[None]:
        """Add some files for a while."""
        self.write(files)
        yield
        self.remove(files)

    def memories(self) -> list[Any]:
        return list(self.json("promote --all --dry-run")["classifications"])


def entry_pattern(words: str) -> str:
    return rf"^- .*{words}.*\n(?:  .*\n)*"


def use(repo: Repository, layout: str) -> None:
    """Play nine months of a team's use."""
    repo.today = "2025-05-05"
    repo.write(stage(layout) | stage("code"))
    repo.run("init --agents")
    repo.merge("oldest")
    repo.run("search kiosk")
    for repo.today in ("2025-08-15", "2025-10-24"):
        repo.run("decay --apply")
    repo.merge("older")
    repo.today = "2026-02-10"
    repo.run("decay --apply")

    repo.run("remember 'Never reuse a `booking_ref` after a refund' --why 'The acquirer matches on it' --priority P2")
    changes = repo.merge("merged", f"{layout}-merged", "deleted")
    rules = next(change["file"] for change in changes if "Kennel" in change["title"])
    repo.edit(rules, entry_pattern("Kennel"), f"- {TYPED_BY_HAND}.\n")
    repo.edit(rules, "Code 128 barcode", "Code 128 barcode on the front")

    repo.today = "2026-03-02"
    repo.merge("edited")
    ids = {change["title"]: change["id"] for change in changes}
    lengths, departures = (next(ids[title] for title in ids if word in title) for word in ("Vehicle", "Departure"))
    repo.run(f"retire {lengths} --reason 'Lanes are sold by the slot now.' --apply")
    repo.run(f"move {departures} --to-section Time --apply")
    repo.write(stage("rejected") | stage("forgotten") | stage("reopened"))
    rejected = repo.json("review --all", "r\n" * 50)["rejected"]
    # Once their note is gone, only the ledger's sketches remember these.
    repo.remove(stage("forgotten"))
    repo.run("consolidate --apply")
    repo.run(f"reopen {next(name for name in rejected if name.startswith('bicycles'))}")

    repo.today = "2026-03-19T16:30"
    repo.run("remember 'The winter timetable is due on Friday' --priority P0")
    repo.run("remember 'Looked at the slow harbour dashboard today' --priority P2")
    repo.run("remember 'Ship cabin upgrades' --key goal")
    repo.run("remember 'Upgrade form built, pricing next' --key cabin_progress")
    repo.today = "2026-03-20T08:00"
    repo.run("remember 'Upgrade pricing built, wiring next' --key cabin_progress")
    repo.run("remember --hook", TOOL_EVENT)
    repo.run(
        "handoff --goal 'Sell upgrades at the gate' --next 'Wire the purser screen' --open 'Group upgrades'"
        " --constraint 'No schema change' --reflection 'Ask the pursers sooner'"
    )
    repo.run("search barcode --layer canon")
    repo.today = TODAY
    repo.write(stage("drafted"))
    repo.run("promote")


def entries(repo: Repository) -> list[dict[str, Any]]:
    """Return the id, title, file and status of each entry, archived ones too, and whether search finds it."""
    documents = [text for path, text in repo.files().items() if path.endswith(".md") and not path.startswith(".")]
    ids = set(re.findall(r"<!-- ref:.*?\| id:([^ |]+)", "\n".join(documents)))
    ids.add(repo.json(f"retire --title '{TYPED_BY_HAND}'")["changes"][0]["id"])
    found = []
    for name in sorted(ids):
        rows = [row for row in repo.json(f"why {name}")["entries"] if row["id"] == name]
        row = min(rows, key=lambda row: row["status"] == "retired")
        hits = repo.json(f"search {shlex.quote(row['title'])} --limit 50")["hits"]
        searchable = any(hit["path"] == row["file"] and hit.get("id") == name for hit in hits)
        found.append({key: row[key] for key in ("id", "title", "file", "status")} | {"searchable": searchable})
    return found


def record_repository(repo: Repository, layout: str) -> dict[str, Any]:
    """Use a repository, and return its files with what the release says of them."""
    use(repo, layout)
    files = repo.files()
    ledger = [json.loads(line) for line in files[LEDGER].splitlines()[1:]]
    assert {row["state"] for row in ledger} == {"proposed", "shown", "rejected", "retired", "reopened"}
    with repo.holding(stage("reworded")):
        rewordings = [row for row in repo.memories() if row["candidate"]["rawPath"] in stage("reworded")]
    assert {row["outcome"] for row in rewordings} == {"rejected"}, rewordings
    check = repo.json("check")
    return {
        "today": TODAY,
        "memories": [
            {
                "id": row["candidate"]["id"],
                "path": row["candidate"]["rawPath"],
                "lines": row["lines"],
                "outcome": row["outcome"],
            }
            for row in repo.memories()
        ],
        "rewordings": as_lines(stage("reworded")),
        "entries": entries(repo),
        "draft": repo.json("promote --dry-run")["changes"],
        "warnings": check["warnings"],
        "working": {
            "brief": [
                "The winter timetable is due on Friday",
                "Ship cabin upgrades",
                "Upgrade pricing built, wiring next",
                "Sell upgrades at the gate",
                "Wire the purser screen",
                "Group upgrades",
                "No schema change",
            ],
            "search": ["Looked at the slow harbour dashboard today", "Upgrade form built, pricing next"],
            "key": "cabin_progress",
            "value": "Upgrade pricing built, wiring next",
            "earlier": "Upgrade form built, pricing next",
        },
        "files": as_lines(files),
    }


class Remote:
    """A bare remote with pull requests, and a clone that pushes to it."""

    def __init__(self, executable: Path, folder: Path) -> None:
        self.dev, self.bare = Repository(executable, folder / "ferry"), str(folder / "ferry.git")
        self.file = folder / "pulls.json"
        self.file.write_text("[]")
        gh = folder / "bin" / "gh"
        gh.parent.mkdir()
        gh.write_text(f"#!{sys.executable}{GH}")
        gh.chmod(0o755)
        self.dev.variables |= {"PATH": f"{gh.parent}{os.pathsep}{os.environ['PATH']}", "RECORDED_PULLS": str(self.file)}
        self.dev.git("init", "-q", "--bare", "-b", "main", self.bare)
        self.dev.git("remote", "add", "origin", self.bare)

    def git(self, *arguments: str) -> str:
        return self.dev.git("-C", self.bare, *arguments)

    def tip(self) -> str:
        return self.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{BRANCH}").strip()

    def pulls(self) -> list[Any]:
        return list(json.loads(self.file.read_text()))

    def change_pull(self, **fields: str) -> None:
        pulls = self.pulls()
        pulls[-1].update(fields)
        self.file.write_text(json.dumps(pulls))

    def untick(self, word: str) -> None:
        body, count = re.subn(rf"(?m)^- \[x\](?=.*{word})", "- [ ]", self.pulls()[-1]["body"])
        assert count == 1
        self.change_pull(body=body)

    def push(self, message: str, branch: str = "main") -> None:
        self.dev.commit(message)
        self.dev.git("push", "-q", "origin", f"HEAD:refs/heads/{branch}")

    def json(self, line: str) -> Any:
        self.dev.variables["RECORDED_TIP"] = self.tip()
        return self.dev.json(line)


def record_pull_request(remote: Remote, closed: bool) -> dict[str, Any]:
    """Open a pull request, answer it as a reviewer would, and return it with the words that mark each answer."""
    dev = remote.dev
    dev.today = "2026-03-16"
    dev.run("init")
    landed = dev.merge("landed")[0]["id"]
    dev.write(stage("offered"))
    remote.push("Add notes")
    remote.json("promote --pr")
    # The release has seen the first untick. The second, and the reviewer's commit, wait for the next run.
    remote.untick("Lifeboat")
    remote.json("promote --pr")
    remote.untick("tide charts")
    dev.git("fetch", "-q", "origin", BRANCH)
    dev.git("checkout", "-q", "--detach", "FETCH_HEAD")
    dev.edit(FACTS, "next half metre", "next half metre, trailers included")
    dev.edit(FACTS, entry_pattern("Pager"), "")
    remote.push("Correct one entry and drop another", BRANCH)
    dev.git("checkout", "-q", "main")
    refused, kept = (
        ["Lifeboat drills", "tide charts", "Pager alerts"],
        ["Kennel", "Vehicle lengths", "Cabins were sold"],
    )
    if closed:
        remote.change_pull(state="CLOSED", headRefOid=remote.tip())
        remote.git("update-ref", "refs/pull/1/head", remote.tip())
        refused, kept = refused + kept, []
    calls = [] if closed else ["promote --pr --dry-run", "promote --pr", f"retire {landed} --pr", "decay --pr"]
    record = {
        "today": TODAY,
        "refs": remote.git("for-each-ref").splitlines(),
        "pulls": [pull | {"body": pull["body"].split("\n")} for pull in remote.pulls()],
        "merged": [landed],
        "refused": refused,
        "kept": kept,
        "edit": "next half metre, trailers included",
        "stream": remote.git("fast-export", "--all"),
    }
    dev.today = TODAY
    return record | {"calls": [{"line": line, "keys": sorted(key_paths(remote.json(line)))} for line in calls]}


def commands(repo: Repository, name: str = "") -> dict[str, dict[str, bool]]:
    """Return the flags of a command and of all below it, each with whether it takes a value."""
    text = repo.run(f"{name} --help")
    flags: dict[str, bool] = {}
    for names, value in re.findall(r"(?m)^  (-[\w-]+(?:, -[\w-]+)*)( \S)?", text):
        flags |= dict.fromkeys(names.split(", "), bool(value))
    found = {name: flags}
    for listing in re.findall(r"(?m)^(?!Options|Examples)\w[\w ]*:\n((?:  .*\n)+)", text):
        for child in re.findall(r"(?m)^  ([a-z][\w-]*)  ", listing):
            found |= commands(repo, f"{name} {child}".strip())
    return found


def record_interface(repo: Repository, canon: dict[str, Any]) -> dict[str, Any]:
    """Return the public interface, as seen in a copy of the `canon` repository."""
    files = {path: "\n".join(lines) for path, lines in canon["files"].items()}
    repo.write(files | stage("faulty"))
    repo.commit("Start")
    listed = dict(re.findall(r"(--\w+) \[([\w|]+)\]", repo.run("search --help")))
    choices = {f"search ferry {flag}": values.split("|") for flag, values in listed.items()}
    choices |= {"search ferry --kind": KINDS, "remember Boarding --priority": ["P0", "P1", "P2", "P3"]}
    calls = []
    for line in COMMAND_CALLS.strip().splitlines():
        typed = {"review --all": "a\n", "remember --hook": TOOL_EVENT}.get(line, "")
        calls.append({"line": line, "input": typed, "keys": sorted(key_paths(repo.json(line, typed, (0, 1))))})
    for line, values in choices.items():
        for value in values:
            repo.run(f"{line} {value}")

    served = Repository(repo.executable, repo.root.with_name("served"))
    served.write(files | stage("faulty"))
    served.commit("Start")
    schemas, results = call_tools([str(repo.executable)], served.root, TOOL_CALLS, served.env)
    assert set(schemas) <= {name for name, _ in TOOL_CALLS}, "add a call of each new tool to TOOL_CALLS"
    found = commands(repo)
    for name, flags in found.items():
        assert "--json" not in flags or f"\n{name}" in COMMAND_CALLS, f"add a call of {name} to COMMAND_CALLS"
    inputs = yaml.safe_load((CHECKOUT / "action.yml").read_text("utf-8"))["inputs"]
    return {
        "version": repo.run("--version").strip(),
        "commands": found,
        "choices": choices,
        "notes": as_lines(stage("faulty")),
        "calls": calls,
        "tools": schemas,
        "toolCalls": [
            {"name": name, "arguments": arguments, "keys": sorted(key_paths(result))}
            for (name, arguments), result in zip(TOOL_CALLS, results, strict=True)
        ],
        "actionInputs": {name: about.get("default") for name, about in inputs.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("executable", type=Path, help="the release's memdraft")
    parser.add_argument("out", type=Path, help="a folder that does not exist yet")
    arguments = parser.parse_args()
    executable, out = arguments.executable.absolute(), arguments.out
    if out.exists():
        parser.error(f"{out} exists, and a recording is never replaced")
    if not os.access(executable, os.X_OK):
        parser.error(f"{executable} is not an executable")

    records, texts = {}, {}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for layout in ("canon", "ddd"):
            records[layout] = record_repository(Repository(executable, folder / layout / "ferry"), layout)
        for state in ("open", "closed"):
            records[state] = record_pull_request(Remote(executable, folder / state), closed=state == "closed")
            texts[f"{state}.fast-import"] = records[state].pop("stream")
        records["interface"] = record_interface(Repository(executable, folder / "ferry"), records["canon"])
    for name, record in records.items():
        texts[f"{name}.json"] = json.dumps(record, indent=1, ensure_ascii=False) + "\n"
    # A stream counts its bytes, so git must not convert its line ends.
    texts[".gitattributes"] = "*.fast-import -text\n"
    out.mkdir(parents=True)
    for name, text in texts.items():
        (out / name).write_bytes(text.encode())


if __name__ == "__main__":
    main()
