"""Cited paths, scopes and entities."""

import hashlib
import json

import pytest

from helpers import FACTS
from memdraft.files.globs import covers
from memdraft.project import open_project
from memdraft.repository.cited_paths import PathChecker
from memdraft.tree import Overlay
from upkeep import entry, note, write_canon

FILES = "src/auth/session.ts src/index.ts packages/api/lib/routes.py packages/api/index.ts app/[id]/page.tsx docs/a.md"
STATES = {
    "resolves": """src/auth/session.ts ./src/auth/ src/auth/session.ts:10-20 src/auth/session.ts:open docs/a.md#top
        session.ts lib/routes.py lib/routes.py::test_x src/auth/session /docs/a.md @docs/a.md ../docs/a.md
        app/[id]/page.tsx""",
    "ambiguous": "index.ts",
    "missing": "src/auth/token.ts src/auth/token.ts:3 src/billing/ lib/models.py scripts/deploy.sh src/auth/token",
    "unchecked": """and/or src/main CI/CD /api/users /api/v1/users.json @scope/pkg @/lib/db.ts owner/repo lodash/fp.js
        Node.js setup.py src/**/*.sql src/{a,b}.ts src/<name>.ts dist/index.js packages/api/build/app.js
        docs/site/a.html packages/api/schema.lock node_modules/x/y.js path/to/file.py src/foo.ts src/MyComponent.tsx
        ~/.config/a.toml https://example.com/a.md github.com/a/b.git ADR-7 docs/3.x shop/docs/a.md ../other/a.md
        libs/sub/a.c text/html""",
}


@pytest.mark.parametrize("on_disk", [True, False], ids=["working tree", "any tree"])
def test_each_citation_has_its_state(repo, on_disk):
    for path in [*FILES.split(), "libs/own.c"]:
        repo.write(path, "")
    repo.write(".gitignore", "# built\n/docs/site/\n")
    repo.write("packages/api/.gitignore", "*.lock\n")
    repo.write(".gitmodules", '[submodule "sub"]\n  path = libs/sub\n')
    project = open_project(repo.root)
    evidence = PathChecker(project if on_disk else project.at(Overlay(project.tree, {})))
    expected = {reference: state for state, references in STATES.items() for reference in references.split()}
    assert {found.reference: found.state for found in evidence.check(expected, ".agent-memory/a.md")} == expected


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("Dates go through `src/dates.ts`.", True),
        ("Unlike `src/old/like.ts`, `src/dates.ts` is pure.", True),
        ("Keep modules small, e.g. `src/dates.ts`.", False),
        ("Never create `src/dates.ts`.", False),
        ("`src/dates.ts` was removed, so use Temporal.", False),
    ],
)
def test_an_example_or_a_file_said_to_be_gone_is_not_missing(repo, text, missing):
    assert bool(PathChecker(open_project(repo.root)).missing(["src/dates.ts"], "", text)) == missing


@pytest.mark.parametrize(
    ("globs", "inside", "outside"),
    [
        ("*.sql", "db/a.sql", "db/a.sqlx"),
        ("src/*.ts", "src/a.ts", "src/b/a.ts"),
        ("src/**/*.{ts,tsx}", "src/a.tsx", "lib/src/a.ts"),
        ("src/auth/", "src/auth/a/b.py", "src/author.py"),
        ("app/[id]/**", "app/[id]/page.tsx", "app/x/page.tsx"),
        ("**/*.py !tests/**", "a.py", "tests/a.py"),
        ("**/a/" * 30 + "b", "a/" * 60 + "b", "a/" * 60 + "c"),
    ],
)
def test_scope(globs, inside, outside):
    assert covers(globs.split(), inside) and not covers(globs.split(), outside)


def test_a_memory_whose_file_is_gone_ranks_lower_and_is_flagged(repo):
    note(repo, "convention", "Dates are parsed in `src/dates.py` only", "Money is rounded in `src/money.py` only")
    repo.write("src/money.py", "")
    draft = repo.json("promote", "--all")
    assert [change["title"][:5] for change in draft["changes"]] == ["Money", "Dates"]
    assert "not found" in draft["changes"][1]["reason"] and "not found" not in draft["changes"][0]["reason"]


