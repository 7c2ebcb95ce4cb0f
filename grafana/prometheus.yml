global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # The dashboard and the alerts know gleaner's nodes by this name.
  - job_name: gleaner
    static_configs:
      - targets: ["gleaner:8931"]
      - targets: ["worker-1:9464", "worker-2:9464"]
