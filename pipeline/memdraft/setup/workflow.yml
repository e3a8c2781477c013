# Keeps one draft pull request up to date with what the agents' notes add to the canon.
# It needs Settings > Actions > General > "Allow GitHub Actions to create and approve pull requests".
name: memdraft

on:
  push:
    branches-ignore: [__BRANCH_PATTERN__]
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    # It has no condition, because a skipped job counts as a pass and would replace a failure.
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: __ACTION__
        with:
          command: check

  update:
    # A push to the base branch, a run by hand, or a review of the rolling pull request: an edit of its body, or a push.
    if: >-
      github.event_name == 'workflow_dispatch' ||
      (github.event_name == 'push' && github.ref_name == __BASE__) ||
      ((github.event.action == 'edited' || github.event.action == 'synchronize') &&
      github.event.pull_request.state == 'open' &&
      github.event.pull_request.head.repo.full_name == github.repository && github.head_ref == __BRANCH__)
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    concurrency:
      group: memdraft-rolling
      cancel-in-progress: false
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ __BASE__ }}
      - uses: __ACTION__
        with:
          command: update
