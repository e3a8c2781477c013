"""Test that the pull request carries its exports, whatever a reviewer does."""

import pytest

from helpers import FACTS
from stand_in import BRANCH, hub, names, without  # noqa: F401

# ruff: noqa: F811
TARGETS = "export:\n  targets: [agents-md, claude]\n"
AGENTS, RULES = "AGENTS.md", ".claude/rules/memdraft/general.md"


def opened(hub, settings=TARGETS, agents="# Ours\n\nOne.\n\nTwo.\n\nThree.\n"):
    hub.dev.write("CLAUDE.md", "Be brief.\n")
    if agents:
        hub.dev.write(AGENTS, agents)
    hub.push("ash", "birch", memdraft=settings)
    assert hub.run()["pr"]["action"] == "created"


def assert_in_step(hub, expected):
    assert names(hub.show(AGENTS)) == names(hub.show(RULES)) == expected
    hub.clone("-b", BRANCH).run("export", "--check")
    assert hub.run(today="2026-09-01")["pr"]["action"] == "unchanged"


@pytest.mark.parametrize("agents", ["# Ours", ""])
def test_the_exports_follow_an_edit_and_a_deletion(hub, agents):
    opened(hub, agents=agents)
    assert_in_step(hub, {"ash", "birch"})
    hub.review(FACTS, lambda text: without("birch")(text).replace("`ash_run()`", "`ash_run()` in production"))
    hub.run()
    assert_in_step(hub, {"ash"})
    assert "in production" in hub.show(AGENTS) and hub.show(AGENTS).startswith(agents)
    hub.merge()
    hub.dev.run("check", "--strict")
    assert hub.run()["pr"]["action"] == "none"


@pytest.mark.parametrize("agents", ["# Ours", ""])
def test_the_exports_go_when_the_reviewer_deletes_every_entry(hub, agents):
    opened(hub, agents=agents)
    hub.review(FACTS, lambda text: without("ash")(without("birch")(text)))
    hub.run()
    assert hub.show(AGENTS) == agents and hub.show(RULES) == ""


def test_a_request_closes_when_every_box_is_unticked(hub):
    opened(hub)
    hub.untick("ash")
    hub.run()
    assert_in_step(hub, {"birch"})
    hub.untick("birch")
    assert hub.run()["pr"]["action"] == "closed" and hub.run()["pr"]["action"] == "none"


def test_peoples_text_and_the_bases_exports_merge_without_a_conflict(hub):
    opened(hub)
    hub.review(AGENTS, lambda text: text.replace("Three.", "Three, reviewed."))
    hub.dev.write(AGENTS, hub.dev.read(AGENTS).replace("One.", "One, on main."))
    hub.dev.write("workspace/MEMORY.md", "## Principles\n\n- Keep `cedar_part` small.\n")
    hub.dev.run("export")
    hub.push()
    hub.run()
    assert_in_step(hub, {"ash", "birch", "cedar"})
    assert "One, on main." in hub.show(AGENTS) and "Three, reviewed." in hub.show(AGENTS)


@pytest.mark.parametrize("path", [AGENTS, RULES])
def test_a_reviewers_edit_of_an_export_is_kept_and_reported(hub, path):
    opened(hub)
    hub.review(path, lambda text: text.replace("`ash_run()`", "`ash_run()` in production"))
    hub.push("cedar")
    stderr = hub.clone().run("promote", "--pr").stderr
    assert "edited by hand" in stderr and 'Edit "Module `ash_part`' in stderr and "in production" in hub.show(path)
    assert "edited by hand" in hub.open["body"] and "its exports follow" in hub.open["body"]
    assert "cedar" in names(hub.show(RULES if path == AGENTS else AGENTS))


def test_exports_do_not_count_as_untracked_notes(hub):
    opened(hub, "export:\n  targets: [cursor]\n")
    hub.dev.merge_all()
    assert (hub.dev.root / ".cursor/rules/memdraft").is_dir()
    assert hub.dev.json("promote", "--pr")["pr"]["untrackedLeftOut"] == 0


def test_a_retirement_takes_its_entry_out_of_the_exports(hub):
    opened(hub)
    hub.merge()
    ash = hub.dev.json("search", "ash_part")["hits"][0]
    hub.dev.run("retire", ash["id"], "--reason", "obsolete", "--pr")
    assert_in_step(hub, {"birch"})


def test_agents_md_is_both_a_destination_and_an_export(hub):
    hub.dev.write("workspace/MEMORY.md", "## Principles\n\n- Keep `cedar_part` small.\n")
    opened(hub, TARGETS + "canon:\n  destinations:\n    convention: {file: AGENTS.md, section: Rules}\n")
    hub.review(AGENTS, without("birch"))
    hub.push("douglas")
    hub.run()
    assert_in_step(hub, {"ash", "cedar", "douglas"})
    assert hub.show(AGENTS).count("_part`") == 3


def test_a_linked_agents_md_stays_a_link(hub):
    (hub.dev.root / AGENTS).symlink_to("CLAUDE.md")
    opened(hub, agents="")
    hub.review(FACTS, without("birch"))
    hub.run()
    assert hub.show(AGENTS) == "CLAUDE.md" and names(hub.show("CLAUDE.md")) == {"ash"} and hub.show(RULES) == ""
