- id: kpc-lint
  name: kpc lint
  description: Lint the taxonomy and the golden set exactly as they are being committed.
  entry: kpc lint --staged
  language: python
  # A commit that only deletes a file names no files, yet it can orphan a whole branch.
  always_run: true
  pass_filenames: false
  # Warnings do not fail the hook, and pre-commit would hide them.
  verbose: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
