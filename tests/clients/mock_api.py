"""A scripted model API on loopback: Anthropic Messages, and OpenAI Responses and Chat Completions."""

from __future__ import annotations

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Phrases that tell a client's summarisation request from an ordinary turn.
SUMMARY_MARKERS = (
    "a <summary> block",  # Claude Code
    "CONTEXT CHECKPOINT COMPACTION",  # Codex
    '"compaction_trigger"',
    "</conversation>",  # OpenCode 1
    "MUST use this format",  # OpenCode 2
    "<important_files>",  # Copilot CLI
)


class Script:
    """Hands out scripted replies and records each request in requests.jsonl."""

    def __init__(self, steps: list[Json], log: Path) -> None:
        self.turns = [s for s in steps if "text" in s or "tools" in s]
        self.summaries = [s for s in steps if "summary" in s]
        self.log = log
        self.count = 0
        self.given: list[str | None] = []
        self.lock = threading.Condition()

    def reply(self, path: str, body: Json) -> tuple[int, Json]:
        with self.lock:
            self.count += 1
            kind, turn = self._choose(path, body)
            with self.log.open("a") as log:
                print(json.dumps({"kind": kind, "reply": turn, "body": body}), file=log)
            number = self.count
            self.given.append(turn.get("text"))
            self.lock.notify_all()
            self.lock.wait_for(lambda: "after" not in turn or turn["after"] in self.given)
            return number, turn

    def _choose(self, path: str, body: Json) -> tuple[str, Json]:
        items = body.get("messages") or body.get("input") or []
        if not path.endswith(("/messages", "/responses", "/chat/completions")) or not items:
            return "other", {}
        last_reply = max((i for i, m in enumerate(items) if m.get("role") == "assistant"), default=-1)
        fresh = json.dumps(items[last_reply + 1 :])
        last = json.dumps(next((m for m in reversed(items) if m.get("role") != "system"), {}))
        if any(marker in last for marker in SUMMARY_MARKERS):
            step = self.summaries.pop(0) if self.summaries else {"summary": "Unscripted summary."}
            return "summary", step | {"text": step["summary"]}
        if "messages" in body and not body.get("tools"):
            return "side", {"text": "ok"}
        for turn in self.turns:
            if turn.get("when", "") in fresh:
                self.turns.remove(turn)
                return "turn", turn
        return "unscripted", {"text": "Unscripted reply."}


def anthropic_events(n: int, turn: Json, body: Json) -> list[Json]:
    usage = {"input_tokens": 1000, "output_tokens": 20} | turn.get("usage", {})
    blocks: list[tuple[Json, Json]] = []
    if "text" in turn:
        text = f"<summary>\n{turn['text']}\n</summary>" if "summary" in turn else turn["text"]
        blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": text}))
    for i, tool in enumerate(turn.get("tools", [])):
        start = {"type": "tool_use", "id": f"toolu_{n}_{i}", "name": tool["name"], "input": {}}
        blocks.append((start, {"type": "input_json_delta", "partial_json": json.dumps(tool["input"])}))
    message = {"id": f"msg_{n}", "type": "message", "role": "assistant", "model": body.get("model")}
    events: list[Json] = [{"type": "message_start", "message": message | {"content": [], "usage": usage}}]
    for index, (start, delta) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    stop = {"stop_reason": "tool_use" if turn.get("tools") else "end_turn"}
    return [*events, {"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]


def openai_events(n: int, turn: Json, body: Json) -> list[Json]:
    usage = {"input_tokens": 1000, "output_tokens": 20} | turn.get("usage", {})
    usage["total_tokens"] = usage["input_tokens"] + usage["output_tokens"]
    items: list[Json] = []
    if body["input"][-1].get("type") == "compaction_trigger":
        items.append({"type": "compaction", "encrypted_content": turn["text"]})
    elif "text" in turn:
        content = [{"type": "output_text", "text": turn["text"]}]
        items.append({"type": "message", "id": f"msg_{n}", "role": "assistant", "content": content})
    for i, tool in enumerate(turn.get("tools", [])):
        call = tool | {"call_id": f"call_{n}_{i}"}
        if isinstance(call["input"], str):
            items.append(call | {"type": "custom_tool_call"})
        else:
            call["arguments"] = json.dumps(call.pop("input"))
            items.append(call | {"type": "function_call"})
    return [
        {"type": "response.created", "response": {"id": f"resp_{n}"}},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"id": f"resp_{n}", "usage": usage}},
    ]


def chat_chunks(n: int, turn: Json, body: Json) -> list[Json]:
    """The chunks of a streamed reply, or a list of one whole reply."""
    message: Json = {"role": "assistant", "content": turn.get("text")}
    for i, tool in enumerate(turn.get("tools", [])):
        function = {"name": tool["name"], "arguments": json.dumps(tool["input"])}
        call = {"index": i, "id": f"call_{n}_{i}", "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    tokens = turn.get("usage", {}).get("input_tokens", 10_000)
    usage = {"prompt_tokens": tokens, "completion_tokens": 20, "total_tokens": tokens + 20}
    head = {"id": f"chat_{n}", "created": 1, "model": body.get("model"), "object": "chat.completion.chunk"}
    end = {"index": 0, "finish_reason": "tool_calls" if turn.get("tools") else "stop"}
    if not body.get("stream"):
        return [head | {"object": "chat.completion", "choices": [end | {"message": message}], "usage": usage}]
    return [
        head | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        head | {"choices": [end | {"delta": {}}], "usage": usage},
    ]


def serve(script: Script, port: int = 18080) -> str:
    """Starts the mock on a background thread and returns its base URL.

    Each run has a network of its own, so the port is free. It is fixed because `distill` goes
    where a session went.
    """

    class Handler(BaseHTTPRequestHandler):
        def answer(self) -> None:
            raw = self.rfile.read(int(self.headers.get("content-length", 0)))
            body: Json = json.loads(raw) if raw.startswith(b"{") else {}
            path = self.path.partition("?")[0]
            n, turn = script.reply(path, body)
            if path.endswith("/count_tokens"):
                self.send(200, "application/json", '{"input_tokens": 1000}')
            elif not turn:
                self.send(404, "application/json", "{}")
            elif path.endswith("/chat/completions"):
                chunks = [json.dumps(chunk) for chunk in chat_chunks(n, turn, body)]
                if body.get("stream"):
                    self.send(200, "text/event-stream", "".join(f"data: {c}\n\n" for c in [*chunks, "[DONE]"]))
                else:
                    self.send(200, "application/json", chunks[0])
            else:
                render = anthropic_events if path.endswith("/messages") else openai_events
                frames = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in render(n, turn, body))
                self.send(200, "text/event-stream", "".join(frames))

        do_GET = do_HEAD = do_POST = answer

        def send(self, status: int, content_type: str, text: str) -> None:
            self.send_response(status)
            self.send_header("content-type", content_type)
            self.send_header("content-length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
