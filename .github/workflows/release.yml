# A tag such as v0.1.0 drafts a release with an archive and a wheel for each platform.
# It publishes nothing: the draft is private until someone releases it, and no index is written to.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    uses: ./.github/workflows/check.yml

  # Each target is built on its own kind of machine, so it is tested and run before it is shipped.
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      TARGET: ${{ matrix.target }}
      RUSTUP_TOOLCHAIN: stable
      # So that the binary needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install a C compiler for musl, for the bundled SQLite
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq musl-tools
          echo "CC_${TARGET//-/_}=musl-gcc" >>"$GITHUB_ENV"
      - name: Let the tests fill a disk in a mount namespace
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
      - run: cargo test --locked --no-fail-fast --target "$TARGET"
      - run: python -m pip install --quiet 'maturin>=1.9,<2'
      - name: Build the wheel, and with it the binary
        run: |
          options=(--profile dist --target "$TARGET" --out target/wheels)
          # A static binary runs on any Linux, so its wheel has both tags.
          [[ $TARGET != *linux* ]] || options+=(--compatibility manylinux2014 musllinux_1_1)
          maturin build "${options[@]}"
      - name: Install the wheel, and record a sweep with it
        run: |
          python -m pip install --no-index --find-links target/wheels session-ledger-cli
          git init -q "$RUNNER_TEMP/trial"
          ledger -C "$RUNNER_TEMP/trial" sweep record <examples/billing.sweep
          test -s "$RUNNER_TEMP/trial/RESUME.md"
      - run: .ci/archive "$(command -v ledger)" "$GITHUB_REF_NAME" "$TARGET"
      - run: cp target/wheels/*.whl target/dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            target/dist/ledger-*
            target/dist/*.whl
          if-no-files-found: error

  # The draft gets every platform that passed. A failed one leaves the run red, and can be run again.
  draft:
    needs: [check, build]
    if: ${{ !cancelled() && needs.check.result == 'success' }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- ledger-* *.whl >SHA256SUMS
      - name: Draft the release, or add to the draft of an earlier attempt
        run: |
          tag=$GITHUB_REF_NAME
          is_draft=$(gh release view "$tag" --json isDraft --jq .isDraft) ||
            gh release create "$tag" --draft --verify-tag --generate-notes
          if [ "$is_draft" = false ]; then
            echo "$tag is already published, and was left as it is" >&2
            exit 1
          fi
          gh release upload "$tag" --clobber ledger-* ./*.whl SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
