name: gfx-migrator
description: Check Kokkos options, AMD architecture names and wave-size assumptions.

inputs:
  args:
    description: More flags and paths for `migrate`, separated by spaces.
    default: ""
  python-version:
    description: The Python that runs the tool. The job's own Python is not changed.
    default: "3.15"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    - name: Install migrate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/migrate"
        "$RUNNER_TEMP/migrate/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Run migrate
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
      run: |
        read -r -a arguments <<< "${ARGS//$'\n'/ }"
        "$RUNNER_TEMP/migrate/bin/migrate" --output-format github "${arguments[@]}"
