// Prints the dashboard. `npm run dashboard` writes it to where Grafana is provisioned from.

import * as common from "@grafana/grafana-foundation-sdk/common";
import * as dashboard from "@grafana/grafana-foundation-sdk/dashboard";
import * as prometheus from "@grafana/grafana-foundation-sdk/prometheus";
import * as stat from "@grafana/grafana-foundation-sdk/stat";
import * as timeseries from "@grafana/grafana-foundation-sdk/timeseries";

const SOURCE = { type: "prometheus", uid: "gleaner-prometheus" };

/** A value has one colour wherever it appears. */
const COLOURS = {
  green: ["ok", "2xx", "kept"],
  orange: ["busy", "budget_hit", "4xx", "skipped"],
  red: ["internal", "crashed", "error", "failed", "limit"],
  purple: ["timeout", "killed", "5xx"],
};

/** @typedef {Record<string, string>} Queries Each query by its legend. */

/** @param {string} series @param {string} [labels] @returns {string} */
const rate = (series, labels) => `sum${labels ? ` by (${labels}) ` : ""}(rate(${series}[$__rate_interval]))`;

/** @param {number} share @param {string} histogram @param {string} [labels] @returns {string} */
const quantile = (share, histogram, labels = "le") =>
  `histogram_quantile(${share}, ${rate(`${histogram}_bucket`, labels)})`;

/** @param {string} histogram @returns {Queries} */
const quantiles = (histogram) =>
  Object.fromEntries([50, 95, 99].map((percent) => [`p${percent}`, quantile(percent / 100, histogram)]));

/** @param {string} series @param {string} label @returns {string} */
const events = (series, label) => `sum by (${label}) (increase(${series}[$__rate_interval]))`;

/** @param {string} part @param {string} whole @returns {string} */
const ratio = (part, whole) => `(${rate(part)} or vector(0)) / ${rate(whole)}`;

/** @param {Queries} queries @returns {prometheus.DataqueryBuilder[]} */
const targets = (queries) =>
  Object.entries(queries).map(([legend, query], index) =>
    new prometheus.DataqueryBuilder().refId("ABCDEF"[index]).expr(query).legendFormat(legend),
  );

/**
 * One figure, which turns orange and then red at its `limits`.
 * @param {string} title @param {string} unit @param {string} query @param {number[]} [limits]
 * @returns {stat.PanelBuilder}
 */
function figure(title, unit, query, limits = []) {
  const steps = limits.map((value, index) => ({ value, color: index + 1 < limits.length ? "orange" : "red" }));
  const thresholds = new dashboard.ThresholdsConfigBuilder()
    .mode(dashboard.ThresholdsMode.Absolute)
    .steps([{ value: null, color: limits.length > 0 ? "green" : "text" }, ...steps]);
  return new stat.PanelBuilder()
    .title(title)
    .datasource(SOURCE)
    .targets(targets({ [title]: query }))
    .unit(unit)
    .thresholds(thresholds)
    .reduceOptions(new common.ReduceDataOptionsBuilder().calcs(["lastNotNull"]))
    .span(4)
    .height(4);
}

/**
 * @param {string} title @param {string} description @param {string} unit @param {Queries} queries
 * @returns {timeseries.PanelBuilder}
 */
function lines(title, description, unit, queries) {
  const panel = new timeseries.PanelBuilder()
    .title(title)
    .description(description)
    .datasource(SOURCE)
    .targets(targets(queries))
    .unit(unit)
    .min(0)
    .lineWidth(2)
    .showPoints(common.VisibilityMode.Never)
    .legend(new common.VizLegendOptionsBuilder().showLegend(true).placement(common.LegendPlacement.Bottom))
    .tooltip(
      new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi).sort(common.SortOrder.Descending),
    )
    .span(8)
    .height(8);
  for (const [fixedColor, names] of Object.entries(COLOURS)) {
    panel.overrideByRegexp(`/^(${names.join("|")})$/`, [{ id: "color", value: { mode: "fixed", fixedColor } }]);
  }
  return panel;
}

/** For series that are parts of a whole. @type {typeof lines} */
const stack = (...panel) =>
  lines(...panel)
    .lineWidth(1)
    .fillOpacity(40)
    .stacking(new common.StackingConfigBuilder().mode(common.StackingMode.Normal));

const CALLS = "gleaner_tool_calls_total";

