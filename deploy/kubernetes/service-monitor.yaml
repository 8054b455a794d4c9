apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: redis-skew-exporter
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: redis-skew-exporter
  endpoints:
    - port: metrics
      interval: 15s
