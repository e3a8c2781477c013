"""Tell what became of the rolling branch under `pr.forge: git`, where there is no request to ask about.

A merge is recognised by content, because a squash or a rebase leaves no commit of the branch on the base.
A deleted branch is read from a ref of memdraft's own, which follows the branch and outlives it.
"""

from memdraft.canon.ledger import LEDGER, read_ledger
from memdraft.canon.three_way_merge import Conflict
from memdraft.errors import FileError
from memdraft.pull_request.branch import Branch
from memdraft.pull_request.commit_tree import CommitTree
from memdraft.pull_request.reviewer_edits import merge_file

MAX_SEARCHED = 50
"""How many of the base's commits that touch the branch's files are searched for the merge."""


def record_ref(branch: str) -> str:
    """Return the ref that keeps the rolling branch's last commit. Clones do not fetch it, and hosts do not list it."""
    return f"refs/memdraft/last/{branch}"


def last_merged_commit(branch: Branch, base: CommitTree) -> str:
    """Return the branch's newest commit whose changes the base has had, or an empty string if there is none.

    The base's history is searched, so the answer stands when someone later edits or deletes what was merged.
    """
    git, start = base.git, branch.start
    paths = [f":(literal){path}" for path in branch.tip.since(start)]
    if not paths or start.commit == base.commit:
        return ""
    history = git.output("rev-list", "--reverse", base.commit, f"^{start.commit}", "--", *paths).split()
    moments = [CommitTree(git, commit) for commit in history[:MAX_SEARCHED]]
    for commit in branch.latest_commits:
        tip = CommitTree(git, commit)
        if any(_holds(moment, start, tip) for moment in moments):
            return commit
    return ""


def _holds(base: CommitTree, start: CommitTree, tip: CommitTree) -> bool:
    """Return whether merging the changes from `start` to `tip` would leave `base` as it is."""
    paths = tip.since(start).keys() - {tip.real(LEDGER)}
    try:
        before, after, on_base = (read_ledger(tree).rows for tree in (start, tip, base))
        if any(on_base.get(key) != row for key, row in after.items() if row != before.get(key)):
            return False
        return all(merge_file(path, (start, tip, base), by_entry=False) == base.blobs.get(path) for path in paths)
    except (Conflict, FileError):  # An old commit may hold a damaged ledger, which nobody can mend.
        return False
