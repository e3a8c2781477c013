"""Provide the starting text of each working file.

Guidance is in comments, so an untouched template holds no memory.
"""

from memdraft.canon.policies import TABLE_HEAD

ACTIVE_CONTEXT = """\
# Notes

<!-- The active context: every brief starts with it, so keep it short. One bullet an item: deadlines and commitments
(P0), the state of the project and fresh decisions (P1). `memdraft remember` adds to it, and `memdraft consolidate`
takes out what is merged, finished or past its date. -->
"""
BRANCH_CONTEXT = "# Notes\n\n<!-- One branch's part of the active context. -->\n"
DAILY_NOTE = """\
# {date}

<!-- One bullet a memory, with its reason. `- [ ]` marks an open commitment. -->
"""
POLICY_TABLE = f"""\
# Policies

<!-- What to do before a kind of task. A brief shows the rows that its task or files trigger. The id is GP-001, GP-002
and so on. The trigger is words or globs, with commas between alternatives: deploy, migrations/**/*.sql -->

{TABLE_HEAD}
"""
RUNBOOK = """\
<!-- Copy this into the notes folder, fill it in and take it out of this comment. It is then proposed as a runbook.

# How to (the task)

1. (The first step, with its command.)
2. (The next step.)
3. (How to tell that it worked.)
-->
"""
ARCHIVED = "route: discard"
"""The line of front matter that keeps an archive from being proposed."""
HISTORY = f"---\n{ARCHIVED}\n---\n\n<!-- Notes that were taken out of working memory. The file's name says why. -->\n"
MERGE_RULES = """\
# When two clones add to one note, git keeps the lines of both.
/active-context*.md merge=union
/????-??-??*.md merge=union
/archive/*-????-??*.md merge=union
"""
