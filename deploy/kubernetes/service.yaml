apiVersion: v1
kind: Service
metadata:
  name: redis-skew-exporter
spec:
  selector:
    app.kubernetes.io/name: redis-skew-exporter
  ports:
    - name: metrics
      port: 10121
      targetPort: metrics
