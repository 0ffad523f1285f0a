# A fork's run may not comment, so this workflow posts its report. It runs as it stands on the
# default branch, runs nothing from the pull request and reads the artifact as data.
name: Taxonomy comment

on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [Taxonomy]
    types: [completed]

permissions: {}

concurrency:
  group: taxonomy-comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_sha }}

jobs:
  comment:
    name: Comment for a fork
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.conclusion != 'action_required' &&
      github.event.workflow_run.head_repository.full_name != github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 25
    permissions:
      actions: read # For the other run's artifact.
      contents: read
      pull-requests: write # For the comment.
    steps:
      - uses: actions/checkout@v7 # The default branch, not the fork.
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install kpc
        run: |
          python -m pip install --quiet .
      - name: Download the report
        continue-on-error: true # Without one, the comment says that the check did not finish.
        uses: actions/download-artifact@v8
        with:
          name: kpc-report
          path: ${{ runner.temp }}/kpc-report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - name: Comment
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          kpc comment "$RUNNER_TEMP/kpc-report"