def test_check_warns_of_a_dead_citation_and_follows_renames(repo):
    cited = ["src/dates.py", "src/jobs/", "src/never.py"]
    write_canon(repo, *(entry(f"Rule {n}", f"rule-{n}", text=f"See `{path}`.") for n, path in enumerate(cited)))
    repo.write("src/dates.py", "dates\n")
    repo.write("src/jobs/mail.py", "mail\n")
    repo.commit()
    for old, new in (("dates.py", "time.py"), ("jobs", "tasks"), ("time.py", "clock.py")):
        repo.commit()
        repo.git("mv", f"src/{old}", f"src/{new}")
    output = repo.run("check").output
    assert f'{FACTS}:5: warning: "Rule 0" cites `src/dates.py`, which was renamed to `src/clock.py`' in output
    assert "renamed to `src/tasks`" in output and "`src/never.py`, which is not in the repository" in output
    repo.run("check", "--strict", code=1)


@pytest.fixture
def entities(repo):
    repo.write("memdraft.yaml", "index: {knowledgeEntities: {enabled: true}}")
    repo.write("docs/adr/0007-cookies.md", "# Sessions live in cookies\n")
    repo.write("docs/tenant.md", "---\nid: tenant\naliases: [Org, account]\n---\n# Tenants\n")
    repo.write("docs/user.md", "---\naliases: [account, Member]\n---\n# Users\n")
    repo.write("CHANGELOG.md", "# Changes\n## [1.2.0] - 2026-01-01\n- A\n## 1.1.0\n- B\n")
    repo.write("docs/broken.md", b"---\n\0\0\xff")
    write_canon(repo, entry("Postgres", "use-postgres", type="decision"), entry("Tabs", "tabs"))
    return repo


@pytest.mark.parametrize(
    ("words", "linked"),
    [
        ("`tenant` and `Org`", [("tenant", "concept")]),
        ("`Member`", [("docs/user.md", "concept")]),
        ("ADR-0007", [("ADR-0007", "decision")]),
        ("docs/adr/0007-cookies.md", [("ADR-0007", "decision")]),
        ("`use-postgres` and `1.2.0`", [("use-postgres", "decision"), ("1.2.0", "change")]),
        ("tenant, `Tenant`, `org`, `Tenants`, `tabs` and `Sessions live in cookies`", []),
        ("`account` and `CHANGELOG.md`", []),
    ],
)
def test_only_an_exact_name_that_is_not_shared_links(entities, words, linked):
    note(entities, "convention", f"Queries must respect {words} always")
    for command in ("classify", "promote"):
        document = entities.json(command)
        assert [(row["entity"]["id"], row["entity"]["kind"]) for row in document.get("entityRelations", ())] == linked
        assert ("entityRelations" in document) == bool(linked)


def test_a_relation_binds_the_candidate_and_its_fact(entities):
    note(entities, "convention", "Every query filters by `Org`")
    document = entities.json("classify")
    candidate = document["classifications"][0]["candidate"]
    entities.write(
        "given.json", json.dumps([candidate | {"fact": "Never join across shards.", "references": ["tenant"]}])
    )
    assert (
        entities.json("classify", "--from", entities.root / "given.json")["entityRelations"][0]["matched"] == "tenant"
    )
    assert document["entityRelations"] == [
        {
            "type": "memory-supports",
            "candidateId": candidate["id"],
            "factHash": hashlib.sha256(candidate["fact"].encode()).hexdigest(),
            "entity": {"id": "tenant", "kind": "concept", "path": "docs/tenant.md"},
            "matched": "Org",
        }
    ]
    (entities.root / "memdraft.yaml").unlink()
    assert "entityRelations" not in entities.json("classify")


def test_discarded_and_unsafe_memories_never_link(entities):
    note(entities, "status", "Still working on `tenant`")
    note(entities, "convention", "Reach `tenant` with ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8", name="unsafe.md")
    assert "entityRelations" not in entities.json("classify")
