#!/bin/sh
# Builds `ledger`, then plays two sessions and audits a sample, in a scratch project and home.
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

ledger() {
    env -i PATH="$PATH" TZ=UTC TERM="${TERM:-}" NO_COLOR="${NO_COLOR:-}" HOME="$scratch" \
        CLAUDE_CODE_SESSION_ID="$session" "$LEDGER" "$@"
}
show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

# These play a client: they keep a session's transcript, and send its events to the hook.
transcript() { echo "$scratch/.claude/projects/billing/$session.jsonl"; }
hook() {
    printf '{"hook_event_name":"%s","session_id":"%s","transcript_path":"%s",%s}' \
        "$1" "$session" "$(transcript)" "$2" | ledger hook
}
field() { sed -nE 's/.*"'"$1"'":"(([^"\\]|\\.)*)".*/\1/p' | sed 's/\\"/"/g; s/\\n$//'; }
start() {
    session=$1
    mkdir -p "$(dirname "$(transcript)")"
    printf '\nA session starts. Its agent is handed:\n%b\n' "$(hook SessionStart '"source":"startup"' | field additionalContext)"
}
say() {
    printf '{"type":"user","uuid":"%s","sessionId":"%s","cwd":"%s","timestamp":"%s","message":{"content":"%s"}}\n' \
        "$session $1" "$session" "$PWD" "$(date -u +%Y-%m-%dT%H:%M:%SZ)" "$1" >>"$(transcript)"
    handed=$(hook UserPromptSubmit "\"prompt\":\"$1\"" | field additionalContext)
}
later() {
    say "$1"
    printf '\nIn a later session you type: %s\nThe agent is handed: %b\n' "$1" "${handed:-nothing}"
}
attempt() {
    reason=$(hook PreToolUse "\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"$1\"}" | field permissionDecisionReason)
    printf '\nThe agent tries: %s\n%b\n' "$1" "${reason:-It runs.}"
}

start first
said="Add lodash. We use pnpm, never npm."
say "$said"
printf '\nYou type: %s\n' "$said"
echo 'The agent runs: ledger add constraint "Use pnpm, never npm" --quote "We use pnpm, never npm" --before "npm install"'
ledger add constraint "Use pnpm, never npm" --quote "We use pnpm, never npm" --before "npm install"
show ledger sweep record billing.sweep
show cat RESUME.md
hook SessionEnd '"reason":"other"'

start second
later "Fix the typo in the footer"
later "Put the background work on Kafka"
attempt "cd web && npm install dayjs"
attempt "cd web && pnpm add dayjs"

show ledger query why not redis
show ledger audit --transcript billing.jsonl
