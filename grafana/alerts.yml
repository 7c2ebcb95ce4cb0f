# docs/operations.md says what to do about each.
groups:
  - name: gleaner
    rules:
      - alert: GleanerDown
        expr: up{job="gleaner"} < 1
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} does not answer scrapes." }

      - alert: GleanerOverloaded
        expr: >-
          sum by (instance) (rate(gleaner_tenant_refusals_total[5m]))
          / sum by (instance) (rate(gleaner_tool_calls_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} refuses over 5% of calls as busy." }

      - alert: GleanerSlow
        expr: >-
          histogram_quantile(0.95, sum by (instance, le) (rate(gleaner_tool_duration_seconds_bucket{tool="read"}[5m])))
          > 10
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "One read in twenty on {{ $labels.instance }} takes over 10 s." }

      - alert: GleanerActorCrashed
        expr: sum by (instance, actor) (increase(gleaner_actor_restarts_total{actor!="renderer"}[15m])) > 0
        labels: { severity: warning }
        annotations: { summary: "The {{ $labels.actor }} of {{ $labels.instance }} has crashed." }

      - alert: GleanerRendersFailing
        expr: >-
          sum by (instance) (rate(gleaner_renders_total{outcome=~"crashed|killed|no_worker"}[5m]))
          / sum by (instance) (rate(gleaner_renders_total[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Over 10% of the renders on {{ $labels.instance }} lose their worker." }

      - alert: GleanerFetchesFailing
        expr: >-
          sum by (instance) (rate(gleaner_fetches_total{status="error"}[5m]))
          / sum by (instance) (rate(gleaner_fetches_total[5m])) > 0.5
        for: 10m
        labels: { severity: critical }
        annotations: { summary: "Most requests from {{ $labels.instance }} get no answer." }

      - alert: GleanerSessionsEvicted
        expr: sum by (instance) (increase(gleaner_evictions_total{kind="session"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} keeps ending sessions to make room." }

      - alert: GleanerSessionMemoryHigh
        expr: gleaner_budget_pinned_bytes / gleaner_budget_limit_bytes > 0.35
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Sessions hold over 35% of the memory budget of {{ $labels.instance }}." }

      - alert: GleanerConnectionsHigh
        expr: gleaner_http_connections / gleaner_http_connections_limit > 0.45
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "{{ $labels.instance }} has over 45% of its connections open." }

      - alert: GleanerNatsUnreachable
        expr: gleaner_nats_unreachable > 0
        for: 2m
        labels: { severity: critical }
        annotations: { summary: "{{ $labels.instance }} cannot reach NATS." }

      - alert: GleanerCrawlStalled
        expr: >-
          (sum by (crawl) (rate(gleaner_crawl_pages_total[15m])) and on (crawl) gleaner_crawl_frontier{crawl!=""} > 0)
          <= 0
        for: 15m
        labels: { severity: warning }
        annotations: { summary: "The job {{ $labels.crawl }} has work waiting, and reads nothing." }
