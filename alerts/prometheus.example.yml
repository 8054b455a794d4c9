# Prometheus beside one exporter and one Alertmanager: prometheus --config.file=alerts/prometheus.example.yml
global:
  scrape_interval: 15s

rule_files:
  - redis-skew.rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [127.0.0.1:9093]

scrape_configs:
  # List both exporters of an HA pair in this one job, so that they raise one alert.
  - job_name: redis-skew
    static_configs:
      - targets: [127.0.0.1:10121]
