# Run `pre-commit install` once. This repository is linted by the kpc that it holds.
default_install_hook_types: [pre-commit, pre-merge-commit]
repos:
  - repo: local
    hooks:
      - id: kpc-lint
        name: kpc lint
        entry: ./run kpc lint --staged
        language: system
        always_run: true
        pass_filenames: false
        verbose: true
        stages: [pre-commit, pre-merge-commit, manual]