const fleet = [
  figure("Nodes up", "none", 'sum(up{job="gleaner"})'),
  figure("Calls", "reqps", rate(CALLS)),
  figure("Refused as busy", "percentunit", ratio(`${CALLS}{outcome="busy"}`, CALLS), [0.01, 0.05]),
  figure("Internal errors", "percentunit", ratio(`${CALLS}{outcome="internal"}`, CALLS), [0.001, 0.01]),
  figure("p95 of a call", "s", quantile(0.95, "gleaner_tool_duration_seconds"), [5, 10]),
  figure("Sessions", "none", "sum(gleaner_sessions)"),
  stack("Calls by outcome", "All but ok are error codes. Most are a site's or a caller's fault.", "reqps", {
    "{{outcome}}": rate(CALLS, "outcome"),
  }),
  stack("Calls by tool", "Calls that ended, whatever their outcome.", "reqps", { "{{tool}}": rate(CALLS, "tool") }),
  lines("p95 by tool", "From a call's arrival to its reply. Refusals are left out.", "s", {
    "{{tool}}": quantile(0.95, "gleaner_tool_duration_seconds", "le, tool"),
  }),
  stack("Calls in flight by tenant", "Running or waiting. A node takes --max-in-flight.", "none", {
    "{{tenant}}": "sum by (tenant) (gleaner_tenant_calls_in_flight)",
  }),
  lines("Refusals", "Each tenant's busy replies, and requests turned down before MCP.", "reqps", {
    "{{tenant}}": rate("gleaner_tenant_refusals_total", "tenant"),
    "HTTP {{status}}": rate("gleaner_http_refusals_total", "status"),
  }),
  lines("Tokens returned", "Estimated tokens of page text, each second.", "short", {
    tokens: rate("gleaner_output_tokens_total"),
  }),
  stack("CPU", "In cores.", "none", {
    server: rate('process_cpu_seconds_total{job="gleaner"}'),
    workers: rate("gleaner_worker_cpu_seconds_total"),
  }),
  stack("Memory", "Resident. What workers share with the server counts once.", "bytes", {
    server: 'sum(process_resident_memory_bytes{job="gleaner"})',
    workers: "sum(gleaner_worker_memory_bytes)",
  }),
  lines("Memory budget", "Caches give way near the limit. What sessions hold does not.", "bytes", {
    used: "sum(gleaner_budget_used_bytes)",
    "held by sessions": "sum(gleaner_budget_pinned_bytes)",
    limit: "sum(gleaner_budget_limit_bytes)",
  }),
  lines("Cache hits", "The share of look-ups in each cache.", "percentunit", {
    "{{cache}}": `1 - ${rate('gleaner_cache_lookups_total{result="miss"}', "cache")} / ${rate("gleaner_cache_lookups_total", "cache")}`,
  }).max(1),
  lines("Connections", "Clients' connections, and all descriptors.", "none", {
    connections: "sum(gleaner_http_connections)",
    descriptors: 'sum(process_open_fds{job="gleaner"})',
  }),
  stack(
    "Restarts",
    "A renderer is a worker that died, and an extension one that hung or died. Any other is a bug.",
    "none",
    {
      "{{actor}}": events("gleaner_actor_restarts_total", "actor"),
    },
  ),
];

const renderers = [
  stack("Renders by outcome", "With the actions and waits of live tabs.", "reqps", {
    "{{outcome}}": rate("gleaner_renders_total", "outcome"),
  }).span(12),
  lines("Render time", "With the wait for a worker.", "s", quantiles("gleaner_render_duration_seconds")).span(12),
  stack("Workers", "Busy ones compute, waiting ones want the network, and idle ones are kept for a site.", "none", {
    "{{state}}": "sum by (state) (gleaner_renderers)",
    "live tabs": "sum(gleaner_live_tabs)",
  }).span(12),
  stack("Evictions", "An evicted tab loses its scripts' state, and an evicted session its sign-in.", "none", {
    "{{kind}}": events("gleaner_evictions_total", "kind"),
  }).span(12),
];

// A job's counts pass to the unnamed series when it stops, so they are summed before the rate is taken.
const PAGES_BY_NODE = "(sum by (instance, outcome) (gleaner_crawl_pages_total))[$__rate_interval:]";

const crawls = [
  stack("Pages by outcome", "Of all crawls and maps, each second.", "short", {
    "{{outcome}}": `sum by (outcome) (rate(${PAGES_BY_NODE}))`,
  }),
  stack("Pages by node", "Nodes that share a job should have like parts.", "short", {
    "{{instance}}": `sum by (instance) (rate(${PAGES_BY_NODE}))`,
  }),
  lines("Frontier", "Addresses that wait, by job. The calls of map and crawl have no name.", "short", {
    "job {{crawl}}": "max by (crawl) (gleaner_crawl_frontier)",
  }),
  stack("Requests to sites", "For reads and crawls alike.", "reqps", {
    "{{status}}": rate("gleaner_fetches_total", "status"),
  }).span(6),
  lines("Time for a request", "A turn is the wait for a host's rate limit or slots.", "s", {
    ...quantiles("gleaner_fetch_duration_seconds"),
    "p95 of a turn": quantile(0.95, "gleaner_limiter_wait_seconds"),
  }).span(6),
  lines("Received", "Before decompression.", "Bps", { bodies: rate("gleaner_fetch_bytes_total") }).span(6),
  figure("Nodes without NATS", "none", "sum(gleaner_nats_unreachable)", [1]).span(6).height(8),
];

const board = new dashboard.DashboardBuilder("gleaner")
  .uid("gleaner")
  .tags(["gleaner"])
  .refresh("30s")
  .time({ from: "now-1h", to: "now" })
  .tooltip(dashboard.DashboardCursorSync.Crosshair)
  .withVariable(new dashboard.AdHocVariableBuilder("filter").label("Filter").datasource(SOURCE));
let id = 0;
for (const [title, panels] of Object.entries({ Fleet: fleet, Renderers: renderers, Crawls: crawls })) {
  board.withRow(new dashboard.RowBuilder(title).id(++id));
  panels.forEach((panel) => board.withPanel(panel.id(++id)));
}
console.log(JSON.stringify(board.build(), null, 2));
