"""Keep the rolling pull request: the one draft request that holds every change under review.

Start in `publish`. One run of `--pr` takes these steps, and `update` does the planning:

    remote_state     read the base, the rolling branch and its pull requests
    branch           read what memdraft put on the branch, and what people changed since
    rejections       take out what people rejected, in the open request or in closed ones
    source_notes     withdraw what the notes no longer say
    update           add new memories, or changes such as a retirement
    reviewer_edits   merge people's own edits into the result
    body             write the title and the body
    publish          push, and have the forge open, edit or close the request

The steps share `proposal` (one change under review), `pending` (all of them, with their ledger
rows), `commit_trailers` (how a commit stores that list), `commit_tree` (a commit's files) and
`remote` (fetch and push). `git_only` tells what became of the branch where there is no forge
to ask. `reopen` takes back a rejection.
"""
