// The sofagent-tui gate for OpenCode, format 1. `sofagent-tui disconnect opencode` removes it.
// It hands each call to the hook's command as JSON, and throws unless that clearly lets the call go on.
import { readFileSync } from "node:fs";

// Never throws, as OpenCode would run on without a plugin that does. With no command, every call is blocked.
function readSettings() {
  try {
    const text = readFileSync(new URL("./sofagent-tui.json", import.meta.url), "utf8");
    const { command, timeout } = JSON.parse(text.trim());
    if (typeof command === "string" && timeout > 0) return { command, limit: timeout * 1000 };
  } catch {}
  return {};
}

async function server({ client, directory }) {
  const { command, limit } = readSettings();
  let servers = [];

  // Runs the hook for one event of a session, and gives its reply.
  async function send(session, name, fields, { flags = "", within = limit, signal } = {}) {
    if (!command) throw new Error("its settings cannot be read; run 'sofagent-tui connect opencode'");
    const subagent = session.root === session ? {} : { agent_type: session.agent, agent_id: session.id };
    const about = { sessionID: session.root.id, cwd: directory, model: session.prompt?.model?.modelID, servers };
    const payload = { hook_event_name: name, ...about, ...subagent, ...fields };
    return JSON.parse((await runHook(command + flags, payload, within, signal)) || "{}");
  }

  const sessions = new Sessions(client, send);

  async function gate({ tool, sessionID, callID }, { args }) {
    // OpenCode goes on with a call after Esc if this hook returns, so the wait must end with the turn.
    const call = { sessionID, tool, args, wait: new AbortController() };
    const { signal } = call.wait;
    sessions.waiting.add(call);
    sessions.calls.set(`${sessionID} ${callID}`, call);
    let reply;
    try {
      const session = await sessions.caughtUp(sessionID);
      reply = await send(session, "tool.execute.before", { tool, callID, args }, { signal });
      signal.throwIfAborted();
      if (reply?.decision !== "allow" && !reply?.reason) throw new Error("it gave no answer");
    } catch (error) {
      throw new Error(couldNotRun(error));
    } finally {
      sessions.waiting.delete(call);
    }
    call.endsTurn = reply.continue === false;
    if (reply.decision !== "allow") throw new Error(reply.reason);
    call.allowed = true;
    if (!reply.args) return;
    // OpenCode runs this very object, and would not notice another in its place.
    for (const key of Object.keys(args)) delete args[key];
    Object.assign(args, reply.args);
  }

  return {
    "tool.execute.before": gate,
    "tool.execute.after": (call, result) => sessions.afterCall(call, result),
    "chat.message": (_input, { message, parts }) => sessions.prompted(message, parts),
    "experimental.chat.system.transform": ({ sessionID }, { system }) => sessions.addBrief(sessionID, system),
    config: (config) => void (servers = Object.keys(config.mcp ?? {})),
    event: ({ event }) => sessions.hear(event.type, event.properties),
    dispose: () => sessions.closeAll(),
  };
}

export default { id: "sofagent-tui", server };
