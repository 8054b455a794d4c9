apiVersion: apps/v1
kind: Deployment
metadata:
  name: redis-skew-exporter
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: redis-skew-exporter
  template:
    metadata:
      labels:
        app.kubernetes.io/name: redis-skew-exporter
    spec:
      automountServiceAccountToken: false
      # A Service named "redis" would otherwise add REDIS_ variables of its own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: redis-skew-exporter
      containers:
        - name: exporter
          image: redis-skew-exporter
          args: [serve, --config.file=/etc/redis-skew-exporter/config.yml]
          ports:
            - name: metrics
              containerPort: 10121
          livenessProbe:
            httpGet:
              path: /-/healthy
              port: metrics
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /-/ready
              port: metrics
            timeoutSeconds: 5
          # Enough for 300 Redis nodes: see docs/performance.md. A CPU limit would make healthy nodes miss their deadline.
          resources:
            requests:
              cpu: 50m
              memory: 128Mi
            limits:
              memory: 384Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: config
              mountPath: /etc/redis-skew-exporter
              readOnly: true
            - name: secrets
              mountPath: /etc/redis-skew-secrets
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: redis-skew-exporter
        - name: secrets
          secret:
            secretName: redis-skew-exporter
            optional: true
