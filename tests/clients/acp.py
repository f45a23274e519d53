"""OpenCode and Copilot CLI, driven over the Agent Client Protocol, which says when a turn has ended."""

import json
import sys
import time

from client import DUMMY_KEY, Client
from mock_api import Json


class Acp(Client):
    def connect(self, argv: list[str], env: dict[str, str]) -> None:
        self.requests = 0
        self.spawn(argv, env)
        self.call("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        self.open_session()

    def open_session(self) -> None:
        self.session = self.call("session/new", {"cwd": str(self.folder), "mcpServers": []})["sessionId"]

    def prompt(self, text: str) -> None:
        if text == "/clear":
            self.open_session()
        else:
            self.call("session/prompt", {"sessionId": self.session, "prompt": [{"type": "text", "text": text}]})

    def call(self, method: str, params: Json) -> Json:
        self.requests += 1
        self.send({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params})
        reply = self.expect(self.is_reply)
        if "error" in reply:
            sys.exit(f"rig: {method}: {reply['error']}")
        result: Json = reply["result"]
        return result

    def is_reply(self, message: Json) -> bool:
        if message.get("method") == "session/request_permission":
            outcome: Json = {"outcome": "cancelled"}
            if self.args.allow:
                (once,) = (option for option in message["params"]["options"] if option["kind"] == "allow_once")
                outcome = {"outcome": "selected", "optionId": once["optionId"]}
            self.send({"jsonrpc": "2.0", "id": message["id"], "result": {"outcome": outcome}})
        return "method" not in message and message.get("id") == self.requests


class OpenCode(Acp):
    def start(self) -> None:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.url}/v1", "apiKey": DUMMY_KEY},
            "models": {"mock": {"limit": {"context": 200_000, "output": 8_000}}},
        }
        config = {"provider": {"mock": provider}, "enabled_providers": ["mock"], "model": "mock/mock"}
        env = {f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")}
        # Version 1 installs its plugin package with npm as it starts; this makes that fail at once.
        env |= {"OPENCODE_CONFIG_CONTENT": json.dumps(config | {"share": "disabled"}), "npm_config_offline": "true"}
        self.connect(["acp"], env)


class Copilot(Acp):
    def start(self) -> None:
        config = self.args.home / ".copilot" / "config.json"
        if not config.exists():
            config.parent.mkdir(exist_ok=True)
            config.write_text(json.dumps({"trustedFolders": [str(self.folder)]}))
        env = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "200000",
            "COPILOT_MODEL": "mock",
        }
        # It unpacks 200 MB of itself on first use, so all runs share one copy.
        self.connect(["--acp"], env | {"COPILOT_CACHE_HOME": str(self.args.bin.parent / "cache")})

    def prompt(self, text: str) -> None:
        super().prompt(text)
        if text == "/compact":
            self.wait_for_summary()

    def wait_for_summary(self) -> None:
        """The transcript is written a moment late, though sooner than a person types."""
        events = self.args.home / ".copilot" / "session-state" / self.session / "events.jsonl"
        while not (events.exists() and "session.compaction_complete" in events.read_text()):
            time.sleep(0.1)
