name: Tests

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    name: Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 40
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Install actionlint
        run: |
          "$CONDA/bin/conda" create -qyp "$RUNNER_TEMP/tools" --override-channels -c conda-forge actionlint
          sudo ln -s "$RUNNER_TEMP/tools/bin/actionlint" /usr/local/bin/actionlint
      - name: Run every check
        run: bash .ci/run
