# Skew alone is a ticket. A shard that is also full or saturated is a page.
route:
  receiver: tickets
  # A hot key raises CPU and bandwidth together. They arrive as one notification.
  group_by: [cluster, namespace, redis_cluster, shard]
  group_wait: 1m
  repeat_interval: 24h
  routes:
    - matchers: ['alertname=~"RedisSkew.+"', 'severity="critical"']
      receiver: pager
      group_wait: 10s
      repeat_interval: 4h

# A page names the same culprits as the warning that it replaces.
inhibit_rules:
  - source_matchers: ['alertname="RedisSkewShardFull"']
    target_matchers: ['alertname=~"RedisSkewMemory|RedisSkewCrowded|RedisSkewShardFilling"']
    equal: [job, cluster, namespace, redis_cluster, shard]
  - source_matchers: ['alertname="RedisSkewShardSaturated"']
    target_matchers: ['alertname="RedisSkewCPU"']
    equal: [job, cluster, namespace, redis_cluster, shard]

# Nothing is sent until you add a channel to each, such as slack_configs or pagerduty_configs.
receivers:
  - name: tickets
  - name: pager
