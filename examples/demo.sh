#!/bin/sh
# Builds `ledger`, then runs a sweep, recall, a guard and an audit on the samples, in a scratch project and home.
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

# What a client sends to the hook when a prompt is typed, and what it adds to the model's context.
prompt() {
    printf '\nIn a later session you type: %s\n' "$1"
    handed=$(printf '{"hook_event_name":"UserPromptSubmit","session_id":"later","prompt":"%s"}' "$1" |
        ledger hook | sed 's/.*"additionalContext":"\([^"]*\)".*/\1/')
    printf 'The agent is handed: %b\n' "${handed:-nothing}"
}
prompt "Fix the typo in the footer"
prompt "Put the background work on Kafka"

# The same before the agent runs a command.
attempt() {
    printf '\nThe agent tries: %s\n' "$1"
    printf '{"hook_event_name":"PreToolUse","session_id":"later","tool_name":"Bash","tool_input":{"command":"%s"}}' "$1" |
        ledger hook | sed 's/.*"permissionDecisionReason":"\([^"]*\)".*/\1/' | {
        read -r reason || true
        printf '%b\n' "${reason:-It runs.}"
    }
}
printf '\n$ ledger add constraint "Use pnpm, never npm" --before "npm install"\n'
ledger add constraint "Use pnpm, never npm" --before "npm install"
attempt "cd web && npm install dayjs"
attempt "cd web && pnpm add dayjs"

show ledger query why not redis
show ledger audit --transcript billing.jsonl
