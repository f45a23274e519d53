#!/bin/sh
# Builds `ledger`, then runs a sweep and an audit on the samples, in a scratch project and home.
set -eu
examples=$(cd "$(dirname "$0")" && pwd)
if [ -z "${LEDGER:-}" ]; then
    cargo build --locked --manifest-path "$examples/../Cargo.toml"
    LEDGER=${CARGO_TARGET_DIR:-$examples/../target}/debug/ledger
fi

scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/billing"
cd "$scratch/billing"
git init --quiet
cp "$examples/billing.sweep" "$examples/billing.jsonl" .

ledger() { env -i PATH="$PATH" TZ=UTC TERM="${TERM:-}" NO_COLOR="${NO_COLOR:-}" HOME="$scratch" "$LEDGER" "$@"; }
show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

show ledger sweep record billing.sweep
show cat RESUME.md
show ledger query why not redis
show ledger audit --transcript billing.jsonl
