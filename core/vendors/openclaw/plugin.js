// The sofagent-tui gate for OpenClaw, format 1. `sofagent-tui disconnect openclaw` removes it.
// It hands each event to the hook's command as JSON, and returns what that prints.

const LONGEST = 600_000; // OpenClaw's most. The hook answers sooner by itself.
const NOTING = 14_000;
const TURNS = 200;
const folders = new Map(); // By run. Only the event that opens a turn names its folder.

export default {
  id: "sofagent-tui",
  name: "sofagent-tui",
  register(api) {
    function folderOf(ctx) {
      try {
        return ctx.workspaceDir ?? folders.get(ctx.runId) ?? api.runtime.agent.resolveAgentWorkspaceDir(api.config, ctx.agentId);
      } catch {
        return undefined; // The gate then counts nothing as inside the workspace.
      }
    }

    function send(name, event, ctx, limit) {
      const { agentId, sessionId, sessionKey } = ctx;
      const payload = { hook_event_name: name, cwd: folderOf(ctx), event, ctx: { agentId, sessionId, sessionKey } };
      return runHook(api.pluginConfig.command, payload, limit, ctx.abortSignal);
    }

    async function note(name, event, ctx = {}) {
      try {
        return JSON.parse((await send(name, event, ctx, NOTING)) || "null") ?? undefined;
      } catch (error) {
        api.logger?.warn(`sofagent-tui: ${name}: ${error.message}`);
      }
    }

    async function gate({ toolName, toolKind, toolCallId, params }, ctx = {}) {
      try {
        const event = { toolName, toolKind, toolCallId, params };
        const reply = JSON.parse(await send("before_tool_call", event, ctx, LONGEST));
        if (!reply.params) return reply;
        // OpenClaw lays an edit over the original, so an argument that was taken out must be unset.
        const unset = Object.fromEntries(Object.keys(params).map((key) => [key, undefined]));
        return { params: { ...unset, ...reply.params } };
      } catch (error) {
        return { block: true, blockReason: couldNotRun(error) };
      }
    }

    api.on("before_tool_call", gate, { timeoutMs: LONGEST });
    api.on("after_tool_call", async ({ toolName, toolKind, toolCallId, params, error, result }, ctx) => {
      if (result?.details?.status === "blocked") return; // It never ran.
      const exitCode = result?.details?.exitCode;
      await note("after_tool_call", { toolName, toolKind, toolCallId, params, error, exitCode }, ctx);
    });
    api.on("before_prompt_build", (_event, ctx = {}) => {
      if (ctx.runId && ctx.workspaceDir) folders.set(ctx.runId, ctx.workspaceDir);
      if (folders.size > TURNS) folders.delete(folders.keys().next().value);
      return note("before_prompt_build", {}, ctx);
    });
    for (const name of ["agent_end", "session_end"]) {
      api.on(name, async (_event, ctx) => void (await note(name, {}, ctx)));
    }
  },
};
