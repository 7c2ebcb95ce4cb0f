// Runs the reference MCP server over HTTP on a free loopback port, and writes its origin to standard error.
import { Server } from "node:net";

// It takes a port alone, and would listen on every address.
const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.error(`listening on http://127.0.0.1:${this.address().port}`));
};
await import("@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js");
