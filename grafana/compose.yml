# A server, two crawl nodes, NATS, Prometheus and Grafana on one machine. It needs a file named tokens beside it.
name: gleaner

x-node: &node
  build: ..
  environment:
    GLEANER_LOG_FORMAT: json
    GLEANER_LOG_LEVEL: info
    GLEANER_NATS_URL: nats://nats:4222
  restart: unless-stopped
  # Longer than --timeout-tool, so that the calls in flight can finish.
  stop_grace_period: 60s

services:
  gleaner:
    <<: *node
    command: serve --listen 0.0.0.0:8931 --auth-tokens /run/secrets/tokens --allowed-hosts gleaner
    ports: ["127.0.0.1:8931:8931"]
    secrets: [tokens]
    volumes: ["state:/var/lib/gleaner"]

  worker-1: &worker
    <<: *node
    command: worker --metrics-listen 0.0.0.0:9464

  worker-2: *worker

  nats:
    image: nats:2
    command: --jetstream --store_dir /data
    restart: unless-stopped
    volumes: ["nats:/data"]

  prometheus:
    image: prom/prometheus
    restart: unless-stopped
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/gleaner.json
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped
    volumes: ["./provisioning:/etc/grafana/provisioning:ro"]

secrets:
  tokens: { file: ./tokens }

volumes:
  nats:
  prometheus:
  state:
