// Lists a server's tools and reads one page with the official SDK, then prints both results as JSON.
// Usage: node typescript_sdk.js URL COMMAND [ARGUMENT...]
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [url, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "gleaner-tests", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));
const { tools } = await client.listTools();
const result = await client.callTool({ name: "read", arguments: { url } });
await client.close();
console.log(JSON.stringify({ server: client.getServerVersion(), tools, result }));
