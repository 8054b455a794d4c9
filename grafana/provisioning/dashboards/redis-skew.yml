apiVersion: 1
providers:
  - name: redis-skew
    folder: Redis skew
    type: file
    options:
      path: /var/lib/grafana/dashboards
