// The Chromium on PATH, able to reach loopback and nothing else.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function launch(flags = [], host = "127.0.0.1") {
  const folders = process.env.PATH.split(delimiter);
  const executablePath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error(`This needs one of ${NAMES.join(", ")} on PATH. scripts/test installs it.`);
  return chromium.launch({
    executablePath,
    args: [`--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${host}`, ...flags],
  });
}
