name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # The macOS jobs have not run yet.
        os: [ubuntu-24.04, macos-15, macos-15-intel]
        python: ["3.11", "3.14"]
        include:
          # Debian 12's, whose `re` gets some possessive repeats wrong.
          - {os: ubuntu-22.04, python: "3.11.2"}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Let bubblewrap make user namespaces
        if: matrix.os == 'ubuntu-24.04'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  platforms:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: scripts/test -m delivery tests/outside/test_platforms.py

  audit:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 2
      - uses: ./
        with:
          fail-on: medium
          test: "true"
