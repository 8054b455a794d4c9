# For compose.yaml, whose service names are the host names here.
global:
  scrape_interval: 15s
rule_files: [redis-skew.rules.yml]
scrape_configs:
  - job_name: redis-skew
    static_configs:
      - targets: ['exporter:10121']
alerting:
  alertmanagers:
    - static_configs:
        - targets: ['alertmanager:9093']
