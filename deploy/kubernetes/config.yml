# Replace this with your clusters. The keys of the Secret "redis-skew-exporter" are files in /etc/redis-skew-secrets.
clusters:
  - name: main
    seeds: ['redis://redis:6379']
    # password_file: /etc/redis-skew-secrets/main
