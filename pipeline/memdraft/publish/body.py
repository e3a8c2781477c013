"""The title and body of the pull request."""

from memdraft.promote.outcomes import tally
from memdraft.promote.plan import Plan
from memdraft.text.escape import for_github
from memdraft.text.inline import counted


def title_and_body(plan: Plan) -> tuple[str, str]:
    title = f"memdraft: {counted(len(plan.draft.changes), 'entry', 'entries')} for the canon"
    rows = [f"- [x] **{for_github(change.title)}**: {for_github(change.reason)}" for change in plan.draft.changes]
    return title, "\n".join([*rows, "", tally(plan.cases), ""])
