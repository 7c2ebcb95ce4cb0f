# For `promtool test rules`. Each alert fires for the series that is ill, and not for the one that is well.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: up{job="gleaner", instance="ill"}
        values: 0x40
      - series: up{job="gleaner", instance="well"}
        values: 1 0 1x38
    alert_rule_test:
      - alertname: GleanerDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: { instance: ill, job: gleaner, severity: critical }
            exp_annotations: { summary: "ill does not answer scrapes." }

  - interval: 1m
    input_series:
      - series: gleaner_tenant_refusals_total{job="gleaner", instance="ill", tenant="north"}
        values: 0+6x40
      - series: gleaner_tenant_refusals_total{job="gleaner", instance="well", tenant="north"}
        values: 0+4x40
      - series: gleaner_tool_calls_total{job="gleaner", instance="ill"}
        values: 0+100x40
      - series: gleaner_tool_calls_total{job="gleaner", instance="well"}
        values: 0+100x40
    alert_rule_test:
      - alertname: GleanerOverloaded
        eval_time: 15m
        exp_alerts:
          - exp_labels: { instance: ill, severity: warning }
            exp_annotations: { summary: "ill refuses over 5% of calls as busy." }

  - interval: 1m
    input_series:
      - series: gleaner_tool_duration_seconds_bucket{job="gleaner", instance="ill", tool="read", le="10"}
        values: 0+90x40
      - series: gleaner_tool_duration_seconds_bucket{job="gleaner", instance="well", tool="read", le="10"}
        values: 0+99x40
      - series: gleaner_tool_duration_seconds_bucket{job="gleaner", instance="ill", tool="read", le="30"}
        values: 0+100x40
      - series: gleaner_tool_duration_seconds_bucket{job="gleaner", instance="well", tool="read", le="30"}
        values: 0+100x40
      - series: gleaner_tool_duration_seconds_bucket{job="gleaner", instance="ill", tool="read", le="+Inf"}
        values: 0+100x40
      - series: gleaner_tool_duration_seconds_bucket{job="gleaner", instance="well", tool="read", le="+Inf"}
        values: 0+100x40
    alert_rule_test:
      - alertname: GleanerSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: { instance: ill, severity: warning }
            exp_annotations: { summary: "One read in twenty on ill takes over 10 s." }

  - interval: 1m
    input_series:
      - series: gleaner_actor_restarts_total{job="gleaner", instance="ill", actor="fetcher"}
        values: 0 0 1x38
      - series: gleaner_actor_restarts_total{job="gleaner", instance="well", actor="fetcher"}
        values: 0x40
      - series: gleaner_actor_restarts_total{job="gleaner", instance="ill", actor="renderer"}
        values: 0x40
      - series: gleaner_actor_restarts_total{job="gleaner", instance="well", actor="renderer"}
        values: 0+1x40
    alert_rule_test:
      - alertname: GleanerActorCrashed
        eval_time: 3m
        exp_alerts:
          - exp_labels: { instance: ill, actor: fetcher, severity: warning }
            exp_annotations: { summary: "The fetcher of ill has crashed." }

  - interval: 1m
    input_series:
      - series: gleaner_renders_total{job="gleaner", instance="ill", outcome="crashed"}
        values: 0+20x40
      - series: gleaner_renders_total{job="gleaner", instance="well", outcome="crashed"}
        values: 0+5x40
      - series: gleaner_renders_total{job="gleaner", instance="ill", outcome="ok"}
        values: 0+100x40
      - series: gleaner_renders_total{job="gleaner", instance="well", outcome="ok"}
        values: 0+100x40
    alert_rule_test:
      - alertname: GleanerRendersFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: { instance: ill, severity: warning }
            exp_annotations: { summary: "Over 10% of the renders on ill lose their worker." }

  - interval: 1m
    input_series:
      - series: gleaner_fetches_total{job="gleaner", instance="ill", status="error"}
        values: 0+60x40
      - series: gleaner_fetches_total{job="gleaner", instance="well", status="error"}
        values: 0+20x40
      - series: gleaner_fetches_total{job="gleaner", instance="ill", status="2xx"}
        values: 0+40x40
      - series: gleaner_fetches_total{job="gleaner", instance="well", status="2xx"}
        values: 0+80x40
    alert_rule_test:
      - alertname: GleanerFetchesFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: { instance: ill, severity: critical }
            exp_annotations: { summary: "Most requests from ill get no answer." }

  - interval: 1m
    input_series:
      - series: gleaner_evictions_total{job="gleaner", instance="ill", kind="session"}
        values: 0+1x40
      - series: gleaner_evictions_total{job="gleaner", instance="well", kind="session"}
        values: 0 1x39
    alert_rule_test:
      - alertname: GleanerSessionsEvicted
        eval_time: 15m
        exp_alerts:
          - exp_labels: { instance: ill, severity: warning }
            exp_annotations: { summary: "ill keeps ending sessions to make room." }

  - interval: 1m
    input_series:
      - series: gleaner_budget_pinned_bytes{job="gleaner", instance="ill"}
        values: 70x40
      - series: gleaner_budget_pinned_bytes{job="gleaner", instance="well"}
        values: 30x40
      - series: gleaner_budget_limit_bytes{job="gleaner", instance="ill"}
        values: 100x40
      - series: gleaner_budget_limit_bytes{job="gleaner", instance="well"}
        values: 100x40
    alert_rule_test:
      - alertname: GleanerSessionMemoryHigh
        eval_time: 15m
        exp_alerts:
          - exp_labels: { instance: ill, job: gleaner, severity: warning }
            exp_annotations: { summary: "Sessions hold over 35% of the memory budget of ill." }

  - interval: 1m
    input_series:
      - series: gleaner_http_connections{job="gleaner", instance="ill"}
        values: 490x40
      - series: gleaner_http_connections{job="gleaner", instance="well"}
        values: 300x40
      - series: gleaner_http_connections_limit{job="gleaner", instance="ill"}
        values: 1000x40
      - series: gleaner_http_connections_limit{job="gleaner", instance="well"}
        values: 1000x40
    alert_rule_test:
      - alertname: GleanerConnectionsHigh
        eval_time: 15m
        exp_alerts:
          - exp_labels: { instance: ill, job: gleaner, severity: warning }
            exp_annotations: { summary: "ill has over 45% of its connections open." }

  - interval: 1m
    input_series:
      - series: gleaner_nats_unreachable{job="gleaner", instance="ill"}
        values: 1x40
      - series: gleaner_nats_unreachable{job="gleaner", instance="well"}
        values: 0 1 0x38
    alert_rule_test:
      - alertname: GleanerNatsUnreachable
        eval_time: 3m
        exp_alerts:
          - exp_labels: { instance: ill, job: gleaner, severity: critical }
            exp_annotations: { summary: "ill cannot reach NATS." }

  - interval: 1m
    input_series:
      - series: gleaner_crawl_frontier{crawl="ill"}
        values: 5x40
      - series: gleaner_crawl_frontier{crawl="well"}
        values: 5x40
      - series: gleaner_crawl_frontier{crawl=""}
        values: 5x40
      - series: gleaner_crawl_pages_total{crawl="ill"}
        values: 9x40
      - series: gleaner_crawl_pages_total{crawl="well"}
        values: 0+1x40
      - series: gleaner_crawl_pages_total{crawl=""}
        values: 9x40
    alert_rule_test:
      - alertname: GleanerCrawlStalled
        eval_time: 20m
        exp_alerts:
          - exp_labels: { crawl: ill, severity: warning }
            exp_annotations: { summary: "The job ill has work waiting, and reads nothing." }
