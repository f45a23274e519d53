// Written by `ledger install`. Tells ledger of each session's events, and hands the agent its replies.
import { execFile } from "node:child_process";

const COMMAND = [];

// Longer than the hook allows itself.
const TIMEOUT_MS = 15_000;

// How long a request waits to hear how the compaction before it ended.
const COMPACTION_MS = 2_000;

/** What ledger prints for an event. Whatever goes wrong, that is only nothing. */
const run = (event) =>
  new Promise((resolve) => {
    const options = { timeout: TIMEOUT_MS, windowsHide: true };
    const child = execFile(COMMAND[0], COMMAND.slice(1), options, (error, out) => resolve(error ? "" : out));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  }).catch(() => "");

/** A fault here, as when OpenCode changes a shape, must not stop the agent. */
const safely =
  (hook) =>
  async (...args) => {
    try {
      await hook(...args);
    } catch {}
  };

class Session {
  /** The model's context window, in tokens. */
  window;
  /** What was recalled for each prompt, by the id of its message. */
  recalled = new Map();
  #queue = Promise.resolve();
  #brief;
  #compaction;
  #settle;

  constructor(id, folder) {
    this.id = id;
    this.folder = folder;
  }

  /** Events go one at a time, in order. */
  tell(event, fields) {
    const send = () => run({ event, session: this.id, cwd: this.folder, window: this.window, ...fields });
    return (this.#queue = this.#queue.then(send));
  }

  /** Every request needs it again. It changes only at a compaction, to spare the provider's cache. */
  async brief(prompt) {
    await this.#awaitCompaction();
    return (this.#brief ??= this.tell("start", { prompt }));
  }

  async prompt(prompt) {
    await this.brief(prompt);
    return this.tell("prompt", { prompt });
  }

  /** Events can arrive after the next request has begun. */
  expectCompaction() {
    this.#compaction = new Promise((resolve) => (this.#settle = resolve));
  }

  async #awaitCompaction() {
    const timer = setTimeout(() => this.#settle?.(), COMPACTION_MS);
    await this.#compaction;
    clearTimeout(timer);
  }

  compactionEnded(succeeded) {
    if (succeeded) {
      this.tell("summarised");
      const before = this.#brief;
      this.#brief = this.tell("compacted").then((brief) => brief || before);
    }
    this.#settle?.();
  }
}

/** The sessions of one folder. */
class Sessions extends Map {
  constructor(folder) {
    super();
    this.folder = folder;
  }

  of(id) {
    if (!this.has(id)) this.set(id, new Session(id, this.folder));
    return this.get(id);
  }

  end() {
    return Promise.all([...this.values()].map((session) => session.tell("end")));
  }
}

/** OpenCode 1. */
async function server({ directory }) {
  const sessions = new Sessions(directory);
  const hooks = {
    // A command's text is stored as if the person had written it, so note what they did type.
    "command.execute.before": async ({ command, arguments: words }, { parts }) => {
      const part = parts.find((part) => part.type === "text");
      if (part) part.metadata = { ...part.metadata, typed: `/${command} ${words}`.trim() };
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const said = parts.find((part) => part.type === "text" && !part.synthetic);
      const text = said && (await sessions.of(sessionID).prompt(said.metadata?.typed ?? said.text));
      if (!text) return;
      const id = `${parts.at(-1).id}l`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "experimental.chat.system.transform": async ({ sessionID, model }, { system }) => {
      if (!sessionID) return;
      sessions.of(sessionID).window = model?.limit?.input || model?.limit?.context;
      const brief = await sessions.of(sessionID).brief();
      if (brief) system.push(brief);
    },
    "tool.execute.after": async ({ sessionID, args }, result) => {
      if (typeof result?.output !== "string") return;
      const text = await sessions.of(sessionID).tell("tool", { input: args });
      if (text) result.output += `\n\n${text}`;
    },
    "experimental.session.compacting": async ({ sessionID }, { context }) => {
      const text = await sessions.of(sessionID).tell("compacting");
      if (text) context.push(text);
    },
    "experimental.compaction.autocontinue": async ({ sessionID }) => sessions.of(sessionID).expectCompaction(),
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID;
    },
    event: async ({ event }) => {
      const session = sessions.get(event.properties?.sessionID);
      if (event.type === "session.compacted") session?.compactionEnded(true);
      if (event.type === "session.idle") await session?.tell("idle");
    },
    dispose: () => sessions.end(),
  };
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, safely(hook)]));
}

/** OpenCode 2. */
async function setup(opencode) {
  // Version 1 calls this too, with less.
  if (!opencode.session) return;
  const sessions = new Sessions(opencode.location.directory);
  const on = (domain, name, hook) => opencode[domain].hook(name, safely(hook));
  const windows = {};

  // Whatever is added to a prompt here is stored as the person's words, so it waits for the request.
  await on("session", "prompt", async ({ sessionID, messageID, prompt }) => {
    const text = await sessions.of(sessionID).prompt(prompt.text);
    if (text) sessions.of(sessionID).recalled.set(messageID, text);
  });
  await on("session", "context", async ({ sessionID, model, system, messages }) => {
    const session = sessions.of(sessionID);
    session.window = await (windows[`${model.providerID}/${model.id}`] ??= windowOf(opencode, model).catch(() => {}));
    const brief = await session.brief();
    if (brief) system.push({ type: "text", text: brief });
    messages.forEach((message, index) => {
      const text = session.recalled.get(message.id);
      if (text) messages[index] = { ...message, content: [...message.content, { type: "text", text }] };
    });
  });
  await on("tool", "execute.after", async (call) => {
    if (call.status !== "completed") return;
    const text = await sessions.of(call.sessionID).tell("tool", { input: call.input });
    const { content } = call.result;
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
    if (text && parts) call.result = { ...call.result, content: [...parts, { type: "text", text }] };
  });
  await on("session", "compaction", async ({ sessionID, system }) => {
    const text = await sessions.of(sessionID).tell("compacting");
    if (text) system.push({ type: "text", text });
    sessions.of(sessionID).expectCompaction();
  });

  const stop = new AbortController();
  const listen = async () => {
    for await (const { type, data } of opencode.event.subscribe({ signal: stop.signal })) {
      const session = sessions.get(data?.sessionID);
      if (type === "session.compaction.ended") session?.compactionEnded(true);
      if (type === "session.compaction.failed") session?.compactionEnded(false);
      if (type === "session.execution.succeeded" || type === "session.execution.failed") session?.tell("idle");
    }
  };
  listen().catch(() => {});
  return () => {
    stop.abort();
    return sessions.end();
  };
}

async function windowOf(opencode, { id, providerID }) {
  const { data } = await opencode.model.list();
  const { limit } = data.find((model) => model.id === id && model.providerID === providerID);
  return limit.input || limit.context;
}

// A project's copy needs an id of its own.
export default { id: COMMAND.includes("project") ? "ledger-project" : "ledger", server, setup };
