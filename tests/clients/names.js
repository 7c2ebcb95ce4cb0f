// Compares the roles and names of controls and headings in gleaner's snapshots with those in Chromium's accessibility
// tree, and prints the outcome as JSON.
// Usage: node names.js '{"gleaner": [PROGRAM, FLAG...], "pages": [{"url": URL, "ready": TEXT}...]}'
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { launch } from "./chromium.js";

const ROLES = new Set(
  `button checkbox combobox heading link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider
  spinbutton switch tab textbox treeitem`.split(/\s+/),
);

/** Chromium's own names for what ARIA has no role for. Their inner parts are its own too. */
const OWN_ROLES = {
  ColorWell: "textbox",
  Date: "textbox",
  DateTime: "textbox",
  InputTime: "textbox",
  DisclosureTriangle: "button",
  DisclosureTriangleGrouped: "button",
};

const entry = (role, name) => `${role} ${JSON.stringify(name.replace(/\s+/g, " ").trim())}`;

async function inChromium(browser, { url, ready }) {
  const page = await browser.newPage();
  await page.goto(url);
  const isReady = async () =>
    (await Promise.all(page.frames().map((frame) => frame.getByText(ready).count()))).some(Boolean);
  for (let tries = 0; ready && tries < 100 && !(await isReady()); tries++) await page.waitForTimeout(100);
  await page.waitForTimeout(ready ? 500 : 0);
  const session = await page.context().newCDPSession(page);
  const [entries, frames] = [[], [(await session.send("Page.getFrameTree")).frameTree]];
  for (const { frame, childFrames = [] } of frames) {
    frames.push(...childFrames);
    const { nodes } = await session.send("Accessibility.getFullAXTree", { frameId: frame.id });
    const [byId, pending] = [new Map(nodes.map((node) => [node.nodeId, node])), nodes.slice(0, 1)];
    for (const { ignored, role, name, childIds = [] } of pending) {
      const own = OWN_ROLES[role?.value] ?? role?.value;
      if (!ignored && ROLES.has(own)) entries.push(entry(own, name?.value ?? ""));
      if (!(own === "textbox" && role.value !== own)) pending.push(...childIds.flatMap((id) => byId.get(id) ?? []));
    }
  }
  await page.close();
  return entries;
}

async function inGleaner(client, { url, ready }) {
  const call = async (name, given) =>
    (await client.callTool({ name: `browser_${name}`, arguments: given })).content[0].text;
  await call("navigate", { url });
  if (ready) await call("wait_for", { text: ready, time: 10 }).then(() => call("wait_for", { time: 0.5 }));
  const lines = (await call("snapshot", { mode: "full" })).matchAll(/^ *- (\w+)(?: ("(?:[^"\\]|\\.)*"))?/gm);
  return [...lines]
    .filter(([, role]) => ROLES.has(role))
    .map(([, role, name = '""']) => entry(role, JSON.parse(name.replace(/\\([^"\\u])/g, "$1"))));
}

const {
  gleaner: [command, ...flags],
  pages,
} = JSON.parse(process.argv[2]);
const [client, browser, outcomes] = [new Client({ name: "names", version: "1" }), await launch(), []];
await client.connect(new StdioClientTransport({ command, args: [...flags, "--tools=browser", "--max-tokens=200000"] }));
try {
  for (const page of pages) {
    const [expected, extra] = [await inChromium(browser, page), await inGleaner(client, page)];
    const missing = expected.filter((own) => !extra.includes(own) || !extra.splice(extra.indexOf(own), 1));
    outcomes.push({ url: page.url, count: expected.length, missing, extra });
  }
  console.log(JSON.stringify(outcomes));
} finally {
  await Promise.all([client.close(), browser.close()]);
}
