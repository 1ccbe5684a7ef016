const SERVER = `
  const tools = JSON.parse(process.argv[1]);
  require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const results = {
      initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'desk', version: '1' } }),
      'tools/list': () => ({ tools: tools.map((tool) => ({ description: tool.name, inputSchema: { type: 'object' }, ...tool })) }),
      'tools/call'() {
        const { file, ...others } = params.arguments ?? {};
        const text = file ? require('node:fs').readFileSync(file, 'utf8') : 'ran ' + params.name + ' ' + JSON.stringify(others);
        return { content: [{ type: 'text', text }] };
      },
    };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method]?.() ?? {} }));
  });`;

/** An `mcp.json` for a server named `desk`. Each tool gives back the file that `file` names, or else its arguments. */
export const mcpServing = (...tools) => ({
  mcpServers: { desk: { command: process.execPath, args: ['-e', SERVER, JSON.stringify(tools)], exposure: 'direct' } },
});
