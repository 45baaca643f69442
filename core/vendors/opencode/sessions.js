// Tells the hook how each session goes, and brings it the operator's words. None of this lets a call run.
const NOTING = 14_000;
const WAKE_CODE = 2;
const HEADLESS = process.argv.slice(2).includes("run"); // It exits with its turn, so nothing may wait there.

class Sessions {
  known = new Map();
  calls = new Map(); // Those that have not ended, by session and id.
  waiting = new Set(); // Those that are at the gate. Some models give two calls one id.
  questions = new Map();

  constructor(client, send) {
    Object.assign(this, { client, send });
  }

  // A subagent has a session of its own, which is reported as a part of its `root`.
  async find(id) {
    if (this.known.has(id)) return this.known.get(id);
    const info = (await this.client.session.get({ path: { id } }).catch(() => {}))?.data;
    const parent = info?.parentID && (await this.find(info.parentID));
    const session = { id, agent: info?.agent, noted: Promise.resolve(), closing: new AbortController() };
    session.root = parent ? parent.root : session;
    if (!this.known.has(id)) this.known.set(id, session);
    return this.known.get(id);
  }

  // The session, once the hook has heard all that came before.
  async caughtUp(id) {
    const session = await this.find(id);
    await session.root.noted;
    return session;
  }

  // Reports an event after the earlier ones. One that fails has an empty reply, and stops nothing.
  note(session, name, fields) {
    const sending = () => this.send(session, name, fields, { within: NOTING });
    return (session.root.noted = session.root.noted.then(sending).then((reply) => reply ?? {}, () => ({})));
  }

  async prompted(message, parts) {
    const session = await this.find(message.sessionID);
    Object.assign(session, { prompt: message, agent: message.agent, busy: true, said: undefined, error: undefined });
    if (session.root !== session) return void this.note(session, "subagent.started");
    session.started ??= this.note(session, "session.created");
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
    const reply = await this.note(session, "chat.message", { prompt: typed.join("\n") });
    if (!reply.message) return;
    const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}s`; // Parts are sorted by id.
    parts.push({ id, sessionID: session.id, messageID: message.id, type: "text", text: reply.message, synthetic: true });
  }

  async addBrief(id, system) {
    const brief = (await this.known.get(id)?.root.started)?.brief;
    if (brief) system.push(brief);
  }

  async afterCall({ tool, sessionID, callID, args }, result) {
    this.calls.delete(`${sessionID} ${callID}`);
    // An MCP tool's result has a list in place of a text. In code mode that goes to a script, not the model.
    const heard = typeof result?.output === "string" || (Array.isArray(result?.content) && !callID?.includes("/"));
    const fields = { tool, callID, args, exit: result?.metadata?.exit };
    const { message } = await this.note(await this.find(sessionID), heard ? "tool.execute.after" : "tool.execute.end", fields);
    if (!message) return;
    if (typeof result.output === "string") result.output += `\n\n${message}`;
    else result.content.push({ type: "text", text: message });
  }

  hear(type, details) {
    if (type === "session.idle") this.endWaits(details.sessionID);
    const session = this.known.get(details?.sessionID);
    if (!session) return;
    const { info, part, permission, patterns } = details;
    if (type === "message.part.updated") this.partChanged(session, part);
    // Leaving plan mode writes a prompt of its own, for the other agent.
    else if (type === "message.updated" && info.role === "user" && info.time.created >= session.prompt?.time.created) session.prompt = info;
    else if (type === "session.status" && details.status.type === "busy") session.error = undefined;
    else if (type === "session.error") session.error = details.error;
    else if (type === "session.idle") this.idle(session);
    else if (type === "session.deleted") this.close(session);
    else if (type === "permission.asked") this.note(session, type, { message: [permission, ...patterns].join(" ") });
    else if (type === "permission.replied") this.note(session, type);
    else if (type === "question.asked") this.asked(session, details).catch(() => {});
    else if (type === "question.replied" || type === "question.rejected") this.questions.get(details.requestID)?.abort();
  }

  partChanged(session, part) {
    if (part.type === "text" && part.time?.end) session.said = part.text;
    const key = `${session.id} ${part.callID}`;
    const call = part.state?.status === "error" && this.calls.get(key);
    if (!call) return;
    this.calls.delete(key);
    call.wait.abort();
    const fields = { tool: call.tool, callID: part.callID, args: call.args, error: part.state.error };
    if (call.allowed) this.note(session, "tool.execute.end", fields);
    if (call.endsTurn) this.client.session.abort({ path: { id: session.root.id } }).catch(() => {});
  }

  endWaits(sessionID) {
    for (const call of this.waiting) if (call.sessionID === sessionID) call.wait.abort();
  }

  idle(session) {
    if (!session.busy) return;
    session.busy = false;
    if (session.root !== session) return void this.note(session, "subagent.idle");
    const noted = this.note(session, "session.idle", { last_assistant_message: session.said, error: session.error });
    if (!HEADLESS) noted.then(() => this.listen(session)).catch(() => {});
  }

  // Waits for a message of the operator's, and starts a turn with it.
  async listen(session) {
    if (session.listening) return;
    session.listening = true;
    const options = { flags: " --wake", within: 0, signal: session.closing.signal };
    const ending = await this.send(session, "session.idle", {}, options).catch((error) => error);
    session.listening = false;
    // A shell or a Python that cannot start exits with that code too, but not with our words.
    if (ending?.code !== WAKE_CODE || !ending.stderr.startsWith("sofagent-tui, ")) return;
    // With no agent named, it would take the default one, and so leave plan mode.
    const { agent, model, system } = session.prompt;
    const body = { agent, model, variant: model?.variant, system, parts: [{ type: "text", text: ending.stderr }] };
    await this.client.session.promptAsync({ path: { id: session.id }, body });
  }

  // Waits beside OpenCode's own dialog for the operator's answers. The first to answer wins.
  async asked(session, { id, questions, tool }) {
    const waiting = new AbortController();
    this.questions.set(id, waiting);
    try {
      const fields = { tool_name: this.calls.get(`${session.id} ${tool?.callID}`)?.tool ?? "question", tool_input: { questions } };
      await session.root.noted;
      const { answers } = await this.send(session, "question.asked", fields, { signal: waiting.signal });
      // The client that plugins get has no method for this route.
      if (answers) await this.client._client.post({ url: `/question/${id}/reply`, body: { answers } });
    } finally {
      this.questions.delete(id);
    }
  }

  close(session) {
    this.known.delete(session.id);
    this.endWaits(session.id);
    session.closing.abort();
    return session.root === session && this.note(session, "session.closed");
  }

  async closeAll() {
    for (const waiting of this.questions.values()) waiting.abort();
    await Promise.all([...this.known.values()].map((session) => this.close(session)));
  }
}
