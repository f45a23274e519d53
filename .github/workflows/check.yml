name: Check

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      # The tests run the clients in a network namespace, and fill a disk in a mount namespace.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # The oldest Rust that Cargo.toml promises, so that a new lint cannot fail an old commit.
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --no-self-update
      - run: rustup default 1.95
      - run: .ci/run

  # A release tests each platform as it builds it, so that one that fails holds no other back.
  test:
    if: github.ref_type != 'tag'
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - run: cargo +1.95 test --locked --no-fail-fast
