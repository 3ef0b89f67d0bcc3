# With no `stages`, pre-commit would also run a hook on the commit message.
# `always_run` is for a commit that only deletes a file or moves a submodule: pre-commit has no file to pass.
- id: migrate
  name: migrate
  description: Check Kokkos options, AMD architecture names and wave-size assumptions.
  entry: migrate --hook --force-exclude
  language: python
  types: [text]
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  always_run: true
  require_serial: true
  minimum_pre_commit_version: "3.2.0"

- id: migrate-fix
  name: migrate --fix
  description: Apply the safe fixes, and report what is left.
  entry: migrate --hook --force-exclude --fix
  language: python
  types: [text]
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  always_run: true
  require_serial: true
  minimum_pre_commit_version: "3.2.0"
