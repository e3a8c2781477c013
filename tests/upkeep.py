"""A small canon for the tests of its upkeep."""

from helpers import FACTS

ARCHIVE = "workspace/memory/canon/facts-archive.md"
RUNBOOK = "workspace/memory/runbooks/cut-release.md"
CENTS = "Money is stored as integer cents"
CLOCK = "Never mock the clock in billing tests"


def entry(title, id, added="2026-01-01", type="guideline", text="", **keys):
    meta = {"ref": 0, "last": "none", "decay": "active", "source": "agent-memory", "id": id, "added": added} | keys
    comment = " | ".join(f"{key}:{value}" for key, value in meta.items())
    return f"- [{type}] **{title}**{text and ' — ' + text} ({added})\n  <!-- {comment} -->\n"


def write_canon(repo, *entries, path=FACTS):
    return repo.write(path, "# Facts\n\n## Conventions\n\n" + "".join(entries))


def note(repo, kind, *bullets, name="notes.md"):
    return repo.note(f"---\nkind: {kind}\n---\n" + "".join(f"- {bullet}\n" for bullet in bullets), name)


def stock_notes(repo):
    note(repo, "convention", f"**{CENTS}** — floats drift on refunds.", f"**{CLOCK}** — proration reads it twice.")
    note(repo, "failure", "**The migration locked orders** — Before a migration, check its locks.", name="failed.md")
    note(repo, "principle", "**A retry hides the first error** — Log it before retrying.", name="principle.md")
    repo.note(
        "---\nkind: procedure\n---\n# Cut a release\n\n1. Bump the version.\n2. Tag it.\n3. Push.\n", "release.md"
    )


def stock(repo):
    stock_notes(repo)
    repo.merge_all()
    repo.commit()
    return repo
