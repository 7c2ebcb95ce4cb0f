// Runs the MCP conformance suite. It imports `globSync`, which Node.js 20 lacks and no server scenario calls.

import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

const FS = 'data:text/javascript,export * from "node:fs"; export const globSync = undefined';

export const resolve = (name, context, next) =>
  next(name === "fs" && context.parentURL.includes("/conformance/dist/") ? FS : name, context);

if (isMainThread) {
  register(import.meta.url);
  await import("@modelcontextprotocol/conformance/dist/index.js");
}
