"""Put drafts before people: on the rolling pull request, in CI, or in the terminal.

One run of `--pr` starts in `rolling`, which has `update` plan it and then pushes and calls gh. Its steps, in order:

    scene       what the remote and GitHub have now
    branch      what memdraft put on the branch, which `manifest` lists in the commit's trailers
    answers     what people have said no to, which leaves `pending`: the `proposal`s and ledger lines still on offer
    finished    the same for closed and merged requests, and the queue that a closed one holds back
    notes       withdraw what the notes no longer bear out
    additions   add new memories, or a draft of upkeep
    handiwork   lay people's own edits over the result, with `entry_merge` for a canon file
    body        the title and the body, with `body_marks` for what a later run reads back

Below them are `git`, `remote`, `snapshot` (a commit's files) and `github`.
`check`, `review` and `reopen` are those commands. `workflow` and `actions` are the two ends of GitHub Actions.
"""
