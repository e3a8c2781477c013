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
  token:
    description: With `update`, the token for gh. The push uses the credentials of the checkout.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install memdraft
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I, so that no file of the checked repository is taken for a module.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/memdraft"
        bin="$RUNNER_TEMP/memdraft/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/memdraft/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
    - name: Run memdraft
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        STRICT: ${{ inputs.strict }}
        GH_TOKEN: ${{ inputs.token }}
      run: |
        bin="$RUNNER_TEMP/memdraft/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/memdraft/Scripts"
        case "$COMMAND:$STRICT" in
          check:true) "$bin/memdraft" check --strict ;;
          check:*) "$bin/memdraft" check ;;
          update:*) "$bin/memdraft" promote --pr ;;
          *) echo "::error::The input 'command' must be check or update." && exit 2 ;;
        esac
