// Lists a server's tools and calls one with the official SDK, then prints both results as JSON.
// Usage: node typescript_sdk.js '{"name": TOOL, "arguments": {…}}' (URL | COMMAND [ARGUMENT...])
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [call, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "gleaner-tests", version: "1" });
const isRemote = command.startsWith("http://");
await client.connect(
  isRemote ? new StreamableHTTPClientTransport(new URL(command)) : new StdioClientTransport({ command, args }),
);
const { tools } = await client.listTools();
const result = await client.callTool(JSON.parse(call));
await client.close();
console.log(JSON.stringify({ server: client.getServerVersion(), tools, result }));
