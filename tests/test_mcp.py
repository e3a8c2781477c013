import asyncio
import json
import os
import shutil
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

from helpers import MEMDRAFT, distinct_rules
from memdraft.mcp.server import Server

CHINESE = "数据库连接池不能超过二十。"
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
NAMES = [
    f"memory_{name}" for name in "classify promoteDraft search brief why facts status remember forget handoff".split()
]


def test_the_sdks_client_calls_every_tool(repo):
    repo.write("src/money.py", "")
    repo.note("---\nkind: convention\n---\n- Store money as cents in `src/money.py`.\n")
    repo.merge_all()
    repo.note("---\nkind: convention\n---\n- Name each index by its table.\n", "more.md")
    canon = repo.files(".agent-memory", ".memdraft")

    async def session():
        server = StdioServerParameters(
            command=MEMDRAFT[0], args=[*MEMDRAFT[1:], "mcp"], cwd=repo.root, env=dict(os.environ) | ASCII_LOCALE
        )
        async with Client(server) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            assert [tool.name for tool in (await client.list_tools()).tools] == NAMES
            for name in ("memory_classify", "memory.classify"):
                assert await call(name) == repo.json("classify")
            assert (await call("memory_classify", candidates=repo.json("ingest")["candidates"][:1]))["count"] == 1
            for name in ("memory_promoteDraft", "memory.promoteDraft"):
                assert [change["title"] for change in (await call(name))["changes"]] == ["Name each index by its table"]
            assert (await call("memory_remember", text=CHINESE, priority="P1"))["stored"]
            assert (await call("memory_search", query="连接池", layers=["active"]))["hits"][0]["text"] == CHINESE
            assert (await call("memory_handoff", goal="Ship refunds", open=["Fees"]))["ok"]
            page = (await call("memory_brief", files=[str(repo.root / "src/money.py")]))["text"]
            assert all(part in page for part in (CHINESE, "Open: Fees", "Canon for this work"))
            assert "cents" in (await call("memory_why", target="src/money.py"))["entries"][0]["text"]

            assert "Did you mean 'canon'?" in await call("memory_search", query="x", layers=["canons"])
            assert "no argument 'layer'. It takes: query, layers" in await call("memory_search", query="x", layer="x")
            assert "valid list" in await call("memory_handoff", open=3)
            for arguments in ({"text": "password=Xk29fjq81mZp"}, {"why": "password=Xk29fjq81mZp"}):
                refusal = await call("memory_remember", **arguments)
                assert ("unsafe" in refusal or "text: Field required" in refusal) and "Xk29" not in refusal

    asyncio.run(session())
    assert repo.files(".agent-memory", ".memdraft") == canon
    assert "Name each index" in repo.read(".memdraft/drafts/draft.patch")


def call_tool(repo, name, **arguments):
    """Call a tool in this process, and return its result with the text that a client gets."""

    async def session():
        async with Client(Server(repo.root)) as client:
            return await client.call_tool(name, arguments)

    result = asyncio.run(session())
    assert not result.is_error, result.content[0].text
    return result.structured_content, result.content[0].text


@pytest.mark.parametrize("blank", [None, ""])
def test_every_optional_argument_may_be_blank(repo, blank):
    repo.run("remember", "Frankfurt", "--key", "region")
    needed = {"query": "region", "target": "region", "text": "Store money as cents", "goal": "Ship refunds"}
    for tool in repo.json("mcp")["tools"]:
        arguments = {name: needed.get(name, blank) for name in tool["inputSchema"]["properties"]}
        assert call_tool(repo, tool["name"], **arguments)[0]["ok"], tool["name"]


def test_an_agent_declares_replaces_and_forgets(repo):
    old, _ = call_tool(repo, "memory_remember", text="Uploads go to the disk", kind="decision", files="src/files/")
    new, _ = call_tool(repo, "memory_remember", text="Uploads go to S3", replaces=old["id"], key="uploads")
    assert (new["kind"], new["outcome"], new["archived"][0]["id"]) == ("decision", "proposed", old["id"])
    assert [fact["text"] for fact in call_tool(repo, "memory_facts")[0]["facts"]] == ["uploads = Uploads go to S3"]
    assert call_tool(repo, "memory_forget", target="uploads")[0]["forgotten"][0]["id"] == new["id"]
    assert call_tool(repo, "memory_facts")[0]["facts"] == []


@pytest.mark.parametrize("filler", ["It is checked at the start. " * 5, CHINESE * 10], ids=["English", "Chinese"])
def test_a_long_result_comes_in_pages_that_hold_all_of_it(repo, filler):
    repo.note("---\nkind: convention\n---\n" + "".join(f"- {rule} {filler}\n" for rule in distinct_rules(120)))
    whole, page, rows = repo.json("promote", "--dry-run"), {"page": 0, "pages": 1}, []
    while page["page"] < page["pages"]:
        page, text = call_tool(repo, "memory_promoteDraft", dryRun=True, page=page["page"] + 1)
        assert len(text.encode()) <= 45_000 and page.keys() >= whole.keys() and "promote --json" in page["more"]
        rows += page["classifications"]
    assert rows == whole["classifications"] and page["pages"] > 1
    repo.merge_all()
    calls = {"search": {"query": "module", "limit": 100}, "brief": {"budget": 100_000}, "facts": {}, "classify": {}}
    for name, arguments in calls.items():
        assert len(call_tool(repo, f"memory_{name}", **arguments)[1].encode()) <= 45_000, name


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for git is a shell script")
def test_stdout_holds_protocol_only_and_git_gets_no_stdin(repo, tmp_path):
    repo.note(b"\0\1\2\0\0\0", "binary.md")
    repo.note("- Log in with password=Xk29fjq81mZp\n")
    git = tmp_path / "git"
    git.write_text(f'#!/bin/sh\ncat > "{tmp_path}/stdin"\necho warning >&2\nexec "{shutil.which("git")}" "$@"\n')
    git.chmod(0o755)
    env = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*MEMDRAFT, "mcp"], cwd=repo.root, env=env, **pipes) as server:

        def send(method, params, **id):
            server.stdin.write(
                json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}).encode() + b"\n"
            )
            server.stdin.flush()
            return json.loads(server.stdout.readline()) if id else None

        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        send("initialize", hello, id=1)
        send("notifications/initialized", {})
        brief = send("tools/call", {"name": "memory_brief", "arguments": {"changed": True}}, id=2)
        classified = send("tools/call", {"name": "memory_classify", "arguments": {}}, id=3)
        failed = send("tools/call", {"name": "memory_handoff", "arguments": {}}, id=4)
        assert server.communicate()[0] == b""
    assert brief["result"]["structuredContent"]["problems"][0]["path"] == ".agent-memory/binary.md"
    assert classified["result"]["structuredContent"]["findings"] and failed["result"]["isError"]
    assert (tmp_path / "stdin").read_bytes() == b""


def test_without_the_sdk_the_error_says_how_to_get_it(repo, monkeypatch):
    monkeypatch.setattr("memdraft.cli.mcp.find_spec", lambda name: None)
    assert "pip install" in repo.run("mcp", code=1).stderr
