"""Each row of the tables of sources and export formats works with no other code."""

import sys
from types import SimpleNamespace

import pytest

from memdraft.api.export import export
from memdraft.export import FORMATS, load_format
from memdraft.files.writing import write_files
from memdraft.project import open_project
from memdraft.sources import SOURCES

RULE = "- Auth handlers must forward AbortSignal.\n"


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.display_name)
def test_each_path_of_a_source_is_read(repo, source):
    files = [path if path.endswith(".md") else f"{path}/rules.md" for path in source.paths]
    for file in files:
        repo.write(file, RULE)
    if source.already_loaded and not source.default:
        repo.write("memdraft.yaml", f"memory: {{adapters: {source.name}}}\n")
    else:
        repo.run("init")
    candidates = repo.json("ingest")["candidates"]
    assert [(row["rawPath"], row["source"]) for row in candidates] == [(file, source.value) for file in files]


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_writes_its_folder_and_a_second_export_changes_nothing(repo, name):
    document = export(open_project(repo.root), name)
    assert document["out"] == load_format(name).FOLDER
    written = repo.files()
    assert any(path.startswith(f"{document['out']}/") and path.endswith(".md") for path in written)
    export(open_project(repo.root), name)
    assert repo.files() == written


def test_a_new_format_needs_one_module_and_one_row(repo, monkeypatch):
    def render(canon, project_name):
        titles = [entry.title for entry in canon.entries]
        return {"titles.md": "\n".join([project_name, *titles]).encode()}, [{"title": title} for title in titles]

    monkeypatch.setitem(
        sys.modules, "titles", SimpleNamespace(FOLDER=".memdraft/titles", render=render, write=write_files)
    )
    monkeypatch.setitem(FORMATS, "titles", "titles")
    repo.note(RULE)
    repo.merge_all()
    assert export(open_project(repo.root), "titles")["count"] == 1
    assert repo.read(".memdraft/titles/titles.md").startswith("shop\nAuth handlers")
