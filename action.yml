name: memdraft
description: Check coding agents' notes, or keep one draft pull request of what they add to the team's canon.
branding:
  icon: book-open
  color: blue

inputs:
  command:
    description: "`check` needs no write access. `update` opens or updates the rolling pull request."
    default: check
  strict:
    description: With `check`, whether warnings fail too.
    default: "false"
  semantic:
    description: Whether to install the optional encoder, which `semantic.enabled` needs.
    default: "false"
  token:
    description: With `update`, the token for gh. Any other than the workflow's own is used for the push too.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    - id: key
      name: Name the installation
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SEMANTIC: ${{ inputs.semantic }}
      # hashFiles() sees only the workspace. A virtual environment holds absolute paths, so those count too.
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$({
          echo "$PYTHON" "$RUNNER_TEMP" "$SEMANTIC"
          find pipeline schemas pyproject.toml requirements.lock -type f ! -name '*.pyc' | LC_ALL=C sort |
            while read -r file; do echo "$file" && cat "$file"; done
        } | git hash-object --stdin)
        echo "key=memdraft-$RUNNER_OS-$RUNNER_ARCH-$hash" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/memdraft
        key: ${{ steps.key.outputs.key }}
    - name: Install memdraft
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SEMANTIC: ${{ inputs.semantic }}
      # The lock is given as constraints, so only what memdraft needs to run is installed. The variables pin the
      # build's tools too, in older and newer pip. -I keeps any file from being taken for a module.
      run: |
        cd "$GITHUB_ACTION_PATH"
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export PIP_CONSTRAINT=requirements.lock PIP_BUILD_CONSTRAINT=requirements.lock
        package=.
        if [ "$SEMANTIC" = true ]; then
          package=".[semantic]" PIP_CONSTRAINT="requirements.lock requirements-semantic.lock"
        fi
        "$PYTHON" -I -m venv --clear "$RUNNER_TEMP/memdraft"
        bin="$RUNNER_TEMP/memdraft/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/memdraft/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$package"
    # Saved before the run, since the cache action's own last step is skipped when `check` fails.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/memdraft
        key: ${{ steps.key.outputs.key }}
    - name: Run memdraft
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        COMMAND: ${{ inputs.command }}
        STRICT: ${{ inputs.strict }}
        GH_TOKEN: ${{ inputs.token }}
        WORKFLOW_TOKEN: ${{ github.token }}
      run: |
        # On a self-hosted runner Python is not where it was built to be, and needs to be told where its library is.
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        if [ "$COMMAND" = update ] && [ -n "$GH_TOKEN" ] && [ "$GH_TOKEN" != "$WORKFLOW_TOKEN" ]; then
          # The empty value clears the header that actions/checkout stored. Nothing is written to disk.
          basic=$(printf 'x-access-token:%s' "$GH_TOKEN" | base64 | tr -d '\n')
          echo "::add-mask::$basic"
          n=${GIT_CONFIG_COUNT:-0}
          for header in "" "AUTHORIZATION: basic $basic"; do
            export "GIT_CONFIG_KEY_$n=http.$GITHUB_SERVER_URL/.extraheader" "GIT_CONFIG_VALUE_$n=$header"
            n=$((n + 1))
          done
          export GIT_CONFIG_COUNT=$n
        fi
        bin="$RUNNER_TEMP/memdraft/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/memdraft/Scripts"
        case "$COMMAND:$STRICT" in
          check:true) "$bin/memdraft" check --strict ;;
          check:*) "$bin/memdraft" check ;;
          update:*) "$bin/memdraft" promote --pr ;;
          *) echo "::error::The input 'command' must be check or update." && exit 2 ;;
        esac
