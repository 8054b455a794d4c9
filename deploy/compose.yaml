# REDIS_ADDR=redis://10.0.0.1:6379 docker compose -f deploy/compose.yaml up --build
# Nothing here asks for a password, so every port is bound to loopback.
name: redis-skew

services:
  exporter:
    build: ..
    environment:
      REDIS_ADDR: ${REDIS_ADDR:?set it to one node of your cluster, such as redis://10.0.0.1:6379}
      REDIS_USER:
      REDIS_PASSWORD:
    ports: ['127.0.0.1:10121:10121']
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.external-url=http://localhost:9090
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../alerts/redis-skew.rules.yml:/etc/prometheus/redis-skew.rules.yml:ro
      - prometheus:/prometheus
    ports: ['127.0.0.1:9090:9090']
    restart: unless-stopped

  alertmanager:
    image: prom/alertmanager:v0.28.1
    volumes:
      - ../alerts/alertmanager.example.yml:/etc/alertmanager/alertmanager.yml:ro
      - alertmanager:/alertmanager
    ports: ['127.0.0.1:9093:9093']
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      # Anyone may look, and there is no admin with a well-known password.
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: 'true'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /var/lib/grafana/dashboards/redis-skew-overview.json
    volumes:
      - ../grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ../grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../grafana/dashboards:/var/lib/grafana/dashboards:ro
    ports: ['127.0.0.1:3000:3000']
    restart: unless-stopped

volumes:
  prometheus:
  alertmanager:
