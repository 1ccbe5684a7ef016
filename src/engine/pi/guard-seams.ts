import { AGENT, type Seam } from './seam.ts';

const metered = (call: string): string =>
  `meteredStream(prepared.model, transcript, prepared.options, (safe, options) => prepared.provider.${call}(prepared.model, safe, options))`;

/** The seams through which every session, tool call and model call passes the engine's guards. */
export const GUARD_SEAMS: Seam[] = [
  {
    reason: "An extension's events would miss other sessions' calls, partial results, and what later handlers change.",
    test: 'the gate sees the calls of extensions, MCP servers, code mode and sessions that extensions make',
    file: `${AGENT}/core/extensions/wrapper.js`,
    imports: { guardedTool: 'guards.ts' },
    edits: [
      {
        find: 'wrapToolDefinition(registeredTool.definition,',
        replace: 'wrapToolDefinition(guardedTool(registeredTool.definition),',
      },
    ],
  },
  {
    reason: 'Every session is an agent, which claims its file, and pays for its compaction and cache warming too.',
    test: "every model call is in the ledger, an extension's and compaction's too",
    file: `${AGENT}/core/sdk.js`,
    imports: { adoptSession: 'guards.ts', claimSession: 'session-file.ts' },
    edits: [
      { find: 'const existingSession = ', replace: 'claimSession(sessionManager); const existingSession = ' },
      { find: 'identity: getClientIdentity(),', replace: 'identity: getClientIdentity(), paidBy: sessionManager,' },
      { find: 'const extensionsResult = ', replace: 'adoptSession(session, cwd); const extensionsResult = ' },
    ],
  },
  {
    reason: 'No event can hold a model call back, and none is sent for the calls that extensions make.',
    test: "every model call is in the ledger, an extension's and compaction's too",
    file: `${AGENT}/core/model-runtime.js`,
    imports: { meteredStream: 'meter.ts', meteredCall: 'meter.ts' },
    edits: [
      ...['stream', 'streamSimple'].map((call) => ({
        find: `prepared.provider.${call}(prepared.model, transcript, prepared.options)`,
        replace: metered(call),
      })),
      ...['generateImages', 'classify'].map((call) => {
        const find = `prepared.provider.${call}(prepared.model, context, prepared.options)`;
        return { find, replace: `meteredCall(model, options?.signal, () => ${find})` };
      }),
    ],
  },
  {
    reason: 'Many extensions call a model through these two, past the runtime.',
    test: "every model call is in the ledger, an extension's and compaction's too",
    file: '@earendil-works/pi-ai/dist/compat.js',
    imports: { meteredLazily: 'meter.ts' },
    edits: ['stream', 'streamSimple'].map((call) => ({
      find: `export function ${call}(model, context, options) {`,
      replace: `export function ${call}(model, context, options) { return meteredLazily(model, normalizeContext(context), options, (safe, rest) => ${call}Now(model, safe, rest)); }
                function ${call}Now(model, context, options) {`,
    })),
  },
  {
    reason: 'Session files are readable by all, hold secrets, and can be written by two processes at once.',
    test: 'a session file is private, and a second process goes on in a copy',
    file: `${AGENT}/core/session-manager.js`,
    imports: { writeSession: 'session-file.ts', entryText: 'session-file.ts' },
    edits: [
      {
        find: 'mkdirSync(sessionDir, { recursive: true })',
        replace: 'mkdirSync(sessionDir, { recursive: true, mode: 0o700 })',
      },
      {
        find: '    _rewriteFile() {',
        replace: '    _rewriteFile() { writeSession(this, () => this._rewriteNow()); }\n    _rewriteNow() {',
      },
      {
        find: '    _persist(entry) {',
        replace:
          '    _persist(entry) { if (this.persist && (this.flushed || this._hasConversation())) writeSession(this, () => this._persistNow(entry)); }\n    _persistNow(entry) {',
      },
      { find: 'openSync(this.sessionFile, "w")', replace: 'openSync(this.sessionFile, "w", 0o600)' },
      { find: 'openSync(this.sessionFile, "wx")', replace: 'openSync(this.sessionFile, "wx", 0o600)' },
      { find: 'openSync(newSessionFile, "wx")', replace: 'openSync(newSessionFile, "wx", 0o600)' },
      {
        find: 'of this.fileEntries) {\n                writeFileSync(fd, `${JSON.stringify(',
        replace: 'of this.fileEntries) { writeFileSync(fd, `${entryText(',
      },
      { find: '{JSON.stringify(e)}', replace: '{entryText(e)}' },
      { find: 'this.sessionFile, `${JSON.stringify(', replace: 'this.sessionFile, `${entryText(' },
    ],
  },
  {
    reason: 'A session that has been left is free for another process.',
    test: 'a session file is private, and a second process goes on in a copy',
    file: `${AGENT}/core/agent-session.js`,
    imports: { releaseSession: 'session-file.ts' },
    edits: [
      {
        find: 'cleanupSessionResources(this.sessionId);',
        replace: 'cleanupSessionResources(this.sessionId); releaseSession(this.sessionFile);',
      },
    ],
  },
  {
    reason: 'Pi aborts the turn before it says that it is quitting. An abort withdraws an ask, and quitting must not.',
    test: 'an ask survives a restart, and its answer reaches the resumed conversation',
    file: `${AGENT}/core/agent-session-runtime.js`,
    imports: { beginQuitting: 'guards.ts' },
    edits: [{ find: 'async dispose() {', replace: 'async dispose() { beginQuitting();' }],
  },
  {
    reason: "A new session gets a new model runtime, and headless agents are still using the last one's.",
    test: 'agents show in the Swarm pane, outlast /new, and stop with their commands',
    file: `${AGENT}/core/agent-session-runtime.js`,
    imports: { afterLanes: 'guards.ts' },
    edits: [
      { find: 'previousModelRuntime.dispose()', replace: 'afterLanes().then(() => previousModelRuntime.dispose())' },
    ],
  },
  ...[
    [
      'core/tools/truncate.js',
      'maxChars = GREP_MAX_LINE_LENGTH) {',
      'maxChars = GREP_MAX_LINE_LENGTH) { line = redacted(line);',
    ],
    [
      'core/tools/edit-diff.js',
      'return { diff, firstChangedLine };\n    }\n    catch',
      'return { diff: redacted(diff), firstChangedLine }; } catch',
    ],
    ['extensions/mcp/tools.js', 'await limitMcpContent(converted,', 'await limitMcpContent(redacted(converted),'],
    ['utils/output-files.js', 'await writeFile(path, data,', 'await writeFile(path, redacted(data),'],
  ].map(([file, find = '', replace = '']) => ({
    reason: 'Pi cuts, shows or saves this before the tool returns.',
    test: 'a planted secret is found nowhere on disk, on screen or on the wire',
    file: `${AGENT}/${file}`,
    imports: { redacted: 'redaction.ts' },
    edits: [{ find, replace }],
  })),
  {
    reason: 'What a `!` command prints goes to the screen, the session and the model.',
    test: 'a planted secret is found nowhere on disk, on screen or on the wire',
    file: `${AGENT}/core/bash-executor.js`,
    imports: { redactingSink: 'redaction.ts' },
    edits: [
      {
        find: '({ exitCode } = await operations.exec(command, cwd, { onData, signal: options?.signal }));',
        replace:
          'const sink = redactingSink(onData); ({ exitCode } = await operations.exec(command, cwd, { onData: sink.write, signal: options?.signal }).finally(sink.end));',
      },
    ],
  },
];
