"""Test answers that come late: after an edit on the branch, or just before the merge."""

import pytest

from helpers import FACTS
from stand_in import hub, note  # noqa: F401

# ruff: noqa: F811
OLD = "Never call `charge()` without an idempotency key"
NEW = "Never call `charge()` or `refund()` without an idempotency key"
ARCHIVE = FACTS.replace(".md", "-archive.md")


def merged_and_rewritten(hub, new, front_matter=""):
    """Merge OLD, and open the request for a note that says `new` in its place."""
    for text in (OLD, new):
        hub.dev.note(note(f"{text}.").replace("kind:", f"{front_matter}kind:"))
        hub.push()
        assert hub.run()["pr"]["action"] == "created"
        if text == OLD:
            hub.merge(delete=True)


def assert_only_the_old_entry_stands(hub):
    assert hub.dev.read(FACTS).count("- [guideline]") == 1 and f"**{OLD}**" in hub.dev.read(FACTS)
    hub.dev.run("check", "--strict")
    assert hub.run()["pr"]["action"] == "none"


@pytest.mark.parametrize(
    ("new", "front_matter", "box"),
    [(NEW, "", "refund"), (NEW, "id: charge\n", "refund"), ("Uploads are streamed to S3", "", "Retire")],
)
def test_what_was_unticked_just_before_the_merge_is_undone(hub, new, front_matter, box):
    merged_and_rewritten(hub, new, front_matter)
    hub.untick("(?:refund|Uploads|Retire)")
    assert box in hub.open["body"]
    hub.merge(delete=True)
    assert [hub.run()["pr"]["action"] for _ in range(2)] == ["created", "unchanged"]
    hub.merge(delete=True)
    assert_only_the_old_entry_stands(hub)


@pytest.mark.parametrize("run_between", [False, True])
def test_a_replacement_can_be_unticked_after_its_title_was_edited(hub, run_between):
    merged_and_rewritten(hub, NEW)
    hub.review(FACTS, lambda text: text.replace("Never call", "Do not call"))
    if run_between:
        hub.run()
        assert "Replaced by **Do not call" in hub.show(ARCHIVE)
    hub.untick("refund")
    assert hub.run()["pr"]["action"] == "closed"
    assert hub.run()["pr"]["action"] == "none"


def test_a_reviewers_edit_of_the_archive_is_kept(hub):
    merged_and_rewritten(hub, NEW)
    hub.review(ARCHIVE, lambda text: text.replace("# Facts archive", "# Old facts"))
    for name in ("ash", "birch"):
        hub.push(name)
        hub.run()
    assert "# Old facts" in hub.show(ARCHIVE)


def test_what_leaves_the_canon_stands_apart_and_first(hub):
    merged_and_rewritten(hub, "Uploads are streamed to S3")
    leaving, arriving = hub.open["body"].partition("## Leaving the canon")[2].split("## Conventions")
    assert f"Retire **{OLD}**" in leaving and "To keep one, untick it." in leaving and "Retire" not in arriving
