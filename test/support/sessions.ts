import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

let lastEntry = 0;

/** One line of a Pi session file. */
export function entryLine(role, text, at = Date.now()) {
  const message = { role, content: [{ type: 'text', text }], timestamp: at };
  const id = (++lastEntry).toString(16).padStart(8, '0');
  return `${JSON.stringify({ type: 'message', id, parentId: null, timestamp: new Date(at), message })}\n`;
}

/** A session as Pi saves it, with the texts said in turn by the user and the agent. Gives its path. */
export function writeSession(
  { agentDir, project },
  texts,
  { cwd = project, at = Date.now() - 3_600_000, folder } = {},
) {
  const id = randomUUID();
  const parent = folder ?? join(agentDir, 'sessions', `--${cwd.slice(1).replace(/[/\\:]/g, '-')}--`);
  const path = join(parent, `${new Date(at).toISOString().replace(/[:.]/g, '-')}_${id}.jsonl`);
  const header = `${JSON.stringify({ type: 'session', version: 3, id, timestamp: new Date(at), cwd })}\n`;
  mkdirSync(parent, { recursive: true });
  writeFileSync(
    path,
    header + texts.map((text, index) => entryLine(index % 2 ? 'assistant' : 'user', text, at + index)).join(''),
  );
  return path;
}

/** A front end with short ways to store and search. */
export function remembering({ call, ...rest }) {
  const search = async (query, more = {}) => (await call('memory_search', { query, ...more })).results;
  return {
    ...rest,
    call,
    search,
    store: async (content, more = {}) => (await call('memory_store', { content, ...more })).id,
    texts: async (query, more) => (await search(query, more)).map(({ text }) => text),
    triplet: (subject, predicate, object, more = {}) => call('triplet_store', { subject, predicate, object, ...more }),
    graph: async (more = {}) =>
      (await call('triplet_list', more)).items.map(({ text, stale }) => (stale ? `${text} (stale)` : text)),
  };
}
