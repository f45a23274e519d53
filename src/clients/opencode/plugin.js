// Written by `ledger install`. Tells ledger of each session's events, and hands the agent its replies.
import { execFile } from "node:child_process";
import path from "node:path";

const COMMAND = [];

// Longer than the hook allows itself.
const TIMEOUT_MS = 15_000;

// How long a request waits to hear how the compaction before it ended.
const COMPACTION_MS = 2_000;

// OpenCode can run as a service for days. A new session continues only one that was active this recently.
const CONTINUES_MS = 60 * 60_000;

// The tools that run commands or write files.
const GUARDED = /^(bash|shell|write|edit|multiedit|patch|apply_patch)$/;

/** What ledger prints for an event, or the empty string if anything goes wrong. */
const run = (event) =>
  new Promise((resolve) => {
    const options = { timeout: TIMEOUT_MS, windowsHide: true };
    const child = execFile(COMMAND[0], COMMAND.slice(1), options, (error, out) => resolve(error ? "" : out));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  }).catch(() => "");

/** Thrown to refuse a tool call. Its message becomes the call's result. */
class Stop extends Error {}

/** A fault here, as when OpenCode changes a shape, must not stop the agent. Only a guard does. */
const safely =
  (hook) =>
  async (...args) => {
    try {
      await hook(...args);
    } catch (error) {
      if (error instanceof Stop) throw error;
    }
  };

class Session {
  /** The model's context window, in tokens. */
  window;
  /** What was recalled for each prompt, by the id of its message. */
  recalled = new Map();
  isSubagent = false;
  /** When its last turn ended. Undefined while a turn runs. */
  idleSince;
  /** The session that the person left with /new to begin this one. */
  previous;
  #isOpen = false;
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
    this.#isOpen = event !== "end";
    const send = () => run({ event, session: this.id, cwd: this.folder, window: this.window, ...fields });
    return (this.#queue = this.#queue.then(send));
  }

  /** Every request needs it again. It changes only at a compaction, to spare the provider's cache. */
  async brief(prompt) {
    await this.#awaitCompaction();
    return (this.#brief ??= this.#start(prompt));
  }

  /** /new is OpenCode's /clear. A session that is still at work was not left, and runs beside this one. */
  async #start(prompt) {
    const cleared = Date.now() - this.previous?.idleSince < CONTINUES_MS;
    if (cleared) await this.previous.end({ cleared });
    return this.tell("start", { prompt, cleared });
  }

  end(fields) {
    return this.#isOpen ? this.tell("end", fields) : this.#queue;
  }

  async prompt(prompt) {
    await this.brief(prompt);
    return this.tell("prompt", { prompt });
  }

  async guard(tool, input) {
    if (!GUARDED.test(tool)) return;
    const cwd = path.resolve(this.folder, input.workdir ?? ".");
    const reason = await this.tell("before", { tool, input, cwd });
    if (reason) throw new Stop(reason);
  }

  /** `exit` and `output` are those of a shell command. */
  toolUsed(input, exit, output) {
    return this.tell("tool", { input, error: exit ? output : undefined });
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
  /** The session that the person worked in last. */
  #latest;

  constructor(folder) {
    super();
    this.folder = folder;
  }

  of(id) {
    if (!this.has(id)) this.set(id, new Session(id, this.folder));
    return this.get(id);
  }

  created(id, parent) {
    Object.assign(this.of(id), parent ? { isSubagent: true } : { previous: this.#latest });
  }

  prompt(id, text) {
    return this.#active(id, undefined).prompt(text);
  }

  idle(id) {
    if (this.has(id)) return this.#active(id, Date.now()).tell("idle");
  }

  #active(id, idleSince) {
    const session = Object.assign(this.of(id), { idleSince });
    if (!session.isSubagent) this.#latest = session;
    return session;
  }

  end() {
    return Promise.all([...this.values()].map((session) => session.end()));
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
      const text = said && (await sessions.prompt(sessionID, said.metadata?.typed ?? said.text));
      if (!text) return;
      const id = `${parts.at(-1).id}l`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "experimental.chat.system.transform": async ({ sessionID, model }, { system }) => {
      if (!sessionID) return;
      sessions.of(sessionID).window = model?.limit?.input || model?.limit?.context;
      const brief = await sessions.of(sessionID).brief();
      // Each entry is sent as a message of its own, and some local models refuse a second one.
      if (brief) system.push([...system.splice(-1), brief].join("\n\n"));
    },
    "tool.execute.before": ({ tool, sessionID }, { args }) => sessions.of(sessionID).guard(tool, args),
    "tool.execute.after": async ({ sessionID, args }, result) => {
      if (typeof result?.output !== "string") return;
      const text = await sessions.of(sessionID).toolUsed(args, result.metadata?.exit, result.output);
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
    event: async ({ event: { type, properties } }) => {
      if (type === "session.created") sessions.created(properties.info.id, properties.info.parentID);
      if (type === "session.compacted") sessions.get(properties.sessionID)?.compactionEnded(true);
      if (type === "session.idle") await sessions.idle(properties.sessionID);
    },
    dispose: () => sessions.end(),
  };
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, safely(hook)]));
}

/** OpenCode 2. */
async function setup(opencode) {
  // Version 1 calls this too, but without the interface that is used below.
  if (!opencode.session) return;
  const sessions = new Sessions(opencode.location.directory);
  const on = (domain, name, hook) => opencode[domain].hook(name, safely(hook));
  const windows = {};

  // Whatever is added to a prompt here is stored as the person's words, so it waits for the request.
  await on("session", "prompt", async ({ sessionID, messageID, prompt }) => {
    const text = await sessions.prompt(sessionID, prompt.text);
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
  await on("tool", "execute.before", ({ tool, sessionID, input }) => sessions.of(sessionID).guard(tool, input));
  await on("tool", "execute.after", async (call) => {
    if (call.status !== "completed") return;
    const { content, output } = call.result;
    const text = await sessions.of(call.sessionID).toolUsed(call.input, output?.exit, output?.output);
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
      // The service may have other folders open.
      const isHere = data?.location?.directory === sessions.folder;
      if (type === "session.created" && isHere) sessions.created(data.sessionID, data.parentID);
      if (type === "session.compaction.ended") session?.compactionEnded(true);
      if (type === "session.compaction.failed") session?.compactionEnded(false);
      if (type === "session.execution.succeeded" || type === "session.execution.failed") sessions.idle(data.sessionID);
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
