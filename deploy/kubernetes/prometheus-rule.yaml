# Written by `redis-skew-exporter rules`. Change its flags, not this file.

apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: redis-skew-exporter
spec:
  groups:
    - name: redis-skew
      interval: 15s
      rules:
        - record: node:redis_skew:silent_primary
          expr: |-
            max by (job, namespace, cluster, redis_cluster, redis_node) (redis_skew_node_up) == 0
            unless on (job, namespace, cluster, redis_cluster, redis_node) (redis_skew_node_info{role="replica"} or redis_skew_node_info{shard=""})
        - record: cluster:redis_skew:answering
          expr: max by (job, namespace, cluster, redis_cluster) (redis_skew_cluster_up) == 1 unless ignoring (redis_node) node:redis_skew:silent_primary
        - record: shard:redis_skew:fullness
          expr: max by (job, namespace, cluster, redis_cluster, shard) (redis_skew_shard_fullness_ratio)
        - record: shard:redis_skew:hours_left
          expr: |-
            (1 - (shard:redis_skew:fullness < 0.95)) / (3600 * deriv(shard:redis_skew:fullness[10m]) > 0) < 48
            unless shard:redis_skew:fullness <= (max_over_time(shard:redis_skew:fullness[5h30m:3m] offset 30m) < 0.9)
        - record: shard:redis_skew:over
          labels:
            alert: RedisSkewMemory
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (
              redis_skew_ratio{resource="memory"} > 1.2
              and ignoring (resource) redis_skew_memory_excess_bytes > 67108864
            )
        - record: shard:redis_skew:over
          labels:
            alert: RedisSkewCPU
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (
              redis_skew_ratio{resource="cpu"} > 1.2
              and ignoring (resource) redis_skew_cpu_excess_cores > 0.05
            )
        - record: shard:redis_skew:over
          labels:
            alert: RedisSkewBandwidth
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (
              redis_skew_ratio{resource="bandwidth"} > 1.2
              and ignoring (resource) redis_skew_bandwidth_excess_bytes_per_second > 1048576
            )
        - record: shard:redis_skew:over
          labels:
            alert: RedisSkewConnections
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (
              redis_skew_ratio{resource="connections"} > 1.2
              and ignoring (resource) redis_skew_connections_excess > 500
            )
        - record: shard:redis_skew:over
          labels:
            alert: RedisSkewCrowded
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (
              redis_skew_shard_crowding_ratio > 1.2
            )
        - record: shard:redis_skew:tight
          expr: group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_shard_fullness_ratio >= 0.9 or redis_skew_shard_fullness_ratio and ignoring (shard, resource) (redis_skew_ratio{resource="evictions"} > 0 or rate(redis_skew_node_oom_errors_total[3m]) > 0))
        - record: shard:redis_skew:cornered
          expr: shard:redis_skew:tight and ignoring (shard) 2 * count without (shard) (shard:redis_skew:tight) - 1 <= count without (shard) (group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_ratio{resource="memory"}))
        - record: shard:redis_skew:over
          labels:
            alert: RedisSkewShardFull
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (
              (redis_skew_shard_fullness_ratio >= 0.95 or redis_skew_shard_fullness_ratio and ignoring (shard, resource) (redis_skew_ratio{resource="evictions"} > 0 or rate(redis_skew_node_oom_errors_total[3m]) > 0))
              and on (job, namespace, cluster, redis_cluster, shard) shard:redis_skew:cornered
            )
        - record: shard:redis_skew:doomed
          expr: shard:redis_skew:hours_left < 5 or shard:redis_skew:tight
        - record: shard:redis_skew:over
          labels:
            alert: RedisSkewShardFilling
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (
              shard:redis_skew:hours_left < 4 and ignoring (shard) 2 * count without (shard) (shard:redis_skew:doomed) - 1 <= count without (shard) (group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_ratio{resource="memory"}))
              and shard:redis_skew:fullness >= ignoring (shard) group_left () quantile without (shard) (0.5, shard:redis_skew:fullness) and shard:redis_skew:fullness offset 30m
            )
        - record: shard:redis_skew:over
          labels:
            alert: RedisSkewShardSaturated
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (
              redis_skew_shard_cpu_cores >= 0.9
              and ignoring (resource) redis_skew_ratio{resource="cpu"} > 1.2
              and ignoring (resource) redis_skew_cpu_excess_cores > 0.05
            )
        - record: shard:redis_skew:since
          expr: min by (job, namespace, cluster, redis_cluster, shard, alert) (label_replace(ALERTS_FOR_STATE{alertname=~"RedisSkew.+", shard!=""}, "alert", "$1", "alertname", "(.+)"))
        - record: shard:redis_skew:renamed
          expr: |-
            group without (alert) (shard:redis_skew:since) and ignoring (shard) cluster:redis_skew:answering
            unless on (job, namespace, cluster, redis_cluster, shard) (redis_skew_node_info{role="primary"} or redis_skew_ratio)
        - record: shard:redis_skew:moved
          expr: |-
            shard:redis_skew:moved and shard:redis_skew:since
            or (time() + 0 * shard:redis_skew:since) and ignoring (alert) (shard:redis_skew:renamed or shard:redis_skew:since and on (job, namespace, cluster, redis_cluster) redis_skew_cluster_resharding == 1)
        - record: shard:redis_skew:carried
          expr: |-
            max without (shard) (shard:redis_skew:over) + ignoring (shard) group_right ()
            0 * (shard:redis_skew:moved < ignoring (shard) group_left () max without (shard) (shard:redis_skew:since and shard:redis_skew:over or shard:redis_skew:over + Inf))
            unless shard:redis_skew:over
        - record: shard:redis_skew:waning
          expr: (shard:redis_skew:warning or shard:redis_skew:critical) unless shard:redis_skew:over unless shard:redis_skew:carried
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewMemory
          expr: |-
            min by (job, namespace, cluster, redis_cluster, shard) (
              0 * (redis_skew_ratio{resource="memory"} > 1.1
              and ignoring (resource) redis_skew_memory_excess_bytes > 33554432)
              or (redis_skew_ratio{resource="memory"} or redis_skew_shard_refilling) ^ 0
            ) and ignoring (alert) shard:redis_skew:waning{alert="RedisSkewMemory"}
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewCPU
          expr: |-
            min by (job, namespace, cluster, redis_cluster, shard) (
              0 * (redis_skew_ratio{resource="cpu"} > 1.1
              and ignoring (resource) redis_skew_cpu_excess_cores > 0.025)
              or (redis_skew_ratio{resource="cpu"}) ^ 0
            ) and ignoring (alert) shard:redis_skew:waning{alert="RedisSkewCPU"}
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewBandwidth
          expr: |-
            min by (job, namespace, cluster, redis_cluster, shard) (
              0 * (redis_skew_ratio{resource="bandwidth"} > 1.1
              and ignoring (resource) redis_skew_bandwidth_excess_bytes_per_second > 524288)
              or (redis_skew_ratio{resource="bandwidth"}) ^ 0
            ) and ignoring (alert) shard:redis_skew:waning{alert="RedisSkewBandwidth"}
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewConnections
          expr: |-
            min by (job, namespace, cluster, redis_cluster, shard) (
              0 * (redis_skew_ratio{resource="connections"} > 1.1
              and ignoring (resource) redis_skew_connections_excess > 250)
              or (redis_skew_ratio{resource="connections"}) ^ 0
            ) and ignoring (alert) shard:redis_skew:waning{alert="RedisSkewConnections"}
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewCrowded
          expr: |-
            min by (job, namespace, cluster, redis_cluster, shard) (
              0 * (redis_skew_shard_crowding_ratio > 1.1)
              or (redis_skew_ratio{resource="memory"} or redis_skew_shard_refilling) ^ 0
            ) and ignoring (alert) shard:redis_skew:waning{alert="RedisSkewCrowded"}
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewShardFull
          expr: |-
            min by (job, namespace, cluster, redis_cluster, shard) (
              0 * (shard:redis_skew:cornered)
              or (redis_skew_ratio{resource="memory"} or redis_skew_shard_refilling) ^ 0
            ) and ignoring (alert) shard:redis_skew:waning{alert="RedisSkewShardFull"}
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewShardFilling
          expr: |-
            min by (job, namespace, cluster, redis_cluster, shard) (
              0 * (shard:redis_skew:hours_left < 5 and ignoring (shard) 2 * count without (shard) (shard:redis_skew:doomed) - 1 <= count without (shard) (group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_ratio{resource="memory"})))
              or (shard:redis_skew:fullness) ^ 0
            ) and ignoring (alert) shard:redis_skew:waning{alert="RedisSkewShardFilling"}
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewShardSaturated
          expr: |-
            min by (job, namespace, cluster, redis_cluster, shard) (
              0 * (redis_skew_shard_cpu_cores >= 0.8
              and ignoring (resource) redis_skew_ratio{resource="cpu"} > 1.1
              and ignoring (resource) redis_skew_cpu_excess_cores > 0.025)
              or (redis_skew_ratio{resource="cpu"}) ^ 0
            ) and ignoring (alert) shard:redis_skew:waning{alert="RedisSkewShardSaturated"}
        - record: shard:redis_skew:warning
          expr: |-
            (shard:redis_skew:carried or last_over_time(shard:redis_skew:over[1h]) or last_over_time(shard:redis_skew:carried[1h]))
            and (
              shard:redis_skew:over{alert=~"RedisSkew(Memory|CPU|Bandwidth|Connections|Crowded|ShardFilling)"} and count_over_time((shard:redis_skew:over unless on (job, namespace, cluster, redis_cluster) redis_skew_cluster_resharding == 1)[20m:15s]) >= 60
              or shard:redis_skew:warning
                unless sum_over_time(shard:redis_skew:easing[10m:15s]) >= 28
                unless count_over_time(shard:redis_skew:easing[1h:15s]) >= 220
                unless (shard:redis_skew:warning and ignoring (alert) (shard:redis_skew:renamed and shard:redis_skew:renamed offset 1m) unless last_over_time(shard:redis_skew:carried[7m]))
            )
        - record: shard:redis_skew:critical
          expr: |-
            (shard:redis_skew:carried or last_over_time(shard:redis_skew:over[20m]) or last_over_time(shard:redis_skew:carried[20m]))
            and (
              shard:redis_skew:over{alert=~"RedisSkew(ShardFull|ShardSaturated)"} and (
                count_over_time(shard:redis_skew:over[6m40s:5s]) >= 60
                or shard:redis_skew:over and ignoring (shard) count_over_time(group without (shard) (shard:redis_skew:over)[6m40s:5s]) >= 60
                  and on (job, namespace, cluster, redis_cluster) redis_skew_cluster_resharding == 1 unless ignoring (shard) shard:redis_skew:critical
              )
              or shard:redis_skew:critical
                unless sum_over_time(shard:redis_skew:easing[3m20s:5s]) >= 28
                unless count_over_time(shard:redis_skew:easing[20m:5s]) >= 220
                unless (shard:redis_skew:critical and ignoring (alert) (shard:redis_skew:renamed and shard:redis_skew:renamed offset 1m) unless last_over_time(shard:redis_skew:carried[2m20s]))
            )
        - record: shard:redis_skew:search
          expr: |-
            redis_skew_search_progress_ratio and ignoring (state) topk by (job, namespace, cluster, redis_cluster, shard, resource)
            (1, sum without (cause, culprit, state) (redis_skew_cause_share{cause!="unexplained"} or redis_skew_search_progress_ratio / 1000))
        - record: shard:redis_skew:cause
          expr: |-
            label_replace((redis_skew_cause_share and ignoring (cause, culprit, state) shard:redis_skew:search)
            * on (job, namespace, cluster, redis_cluster, shard, resource, instance, cause, culprit) group_left (claim, advice, confirm)
            topk by (job, namespace, cluster, redis_cluster, shard, resource, instance, cause, culprit) (1, redis_skew_cause_info),
            "text", "$1 <%> of the excess<#>.", "claim", "(.+)")
        - record: shard:redis_skew:text
          labels:
            place: '1'
            text: It has eased, and the alert resolves if that lasts.
          expr: shard:redis_skew:easing == 1
        - record: shard:redis_skew:text
          labels:
            place: '2'
          expr: |-
            topk by (job, namespace, cluster, redis_cluster, shard, resource) (3,
            label_join(topk by (job, namespace, cluster, redis_cluster, shard, resource, advice) (1, shard:redis_skew:cause{claim!=""}), "text", " ", "text", "advice") or ignoring (text) shard:redis_skew:cause{claim!=""})
        - record: shard:redis_skew:text
          labels:
            place: '3'
          expr: |-
            label_replace(label_replace(shard:redis_skew:cause{claim=""} >= 0.01,
            "text", "<%> of the excess is unexplained.", "cause", "(.+)"),
            "text", "<%> of the excess is unexplained. $1", "advice", "(.+)")
        - record: shard:redis_skew:text
          labels:
            place: '4'
          expr: |-
            label_replace(shard:redis_skew:search{state="searching"} and on (job, namespace, cluster, redis_cluster, shard, resource) shard:redis_skew:cause{claim!=""},
            "text", "Still looking for more causes: <%> done.", "state", "(.+)")
            or ignoring (text)
            label_replace(label_replace(label_replace(shard:redis_skew:search{state!="finished"},
            "text", "Still looking for the cause: <%> done.", "state", "searching"),
            "text", "The search was limited, since a probe is not permitted or not safe on this node.", "state", "limited"),
            "text", "The search failed on a fault in the exporter, which its log shows.", "state", "failed")
        - record: shard:redis_skew:text
          labels:
            place: '5'
          expr: |-
            label_replace(shard:redis_skew:cause{confirm!=""} and topk by (job, namespace, cluster, redis_cluster, shard, resource) (1, shard:redis_skew:cause{claim!=""}),
            "text", "$1", "confirm", "(.+)")
            or on (job, namespace, cluster, redis_cluster, shard, resource)
            label_replace(topk by (job, namespace, cluster, redis_cluster, shard, resource) (1, redis_skew_ratio{resource=~"memory|cpu|bandwidth|connections", redis_node=~`[\w.:\[\]-]+:\d+`} and on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:over or shard:redis_skew:waning)),
            "text", "Confirm with: `redis-skew-exporter diagnose 'redis://$1'`", "redis_node", "(.+)")
            or on (job, namespace, cluster, redis_cluster, shard) label_replace(shard:redis_skew:over or shard:redis_skew:waning,
            "text", "Confirm with `redis-skew-exporter diagnose` and the address of the cluster.", "alert", "(.+)")
        - alert: RedisSkewMemory
          expr: shard:redis_skew:warning{alert="RedisSkewMemory"}
          labels:
            severity: warning
            alert: ''
          annotations:
            summary: A Redis shard keeps using more memory than its peers.
            description: |-
              {{- $alert := $labels.alert }}{{ $resource := "memory" }}{{ $lead := "" }}
              {{- if eq $alert "RedisSkewCPU" }}{{ $resource = "cpu" }}
              {{- else if eq $alert "RedisSkewBandwidth" }}{{ $resource = "bandwidth" }}
              {{- else if eq $alert "RedisSkewConnections" }}{{ $resource = "connections" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }}{{ $resource = "cpu" }}{{ end }}
              {{- $in := printf `job=%q, namespace=%q, cluster=%q, redis_cluster=%q, resource=~"%s|", alert=~"%s|"` $labels.job $labels.namespace $labels.cluster $labels.redis_cluster $resource $alert }}
              {{- $shard := $labels.shard }}{{ range query (printf `topk(1, shard:redis_skew:over{%s}) and on () shard:redis_skew:carried{%[1]s, shard=%q}` $in $shard) }}{{ $shard = .Labels.shard }}Slots moved, and the skew goes on. {{ end }}
              {{- $of := printf "%s, shard=%q" $in $shard }}{{ $now := query (printf `topk(1, redis_skew_ratio{%s})` $of) }}
              {{- range $now }}{{ $shard = print $shard " on " }}{{ if query (printf `redis_skew_node_info{%s, redis_node=%q, role="replica"}` $of .Labels.redis_node) }}{{ $shard = print $shard "the replica " }}{{ end }}{{ $shard = print $shard .Labels.redis_node }}{{ end }}
              {{- print "Shard " $shard " of cluster " $labels.redis_cluster | reReplaceAll `[\p{C}\p{Zl}\p{Zp}]` "?" | reReplaceAll "<" `\x3c` | reReplaceAll ">" `\x3e` | reReplaceAll "`" `\x60` }}
              {{- if eq $alert "RedisSkewCrowded" }} is {{ printf "%.2f" $value }} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.{{ $now = slice $now 0 0 }}
              {{- else if eq $alert "RedisSkewShardFull" }} reached {{ humanizePercentage $value }} of its maxmemory while its peers have room.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardFilling" }} is running out of memory before its peers.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }} reached {{ humanizePercentage $value }} of a core on its main thread.{{ $lead = " It" }}
              {{- else if not $now }}
              {{- if eq $resource "memory" }} was last seen at {{ printf "%.2f" $value }} times the memory of its peers.
              {{- else if eq $resource "cpu" }} was last seen at {{ printf "%.2f" $value }} times the CPU of its peers.
              {{- else if eq $resource "bandwidth" }} was last seen at {{ printf "%.2f" $value }} times the bandwidth of its peers.
              {{- else if eq $resource "connections" }} was last seen at {{ printf "%.2f" $value }} times the connections of its peers.{{ end }}{{ end }}
              {{- range $now }}{{ $lead }}
              {{- if eq $resource "memory" }} holds {{ printf "%.2f" .Value }} times the memory of its peers
              {{- range query (printf `max(redis_skew_shard_memory_bytes{%s})` $of) }} ({{ humanize1024 .Value }}B
              {{- range query (printf `%f - max(redis_skew_memory_excess_bytes{%s})` .Value $of) }} against {{ humanize1024 .Value }}B{{ end }}){{ end }}
              {{- else if eq $resource "cpu" }} uses {{ printf "%.2f" .Value }} times the CPU of its peers
              {{- range query (printf `max(redis_skew_shard_cpu_cores{%s})` $of) }} ({{ printf "%.2f" .Value }} cores
              {{- range query (printf `%f - max(redis_skew_cpu_excess_cores{%s})` .Value $of) }} against {{ printf "%.2f" .Value }} cores{{ end }}){{ end }}
              {{- else if eq $resource "bandwidth" }} uses {{ printf "%.2f" .Value }} times the bandwidth of its peers
              {{- range query (printf `max(redis_skew_shard_bandwidth_bytes_per_second{%s})` $of) }} ({{ humanize1024 .Value }}B/s
              {{- range query (printf `%f - max(redis_skew_bandwidth_excess_bytes_per_second{%s})` .Value $of) }} against {{ humanize1024 .Value }}B/s{{ end }}){{ end }}
              {{- else if eq $resource "connections" }} has {{ printf "%.2f" .Value }} times the connections of its peers
              {{- range query (printf `max(redis_skew_shard_connections{%s})` $of) }} ({{ printf "%.0f" .Value }}
              {{- range query (printf `%f - max(redis_skew_connections_excess{%s})` .Value $of) }} against {{ printf "%.0f" .Value }}{{ end }}){{ end }}{{ end }}.{{ end }}
              {{- if eq $resource "memory" }}{{ range query (printf `3600 * clamp_max(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m])), scalar(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m] offset 5m)))) > max(redis_skew_memory_excess_bytes{%[1]s} > 0) / 20` $of) }} The excess grows by {{ humanize1024 .Value }}B an hour.{{ end }}
              {{- range query (printf `round(shard:redis_skew:hours_left{%s} >= 1.5)` $of) }} It will be full in {{ .Value }} hours.{{ end }}
              {{- range query (printf `clamp_min(round(60 * (shard:redis_skew:hours_left{%s} < 1.5)), 2)` $of) }} It will be full within {{ .Value }} minutes.{{ end }}{{ end }}
              {{- range query (printf `sort_desc(100 * shard:redis_skew:text{%s})` $of) | sortByLabel "place" }}{{ $figure := "" }}
              {{- range query (printf `redis_skew_cause_figure{%s, instance=%q, cause=%q, culprit=%q}` $of .Labels.instance .Labels.cause .Labels.culprit) }}{{ $figure = print ": " (printf "%.0f" .Value | reReplaceAll `\B(\d{3})$` ",$1" | reReplaceAll `\B(\d{3},)` ",$1") " " .Labels.words }}{{ end }}
              {{- " " }}{{ reReplaceAll "<%>" (printf "%.0f%%" .Value) .Labels.text | reReplaceAll "<#>" $figure }}
              {{- else }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.{{ end }}
            runbook_url: alerts/runbooks/RedisSkewMemory.md
        - alert: RedisSkewCPU
          expr: shard:redis_skew:warning{alert="RedisSkewCPU"}
          labels:
            severity: warning
            alert: ''
          annotations:
            summary: A Redis shard keeps using more CPU than its peers.
            description: |-
              {{- $alert := $labels.alert }}{{ $resource := "memory" }}{{ $lead := "" }}
              {{- if eq $alert "RedisSkewCPU" }}{{ $resource = "cpu" }}
              {{- else if eq $alert "RedisSkewBandwidth" }}{{ $resource = "bandwidth" }}
              {{- else if eq $alert "RedisSkewConnections" }}{{ $resource = "connections" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }}{{ $resource = "cpu" }}{{ end }}
              {{- $in := printf `job=%q, namespace=%q, cluster=%q, redis_cluster=%q, resource=~"%s|", alert=~"%s|"` $labels.job $labels.namespace $labels.cluster $labels.redis_cluster $resource $alert }}
              {{- $shard := $labels.shard }}{{ range query (printf `topk(1, shard:redis_skew:over{%s}) and on () shard:redis_skew:carried{%[1]s, shard=%q}` $in $shard) }}{{ $shard = .Labels.shard }}Slots moved, and the skew goes on. {{ end }}
              {{- $of := printf "%s, shard=%q" $in $shard }}{{ $now := query (printf `topk(1, redis_skew_ratio{%s})` $of) }}
              {{- range $now }}{{ $shard = print $shard " on " }}{{ if query (printf `redis_skew_node_info{%s, redis_node=%q, role="replica"}` $of .Labels.redis_node) }}{{ $shard = print $shard "the replica " }}{{ end }}{{ $shard = print $shard .Labels.redis_node }}{{ end }}
              {{- print "Shard " $shard " of cluster " $labels.redis_cluster | reReplaceAll `[\p{C}\p{Zl}\p{Zp}]` "?" | reReplaceAll "<" `\x3c` | reReplaceAll ">" `\x3e` | reReplaceAll "`" `\x60` }}
              {{- if eq $alert "RedisSkewCrowded" }} is {{ printf "%.2f" $value }} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.{{ $now = slice $now 0 0 }}
              {{- else if eq $alert "RedisSkewShardFull" }} reached {{ humanizePercentage $value }} of its maxmemory while its peers have room.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardFilling" }} is running out of memory before its peers.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }} reached {{ humanizePercentage $value }} of a core on its main thread.{{ $lead = " It" }}
              {{- else if not $now }}
              {{- if eq $resource "memory" }} was last seen at {{ printf "%.2f" $value }} times the memory of its peers.
              {{- else if eq $resource "cpu" }} was last seen at {{ printf "%.2f" $value }} times the CPU of its peers.
              {{- else if eq $resource "bandwidth" }} was last seen at {{ printf "%.2f" $value }} times the bandwidth of its peers.
              {{- else if eq $resource "connections" }} was last seen at {{ printf "%.2f" $value }} times the connections of its peers.{{ end }}{{ end }}
              {{- range $now }}{{ $lead }}
              {{- if eq $resource "memory" }} holds {{ printf "%.2f" .Value }} times the memory of its peers
              {{- range query (printf `max(redis_skew_shard_memory_bytes{%s})` $of) }} ({{ humanize1024 .Value }}B
              {{- range query (printf `%f - max(redis_skew_memory_excess_bytes{%s})` .Value $of) }} against {{ humanize1024 .Value }}B{{ end }}){{ end }}
              {{- else if eq $resource "cpu" }} uses {{ printf "%.2f" .Value }} times the CPU of its peers
              {{- range query (printf `max(redis_skew_shard_cpu_cores{%s})` $of) }} ({{ printf "%.2f" .Value }} cores
              {{- range query (printf `%f - max(redis_skew_cpu_excess_cores{%s})` .Value $of) }} against {{ printf "%.2f" .Value }} cores{{ end }}){{ end }}
              {{- else if eq $resource "bandwidth" }} uses {{ printf "%.2f" .Value }} times the bandwidth of its peers
              {{- range query (printf `max(redis_skew_shard_bandwidth_bytes_per_second{%s})` $of) }} ({{ humanize1024 .Value }}B/s
              {{- range query (printf `%f - max(redis_skew_bandwidth_excess_bytes_per_second{%s})` .Value $of) }} against {{ humanize1024 .Value }}B/s{{ end }}){{ end }}
              {{- else if eq $resource "connections" }} has {{ printf "%.2f" .Value }} times the connections of its peers
              {{- range query (printf `max(redis_skew_shard_connections{%s})` $of) }} ({{ printf "%.0f" .Value }}
              {{- range query (printf `%f - max(redis_skew_connections_excess{%s})` .Value $of) }} against {{ printf "%.0f" .Value }}{{ end }}){{ end }}{{ end }}.{{ end }}
              {{- if eq $resource "memory" }}{{ range query (printf `3600 * clamp_max(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m])), scalar(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m] offset 5m)))) > max(redis_skew_memory_excess_bytes{%[1]s} > 0) / 20` $of) }} The excess grows by {{ humanize1024 .Value }}B an hour.{{ end }}
              {{- range query (printf `round(shard:redis_skew:hours_left{%s} >= 1.5)` $of) }} It will be full in {{ .Value }} hours.{{ end }}
              {{- range query (printf `clamp_min(round(60 * (shard:redis_skew:hours_left{%s} < 1.5)), 2)` $of) }} It will be full within {{ .Value }} minutes.{{ end }}{{ end }}
              {{- range query (printf `sort_desc(100 * shard:redis_skew:text{%s})` $of) | sortByLabel "place" }}{{ $figure := "" }}
              {{- range query (printf `redis_skew_cause_figure{%s, instance=%q, cause=%q, culprit=%q}` $of .Labels.instance .Labels.cause .Labels.culprit) }}{{ $figure = print ": " (printf "%.0f" .Value | reReplaceAll `\B(\d{3})$` ",$1" | reReplaceAll `\B(\d{3},)` ",$1") " " .Labels.words }}{{ end }}
              {{- " " }}{{ reReplaceAll "<%>" (printf "%.0f%%" .Value) .Labels.text | reReplaceAll "<#>" $figure }}
              {{- else }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.{{ end }}
            runbook_url: alerts/runbooks/RedisSkewCPU.md
        - alert: RedisSkewBandwidth
          expr: shard:redis_skew:warning{alert="RedisSkewBandwidth"}
          labels:
            severity: warning
            alert: ''
          annotations:
            summary: A Redis shard keeps using more bandwidth than its peers.
            description: |-
              {{- $alert := $labels.alert }}{{ $resource := "memory" }}{{ $lead := "" }}
              {{- if eq $alert "RedisSkewCPU" }}{{ $resource = "cpu" }}
              {{- else if eq $alert "RedisSkewBandwidth" }}{{ $resource = "bandwidth" }}
              {{- else if eq $alert "RedisSkewConnections" }}{{ $resource = "connections" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }}{{ $resource = "cpu" }}{{ end }}
              {{- $in := printf `job=%q, namespace=%q, cluster=%q, redis_cluster=%q, resource=~"%s|", alert=~"%s|"` $labels.job $labels.namespace $labels.cluster $labels.redis_cluster $resource $alert }}
              {{- $shard := $labels.shard }}{{ range query (printf `topk(1, shard:redis_skew:over{%s}) and on () shard:redis_skew:carried{%[1]s, shard=%q}` $in $shard) }}{{ $shard = .Labels.shard }}Slots moved, and the skew goes on. {{ end }}
              {{- $of := printf "%s, shard=%q" $in $shard }}{{ $now := query (printf `topk(1, redis_skew_ratio{%s})` $of) }}
              {{- range $now }}{{ $shard = print $shard " on " }}{{ if query (printf `redis_skew_node_info{%s, redis_node=%q, role="replica"}` $of .Labels.redis_node) }}{{ $shard = print $shard "the replica " }}{{ end }}{{ $shard = print $shard .Labels.redis_node }}{{ end }}
              {{- print "Shard " $shard " of cluster " $labels.redis_cluster | reReplaceAll `[\p{C}\p{Zl}\p{Zp}]` "?" | reReplaceAll "<" `\x3c` | reReplaceAll ">" `\x3e` | reReplaceAll "`" `\x60` }}
              {{- if eq $alert "RedisSkewCrowded" }} is {{ printf "%.2f" $value }} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.{{ $now = slice $now 0 0 }}
              {{- else if eq $alert "RedisSkewShardFull" }} reached {{ humanizePercentage $value }} of its maxmemory while its peers have room.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardFilling" }} is running out of memory before its peers.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }} reached {{ humanizePercentage $value }} of a core on its main thread.{{ $lead = " It" }}
              {{- else if not $now }}
              {{- if eq $resource "memory" }} was last seen at {{ printf "%.2f" $value }} times the memory of its peers.
              {{- else if eq $resource "cpu" }} was last seen at {{ printf "%.2f" $value }} times the CPU of its peers.
              {{- else if eq $resource "bandwidth" }} was last seen at {{ printf "%.2f" $value }} times the bandwidth of its peers.
              {{- else if eq $resource "connections" }} was last seen at {{ printf "%.2f" $value }} times the connections of its peers.{{ end }}{{ end }}
              {{- range $now }}{{ $lead }}
              {{- if eq $resource "memory" }} holds {{ printf "%.2f" .Value }} times the memory of its peers
              {{- range query (printf `max(redis_skew_shard_memory_bytes{%s})` $of) }} ({{ humanize1024 .Value }}B
              {{- range query (printf `%f - max(redis_skew_memory_excess_bytes{%s})` .Value $of) }} against {{ humanize1024 .Value }}B{{ end }}){{ end }}
              {{- else if eq $resource "cpu" }} uses {{ printf "%.2f" .Value }} times the CPU of its peers
              {{- range query (printf `max(redis_skew_shard_cpu_cores{%s})` $of) }} ({{ printf "%.2f" .Value }} cores
              {{- range query (printf `%f - max(redis_skew_cpu_excess_cores{%s})` .Value $of) }} against {{ printf "%.2f" .Value }} cores{{ end }}){{ end }}
              {{- else if eq $resource "bandwidth" }} uses {{ printf "%.2f" .Value }} times the bandwidth of its peers
              {{- range query (printf `max(redis_skew_shard_bandwidth_bytes_per_second{%s})` $of) }} ({{ humanize1024 .Value }}B/s
              {{- range query (printf `%f - max(redis_skew_bandwidth_excess_bytes_per_second{%s})` .Value $of) }} against {{ humanize1024 .Value }}B/s{{ end }}){{ end }}
              {{- else if eq $resource "connections" }} has {{ printf "%.2f" .Value }} times the connections of its peers
              {{- range query (printf `max(redis_skew_shard_connections{%s})` $of) }} ({{ printf "%.0f" .Value }}
              {{- range query (printf `%f - max(redis_skew_connections_excess{%s})` .Value $of) }} against {{ printf "%.0f" .Value }}{{ end }}){{ end }}{{ end }}.{{ end }}
              {{- if eq $resource "memory" }}{{ range query (printf `3600 * clamp_max(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m])), scalar(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m] offset 5m)))) > max(redis_skew_memory_excess_bytes{%[1]s} > 0) / 20` $of) }} The excess grows by {{ humanize1024 .Value }}B an hour.{{ end }}
              {{- range query (printf `round(shard:redis_skew:hours_left{%s} >= 1.5)` $of) }} It will be full in {{ .Value }} hours.{{ end }}
              {{- range query (printf `clamp_min(round(60 * (shard:redis_skew:hours_left{%s} < 1.5)), 2)` $of) }} It will be full within {{ .Value }} minutes.{{ end }}{{ end }}
              {{- range query (printf `sort_desc(100 * shard:redis_skew:text{%s})` $of) | sortByLabel "place" }}{{ $figure := "" }}
              {{- range query (printf `redis_skew_cause_figure{%s, instance=%q, cause=%q, culprit=%q}` $of .Labels.instance .Labels.cause .Labels.culprit) }}{{ $figure = print ": " (printf "%.0f" .Value | reReplaceAll `\B(\d{3})$` ",$1" | reReplaceAll `\B(\d{3},)` ",$1") " " .Labels.words }}{{ end }}
              {{- " " }}{{ reReplaceAll "<%>" (printf "%.0f%%" .Value) .Labels.text | reReplaceAll "<#>" $figure }}
              {{- else }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.{{ end }}
            runbook_url: alerts/runbooks/RedisSkewBandwidth.md
        - alert: RedisSkewConnections
          expr: shard:redis_skew:warning{alert="RedisSkewConnections"}
          labels:
            severity: warning
            alert: ''
          annotations:
            summary: A Redis shard keeps using more connections than its peers.
            description: |-
              {{- $alert := $labels.alert }}{{ $resource := "memory" }}{{ $lead := "" }}
              {{- if eq $alert "RedisSkewCPU" }}{{ $resource = "cpu" }}
              {{- else if eq $alert "RedisSkewBandwidth" }}{{ $resource = "bandwidth" }}
              {{- else if eq $alert "RedisSkewConnections" }}{{ $resource = "connections" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }}{{ $resource = "cpu" }}{{ end }}
              {{- $in := printf `job=%q, namespace=%q, cluster=%q, redis_cluster=%q, resource=~"%s|", alert=~"%s|"` $labels.job $labels.namespace $labels.cluster $labels.redis_cluster $resource $alert }}
              {{- $shard := $labels.shard }}{{ range query (printf `topk(1, shard:redis_skew:over{%s}) and on () shard:redis_skew:carried{%[1]s, shard=%q}` $in $shard) }}{{ $shard = .Labels.shard }}Slots moved, and the skew goes on. {{ end }}
              {{- $of := printf "%s, shard=%q" $in $shard }}{{ $now := query (printf `topk(1, redis_skew_ratio{%s})` $of) }}
              {{- range $now }}{{ $shard = print $shard " on " }}{{ if query (printf `redis_skew_node_info{%s, redis_node=%q, role="replica"}` $of .Labels.redis_node) }}{{ $shard = print $shard "the replica " }}{{ end }}{{ $shard = print $shard .Labels.redis_node }}{{ end }}
              {{- print "Shard " $shard " of cluster " $labels.redis_cluster | reReplaceAll `[\p{C}\p{Zl}\p{Zp}]` "?" | reReplaceAll "<" `\x3c` | reReplaceAll ">" `\x3e` | reReplaceAll "`" `\x60` }}
              {{- if eq $alert "RedisSkewCrowded" }} is {{ printf "%.2f" $value }} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.{{ $now = slice $now 0 0 }}
              {{- else if eq $alert "RedisSkewShardFull" }} reached {{ humanizePercentage $value }} of its maxmemory while its peers have room.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardFilling" }} is running out of memory before its peers.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }} reached {{ humanizePercentage $value }} of a core on its main thread.{{ $lead = " It" }}
              {{- else if not $now }}
              {{- if eq $resource "memory" }} was last seen at {{ printf "%.2f" $value }} times the memory of its peers.
              {{- else if eq $resource "cpu" }} was last seen at {{ printf "%.2f" $value }} times the CPU of its peers.
              {{- else if eq $resource "bandwidth" }} was last seen at {{ printf "%.2f" $value }} times the bandwidth of its peers.
              {{- else if eq $resource "connections" }} was last seen at {{ printf "%.2f" $value }} times the connections of its peers.{{ end }}{{ end }}
              {{- range $now }}{{ $lead }}
              {{- if eq $resource "memory" }} holds {{ printf "%.2f" .Value }} times the memory of its peers
              {{- range query (printf `max(redis_skew_shard_memory_bytes{%s})` $of) }} ({{ humanize1024 .Value }}B
              {{- range query (printf `%f - max(redis_skew_memory_excess_bytes{%s})` .Value $of) }} against {{ humanize1024 .Value }}B{{ end }}){{ end }}
              {{- else if eq $resource "cpu" }} uses {{ printf "%.2f" .Value }} times the CPU of its peers
              {{- range query (printf `max(redis_skew_shard_cpu_cores{%s})` $of) }} ({{ printf "%.2f" .Value }} cores
              {{- range query (printf `%f - max(redis_skew_cpu_excess_cores{%s})` .Value $of) }} against {{ printf "%.2f" .Value }} cores{{ end }}){{ end }}
              {{- else if eq $resource "bandwidth" }} uses {{ printf "%.2f" .Value }} times the bandwidth of its peers
              {{- range query (printf `max(redis_skew_shard_bandwidth_bytes_per_second{%s})` $of) }} ({{ humanize1024 .Value }}B/s
              {{- range query (printf `%f - max(redis_skew_bandwidth_excess_bytes_per_second{%s})` .Value $of) }} against {{ humanize1024 .Value }}B/s{{ end }}){{ end }}
              {{- else if eq $resource "connections" }} has {{ printf "%.2f" .Value }} times the connections of its peers
              {{- range query (printf `max(redis_skew_shard_connections{%s})` $of) }} ({{ printf "%.0f" .Value }}
              {{- range query (printf `%f - max(redis_skew_connections_excess{%s})` .Value $of) }} against {{ printf "%.0f" .Value }}{{ end }}){{ end }}{{ end }}.{{ end }}
              {{- if eq $resource "memory" }}{{ range query (printf `3600 * clamp_max(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m])), scalar(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m] offset 5m)))) > max(redis_skew_memory_excess_bytes{%[1]s} > 0) / 20` $of) }} The excess grows by {{ humanize1024 .Value }}B an hour.{{ end }}
              {{- range query (printf `round(shard:redis_skew:hours_left{%s} >= 1.5)` $of) }} It will be full in {{ .Value }} hours.{{ end }}
              {{- range query (printf `clamp_min(round(60 * (shard:redis_skew:hours_left{%s} < 1.5)), 2)` $of) }} It will be full within {{ .Value }} minutes.{{ end }}{{ end }}
              {{- range query (printf `sort_desc(100 * shard:redis_skew:text{%s})` $of) | sortByLabel "place" }}{{ $figure := "" }}
              {{- range query (printf `redis_skew_cause_figure{%s, instance=%q, cause=%q, culprit=%q}` $of .Labels.instance .Labels.cause .Labels.culprit) }}{{ $figure = print ": " (printf "%.0f" .Value | reReplaceAll `\B(\d{3})$` ",$1" | reReplaceAll `\B(\d{3},)` ",$1") " " .Labels.words }}{{ end }}
              {{- " " }}{{ reReplaceAll "<%>" (printf "%.0f%%" .Value) .Labels.text | reReplaceAll "<#>" $figure }}
              {{- else }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.{{ end }}
            runbook_url: alerts/runbooks/RedisSkewConnections.md
        - alert: RedisSkewCrowded
          expr: shard:redis_skew:warning{alert="RedisSkewCrowded"}
          labels:
            severity: warning
            alert: ''
          annotations:
            summary: In a full Redis cache, one shard keeps fewer keys or evicts more than its peers.
            description: |-
              {{- $alert := $labels.alert }}{{ $resource := "memory" }}{{ $lead := "" }}
              {{- if eq $alert "RedisSkewCPU" }}{{ $resource = "cpu" }}
              {{- else if eq $alert "RedisSkewBandwidth" }}{{ $resource = "bandwidth" }}
              {{- else if eq $alert "RedisSkewConnections" }}{{ $resource = "connections" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }}{{ $resource = "cpu" }}{{ end }}
              {{- $in := printf `job=%q, namespace=%q, cluster=%q, redis_cluster=%q, resource=~"%s|", alert=~"%s|"` $labels.job $labels.namespace $labels.cluster $labels.redis_cluster $resource $alert }}
              {{- $shard := $labels.shard }}{{ range query (printf `topk(1, shard:redis_skew:over{%s}) and on () shard:redis_skew:carried{%[1]s, shard=%q}` $in $shard) }}{{ $shard = .Labels.shard }}Slots moved, and the skew goes on. {{ end }}
              {{- $of := printf "%s, shard=%q" $in $shard }}{{ $now := query (printf `topk(1, redis_skew_ratio{%s})` $of) }}
              {{- range $now }}{{ $shard = print $shard " on " }}{{ if query (printf `redis_skew_node_info{%s, redis_node=%q, role="replica"}` $of .Labels.redis_node) }}{{ $shard = print $shard "the replica " }}{{ end }}{{ $shard = print $shard .Labels.redis_node }}{{ end }}
              {{- print "Shard " $shard " of cluster " $labels.redis_cluster | reReplaceAll `[\p{C}\p{Zl}\p{Zp}]` "?" | reReplaceAll "<" `\x3c` | reReplaceAll ">" `\x3e` | reReplaceAll "`" `\x60` }}
              {{- if eq $alert "RedisSkewCrowded" }} is {{ printf "%.2f" $value }} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.{{ $now = slice $now 0 0 }}
              {{- else if eq $alert "RedisSkewShardFull" }} reached {{ humanizePercentage $value }} of its maxmemory while its peers have room.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardFilling" }} is running out of memory before its peers.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }} reached {{ humanizePercentage $value }} of a core on its main thread.{{ $lead = " It" }}
              {{- else if not $now }}
              {{- if eq $resource "memory" }} was last seen at {{ printf "%.2f" $value }} times the memory of its peers.
              {{- else if eq $resource "cpu" }} was last seen at {{ printf "%.2f" $value }} times the CPU of its peers.
              {{- else if eq $resource "bandwidth" }} was last seen at {{ printf "%.2f" $value }} times the bandwidth of its peers.
              {{- else if eq $resource "connections" }} was last seen at {{ printf "%.2f" $value }} times the connections of its peers.{{ end }}{{ end }}
              {{- range $now }}{{ $lead }}
              {{- if eq $resource "memory" }} holds {{ printf "%.2f" .Value }} times the memory of its peers
              {{- range query (printf `max(redis_skew_shard_memory_bytes{%s})` $of) }} ({{ humanize1024 .Value }}B
              {{- range query (printf `%f - max(redis_skew_memory_excess_bytes{%s})` .Value $of) }} against {{ humanize1024 .Value }}B{{ end }}){{ end }}
              {{- else if eq $resource "cpu" }} uses {{ printf "%.2f" .Value }} times the CPU of its peers
              {{- range query (printf `max(redis_skew_shard_cpu_cores{%s})` $of) }} ({{ printf "%.2f" .Value }} cores
              {{- range query (printf `%f - max(redis_skew_cpu_excess_cores{%s})` .Value $of) }} against {{ printf "%.2f" .Value }} cores{{ end }}){{ end }}
              {{- else if eq $resource "bandwidth" }} uses {{ printf "%.2f" .Value }} times the bandwidth of its peers
              {{- range query (printf `max(redis_skew_shard_bandwidth_bytes_per_second{%s})` $of) }} ({{ humanize1024 .Value }}B/s
              {{- range query (printf `%f - max(redis_skew_bandwidth_excess_bytes_per_second{%s})` .Value $of) }} against {{ humanize1024 .Value }}B/s{{ end }}){{ end }}
              {{- else if eq $resource "connections" }} has {{ printf "%.2f" .Value }} times the connections of its peers
              {{- range query (printf `max(redis_skew_shard_connections{%s})` $of) }} ({{ printf "%.0f" .Value }}
              {{- range query (printf `%f - max(redis_skew_connections_excess{%s})` .Value $of) }} against {{ printf "%.0f" .Value }}{{ end }}){{ end }}{{ end }}.{{ end }}
              {{- if eq $resource "memory" }}{{ range query (printf `3600 * clamp_max(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m])), scalar(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m] offset 5m)))) > max(redis_skew_memory_excess_bytes{%[1]s} > 0) / 20` $of) }} The excess grows by {{ humanize1024 .Value }}B an hour.{{ end }}
              {{- range query (printf `round(shard:redis_skew:hours_left{%s} >= 1.5)` $of) }} It will be full in {{ .Value }} hours.{{ end }}
              {{- range query (printf `clamp_min(round(60 * (shard:redis_skew:hours_left{%s} < 1.5)), 2)` $of) }} It will be full within {{ .Value }} minutes.{{ end }}{{ end }}
              {{- range query (printf `sort_desc(100 * shard:redis_skew:text{%s})` $of) | sortByLabel "place" }}{{ $figure := "" }}
              {{- range query (printf `redis_skew_cause_figure{%s, instance=%q, cause=%q, culprit=%q}` $of .Labels.instance .Labels.cause .Labels.culprit) }}{{ $figure = print ": " (printf "%.0f" .Value | reReplaceAll `\B(\d{3})$` ",$1" | reReplaceAll `\B(\d{3},)` ",$1") " " .Labels.words }}{{ end }}
              {{- " " }}{{ reReplaceAll "<%>" (printf "%.0f%%" .Value) .Labels.text | reReplaceAll "<#>" $figure }}
              {{- else }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.{{ end }}
            runbook_url: alerts/runbooks/RedisSkewCrowded.md
        - alert: RedisSkewShardFull
          expr: shard:redis_skew:critical{alert="RedisSkewShardFull"}
          labels:
            severity: critical
            alert: ''
          annotations:
            summary: A Redis shard is out of memory while its peers have room.
            description: |-
              {{- $alert := $labels.alert }}{{ $resource := "memory" }}{{ $lead := "" }}
              {{- if eq $alert "RedisSkewCPU" }}{{ $resource = "cpu" }}
              {{- else if eq $alert "RedisSkewBandwidth" }}{{ $resource = "bandwidth" }}
              {{- else if eq $alert "RedisSkewConnections" }}{{ $resource = "connections" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }}{{ $resource = "cpu" }}{{ end }}
              {{- $in := printf `job=%q, namespace=%q, cluster=%q, redis_cluster=%q, resource=~"%s|", alert=~"%s|"` $labels.job $labels.namespace $labels.cluster $labels.redis_cluster $resource $alert }}
              {{- $shard := $labels.shard }}{{ range query (printf `topk(1, shard:redis_skew:over{%s}) and on () shard:redis_skew:carried{%[1]s, shard=%q}` $in $shard) }}{{ $shard = .Labels.shard }}Slots moved, and the skew goes on. {{ end }}
              {{- $of := printf "%s, shard=%q" $in $shard }}{{ $now := query (printf `topk(1, redis_skew_ratio{%s})` $of) }}
              {{- range $now }}{{ $shard = print $shard " on " }}{{ if query (printf `redis_skew_node_info{%s, redis_node=%q, role="replica"}` $of .Labels.redis_node) }}{{ $shard = print $shard "the replica " }}{{ end }}{{ $shard = print $shard .Labels.redis_node }}{{ end }}
              {{- print "Shard " $shard " of cluster " $labels.redis_cluster | reReplaceAll `[\p{C}\p{Zl}\p{Zp}]` "?" | reReplaceAll "<" `\x3c` | reReplaceAll ">" `\x3e` | reReplaceAll "`" `\x60` }}
              {{- if eq $alert "RedisSkewCrowded" }} is {{ printf "%.2f" $value }} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.{{ $now = slice $now 0 0 }}
              {{- else if eq $alert "RedisSkewShardFull" }} reached {{ humanizePercentage $value }} of its maxmemory while its peers have room.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardFilling" }} is running out of memory before its peers.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }} reached {{ humanizePercentage $value }} of a core on its main thread.{{ $lead = " It" }}
              {{- else if not $now }}
              {{- if eq $resource "memory" }} was last seen at {{ printf "%.2f" $value }} times the memory of its peers.
              {{- else if eq $resource "cpu" }} was last seen at {{ printf "%.2f" $value }} times the CPU of its peers.
              {{- else if eq $resource "bandwidth" }} was last seen at {{ printf "%.2f" $value }} times the bandwidth of its peers.
              {{- else if eq $resource "connections" }} was last seen at {{ printf "%.2f" $value }} times the connections of its peers.{{ end }}{{ end }}
              {{- range $now }}{{ $lead }}
              {{- if eq $resource "memory" }} holds {{ printf "%.2f" .Value }} times the memory of its peers
              {{- range query (printf `max(redis_skew_shard_memory_bytes{%s})` $of) }} ({{ humanize1024 .Value }}B
              {{- range query (printf `%f - max(redis_skew_memory_excess_bytes{%s})` .Value $of) }} against {{ humanize1024 .Value }}B{{ end }}){{ end }}
              {{- else if eq $resource "cpu" }} uses {{ printf "%.2f" .Value }} times the CPU of its peers
              {{- range query (printf `max(redis_skew_shard_cpu_cores{%s})` $of) }} ({{ printf "%.2f" .Value }} cores
              {{- range query (printf `%f - max(redis_skew_cpu_excess_cores{%s})` .Value $of) }} against {{ printf "%.2f" .Value }} cores{{ end }}){{ end }}
              {{- else if eq $resource "bandwidth" }} uses {{ printf "%.2f" .Value }} times the bandwidth of its peers
              {{- range query (printf `max(redis_skew_shard_bandwidth_bytes_per_second{%s})` $of) }} ({{ humanize1024 .Value }}B/s
              {{- range query (printf `%f - max(redis_skew_bandwidth_excess_bytes_per_second{%s})` .Value $of) }} against {{ humanize1024 .Value }}B/s{{ end }}){{ end }}
              {{- else if eq $resource "connections" }} has {{ printf "%.2f" .Value }} times the connections of its peers
              {{- range query (printf `max(redis_skew_shard_connections{%s})` $of) }} ({{ printf "%.0f" .Value }}
              {{- range query (printf `%f - max(redis_skew_connections_excess{%s})` .Value $of) }} against {{ printf "%.0f" .Value }}{{ end }}){{ end }}{{ end }}.{{ end }}
              {{- if eq $resource "memory" }}{{ range query (printf `3600 * clamp_max(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m])), scalar(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m] offset 5m)))) > max(redis_skew_memory_excess_bytes{%[1]s} > 0) / 20` $of) }} The excess grows by {{ humanize1024 .Value }}B an hour.{{ end }}
              {{- range query (printf `round(shard:redis_skew:hours_left{%s} >= 1.5)` $of) }} It will be full in {{ .Value }} hours.{{ end }}
              {{- range query (printf `clamp_min(round(60 * (shard:redis_skew:hours_left{%s} < 1.5)), 2)` $of) }} It will be full within {{ .Value }} minutes.{{ end }}{{ end }}
              {{- range query (printf `sort_desc(100 * shard:redis_skew:text{%s})` $of) | sortByLabel "place" }}{{ $figure := "" }}
              {{- range query (printf `redis_skew_cause_figure{%s, instance=%q, cause=%q, culprit=%q}` $of .Labels.instance .Labels.cause .Labels.culprit) }}{{ $figure = print ": " (printf "%.0f" .Value | reReplaceAll `\B(\d{3})$` ",$1" | reReplaceAll `\B(\d{3},)` ",$1") " " .Labels.words }}{{ end }}
              {{- " " }}{{ reReplaceAll "<%>" (printf "%.0f%%" .Value) .Labels.text | reReplaceAll "<#>" $figure }}
              {{- else }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.{{ end }}
            runbook_url: alerts/runbooks/RedisSkewShardFull.md
        - alert: RedisSkewShardFilling
          expr: shard:redis_skew:warning{alert="RedisSkewShardFilling"}
          labels:
            severity: warning
            alert: ''
          annotations:
            summary: A Redis shard will be out of memory within four hours, and at least half of its peers will not.
            description: |-
              {{- $alert := $labels.alert }}{{ $resource := "memory" }}{{ $lead := "" }}
              {{- if eq $alert "RedisSkewCPU" }}{{ $resource = "cpu" }}
              {{- else if eq $alert "RedisSkewBandwidth" }}{{ $resource = "bandwidth" }}
              {{- else if eq $alert "RedisSkewConnections" }}{{ $resource = "connections" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }}{{ $resource = "cpu" }}{{ end }}
              {{- $in := printf `job=%q, namespace=%q, cluster=%q, redis_cluster=%q, resource=~"%s|", alert=~"%s|"` $labels.job $labels.namespace $labels.cluster $labels.redis_cluster $resource $alert }}
              {{- $shard := $labels.shard }}{{ range query (printf `topk(1, shard:redis_skew:over{%s}) and on () shard:redis_skew:carried{%[1]s, shard=%q}` $in $shard) }}{{ $shard = .Labels.shard }}Slots moved, and the skew goes on. {{ end }}
              {{- $of := printf "%s, shard=%q" $in $shard }}{{ $now := query (printf `topk(1, redis_skew_ratio{%s})` $of) }}
              {{- range $now }}{{ $shard = print $shard " on " }}{{ if query (printf `redis_skew_node_info{%s, redis_node=%q, role="replica"}` $of .Labels.redis_node) }}{{ $shard = print $shard "the replica " }}{{ end }}{{ $shard = print $shard .Labels.redis_node }}{{ end }}
              {{- print "Shard " $shard " of cluster " $labels.redis_cluster | reReplaceAll `[\p{C}\p{Zl}\p{Zp}]` "?" | reReplaceAll "<" `\x3c` | reReplaceAll ">" `\x3e` | reReplaceAll "`" `\x60` }}
              {{- if eq $alert "RedisSkewCrowded" }} is {{ printf "%.2f" $value }} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.{{ $now = slice $now 0 0 }}
              {{- else if eq $alert "RedisSkewShardFull" }} reached {{ humanizePercentage $value }} of its maxmemory while its peers have room.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardFilling" }} is running out of memory before its peers.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }} reached {{ humanizePercentage $value }} of a core on its main thread.{{ $lead = " It" }}
              {{- else if not $now }}
              {{- if eq $resource "memory" }} was last seen at {{ printf "%.2f" $value }} times the memory of its peers.
              {{- else if eq $resource "cpu" }} was last seen at {{ printf "%.2f" $value }} times the CPU of its peers.
              {{- else if eq $resource "bandwidth" }} was last seen at {{ printf "%.2f" $value }} times the bandwidth of its peers.
              {{- else if eq $resource "connections" }} was last seen at {{ printf "%.2f" $value }} times the connections of its peers.{{ end }}{{ end }}
              {{- range $now }}{{ $lead }}
              {{- if eq $resource "memory" }} holds {{ printf "%.2f" .Value }} times the memory of its peers
              {{- range query (printf `max(redis_skew_shard_memory_bytes{%s})` $of) }} ({{ humanize1024 .Value }}B
              {{- range query (printf `%f - max(redis_skew_memory_excess_bytes{%s})` .Value $of) }} against {{ humanize1024 .Value }}B{{ end }}){{ end }}
              {{- else if eq $resource "cpu" }} uses {{ printf "%.2f" .Value }} times the CPU of its peers
              {{- range query (printf `max(redis_skew_shard_cpu_cores{%s})` $of) }} ({{ printf "%.2f" .Value }} cores
              {{- range query (printf `%f - max(redis_skew_cpu_excess_cores{%s})` .Value $of) }} against {{ printf "%.2f" .Value }} cores{{ end }}){{ end }}
              {{- else if eq $resource "bandwidth" }} uses {{ printf "%.2f" .Value }} times the bandwidth of its peers
              {{- range query (printf `max(redis_skew_shard_bandwidth_bytes_per_second{%s})` $of) }} ({{ humanize1024 .Value }}B/s
              {{- range query (printf `%f - max(redis_skew_bandwidth_excess_bytes_per_second{%s})` .Value $of) }} against {{ humanize1024 .Value }}B/s{{ end }}){{ end }}
              {{- else if eq $resource "connections" }} has {{ printf "%.2f" .Value }} times the connections of its peers
              {{- range query (printf `max(redis_skew_shard_connections{%s})` $of) }} ({{ printf "%.0f" .Value }}
              {{- range query (printf `%f - max(redis_skew_connections_excess{%s})` .Value $of) }} against {{ printf "%.0f" .Value }}{{ end }}){{ end }}{{ end }}.{{ end }}
              {{- if eq $resource "memory" }}{{ range query (printf `3600 * clamp_max(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m])), scalar(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m] offset 5m)))) > max(redis_skew_memory_excess_bytes{%[1]s} > 0) / 20` $of) }} The excess grows by {{ humanize1024 .Value }}B an hour.{{ end }}
              {{- range query (printf `round(shard:redis_skew:hours_left{%s} >= 1.5)` $of) }} It will be full in {{ .Value }} hours.{{ end }}
              {{- range query (printf `clamp_min(round(60 * (shard:redis_skew:hours_left{%s} < 1.5)), 2)` $of) }} It will be full within {{ .Value }} minutes.{{ end }}{{ end }}
              {{- range query (printf `sort_desc(100 * shard:redis_skew:text{%s})` $of) | sortByLabel "place" }}{{ $figure := "" }}
              {{- range query (printf `redis_skew_cause_figure{%s, instance=%q, cause=%q, culprit=%q}` $of .Labels.instance .Labels.cause .Labels.culprit) }}{{ $figure = print ": " (printf "%.0f" .Value | reReplaceAll `\B(\d{3})$` ",$1" | reReplaceAll `\B(\d{3},)` ",$1") " " .Labels.words }}{{ end }}
              {{- " " }}{{ reReplaceAll "<%>" (printf "%.0f%%" .Value) .Labels.text | reReplaceAll "<#>" $figure }}
              {{- else }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.{{ end }}
            runbook_url: alerts/runbooks/RedisSkewShardFilling.md
        - alert: RedisSkewShardSaturated
          expr: shard:redis_skew:critical{alert="RedisSkewShardSaturated"}
          labels:
            severity: critical
            alert: ''
          annotations:
            summary: The main thread of a skewed Redis shard is near a full core.
            description: |-
              {{- $alert := $labels.alert }}{{ $resource := "memory" }}{{ $lead := "" }}
              {{- if eq $alert "RedisSkewCPU" }}{{ $resource = "cpu" }}
              {{- else if eq $alert "RedisSkewBandwidth" }}{{ $resource = "bandwidth" }}
              {{- else if eq $alert "RedisSkewConnections" }}{{ $resource = "connections" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }}{{ $resource = "cpu" }}{{ end }}
              {{- $in := printf `job=%q, namespace=%q, cluster=%q, redis_cluster=%q, resource=~"%s|", alert=~"%s|"` $labels.job $labels.namespace $labels.cluster $labels.redis_cluster $resource $alert }}
              {{- $shard := $labels.shard }}{{ range query (printf `topk(1, shard:redis_skew:over{%s}) and on () shard:redis_skew:carried{%[1]s, shard=%q}` $in $shard) }}{{ $shard = .Labels.shard }}Slots moved, and the skew goes on. {{ end }}
              {{- $of := printf "%s, shard=%q" $in $shard }}{{ $now := query (printf `topk(1, redis_skew_ratio{%s})` $of) }}
              {{- range $now }}{{ $shard = print $shard " on " }}{{ if query (printf `redis_skew_node_info{%s, redis_node=%q, role="replica"}` $of .Labels.redis_node) }}{{ $shard = print $shard "the replica " }}{{ end }}{{ $shard = print $shard .Labels.redis_node }}{{ end }}
              {{- print "Shard " $shard " of cluster " $labels.redis_cluster | reReplaceAll `[\p{C}\p{Zl}\p{Zp}]` "?" | reReplaceAll "<" `\x3c` | reReplaceAll ">" `\x3e` | reReplaceAll "`" `\x60` }}
              {{- if eq $alert "RedisSkewCrowded" }} is {{ printf "%.2f" $value }} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.{{ $now = slice $now 0 0 }}
              {{- else if eq $alert "RedisSkewShardFull" }} reached {{ humanizePercentage $value }} of its maxmemory while its peers have room.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardFilling" }} is running out of memory before its peers.{{ $lead = " It" }}
              {{- else if eq $alert "RedisSkewShardSaturated" }} reached {{ humanizePercentage $value }} of a core on its main thread.{{ $lead = " It" }}
              {{- else if not $now }}
              {{- if eq $resource "memory" }} was last seen at {{ printf "%.2f" $value }} times the memory of its peers.
              {{- else if eq $resource "cpu" }} was last seen at {{ printf "%.2f" $value }} times the CPU of its peers.
              {{- else if eq $resource "bandwidth" }} was last seen at {{ printf "%.2f" $value }} times the bandwidth of its peers.
              {{- else if eq $resource "connections" }} was last seen at {{ printf "%.2f" $value }} times the connections of its peers.{{ end }}{{ end }}
              {{- range $now }}{{ $lead }}
              {{- if eq $resource "memory" }} holds {{ printf "%.2f" .Value }} times the memory of its peers
              {{- range query (printf `max(redis_skew_shard_memory_bytes{%s})` $of) }} ({{ humanize1024 .Value }}B
              {{- range query (printf `%f - max(redis_skew_memory_excess_bytes{%s})` .Value $of) }} against {{ humanize1024 .Value }}B{{ end }}){{ end }}
              {{- else if eq $resource "cpu" }} uses {{ printf "%.2f" .Value }} times the CPU of its peers
              {{- range query (printf `max(redis_skew_shard_cpu_cores{%s})` $of) }} ({{ printf "%.2f" .Value }} cores
              {{- range query (printf `%f - max(redis_skew_cpu_excess_cores{%s})` .Value $of) }} against {{ printf "%.2f" .Value }} cores{{ end }}){{ end }}
              {{- else if eq $resource "bandwidth" }} uses {{ printf "%.2f" .Value }} times the bandwidth of its peers
              {{- range query (printf `max(redis_skew_shard_bandwidth_bytes_per_second{%s})` $of) }} ({{ humanize1024 .Value }}B/s
              {{- range query (printf `%f - max(redis_skew_bandwidth_excess_bytes_per_second{%s})` .Value $of) }} against {{ humanize1024 .Value }}B/s{{ end }}){{ end }}
              {{- else if eq $resource "connections" }} has {{ printf "%.2f" .Value }} times the connections of its peers
              {{- range query (printf `max(redis_skew_shard_connections{%s})` $of) }} ({{ printf "%.0f" .Value }}
              {{- range query (printf `%f - max(redis_skew_connections_excess{%s})` .Value $of) }} against {{ printf "%.0f" .Value }}{{ end }}){{ end }}{{ end }}.{{ end }}
              {{- if eq $resource "memory" }}{{ range query (printf `3600 * clamp_max(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m])), scalar(max(deriv(redis_skew_memory_excess_bytes{%[1]s}[5m] offset 5m)))) > max(redis_skew_memory_excess_bytes{%[1]s} > 0) / 20` $of) }} The excess grows by {{ humanize1024 .Value }}B an hour.{{ end }}
              {{- range query (printf `round(shard:redis_skew:hours_left{%s} >= 1.5)` $of) }} It will be full in {{ .Value }} hours.{{ end }}
              {{- range query (printf `clamp_min(round(60 * (shard:redis_skew:hours_left{%s} < 1.5)), 2)` $of) }} It will be full within {{ .Value }} minutes.{{ end }}{{ end }}
              {{- range query (printf `sort_desc(100 * shard:redis_skew:text{%s})` $of) | sortByLabel "place" }}{{ $figure := "" }}
              {{- range query (printf `redis_skew_cause_figure{%s, instance=%q, cause=%q, culprit=%q}` $of .Labels.instance .Labels.cause .Labels.culprit) }}{{ $figure = print ": " (printf "%.0f" .Value | reReplaceAll `\B(\d{3})$` ",$1" | reReplaceAll `\B(\d{3},)` ",$1") " " .Labels.words }}{{ end }}
              {{- " " }}{{ reReplaceAll "<%>" (printf "%.0f%%" .Value) .Labels.text | reReplaceAll "<#>" $figure }}
              {{- else }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.{{ end }}
            runbook_url: alerts/runbooks/RedisSkewShardSaturated.md
        - alert: RedisSkewBlind
          expr: |-
            group by (job, namespace, cluster, redis_cluster) (
              redis_skew_cluster_up
              or (last_over_time(redis_skew_cluster_up[1h]) unless on (job, namespace, cluster, instance) redis_skew_build_info)
              or (ALERTS{alertname="RedisSkewBlind", alertstate="firing", redis_cluster!=""} and on (job, namespace, cluster) up == 0)
            ) unless cluster:redis_skew:answering
            or on (job, namespace, cluster) max by (job, namespace, cluster) (up{job=~".*redis.skew.*"}) == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: The skew exporter, a Redis cluster or one of its primaries gives no data.
            description: |-
              {{- define "text" }}{{ . | reReplaceAll `[\p{C}\p{Zl}\p{Zp}]` "?" | reReplaceAll "<" `\x3c` | reReplaceAll ">" `\x3e` | reReplaceAll "`" `\x60` }}{{ end }}
              {{- $in := printf `job=%q, namespace=%q, cluster=%q, redis_cluster=%q` $labels.job $labels.namespace $labels.cluster $labels.redis_cluster }}
              {{- if $labels.redis_cluster }}Skew in cluster {{ template "text" $labels.redis_cluster }} may go unnoticed, since data is missing.
                {{- if query (printf `max(redis_skew_cluster_up{%s}) == 0` $in) }} The exporter cannot read the cluster; the exporter's log gives the cause and the fix.
                {{- else if query (printf `absent(redis_skew_cluster_up{%s})` $in) }} No exporter of job {{ $labels.job }} reports it any more; see the Targets page of Prometheus.
                {{- else }}{{ with query (printf `node:redis_skew:silent_primary{%s}` $in) }} Primaries that do not answer: {{ len . }} (
                  {{- range $index, $_ := sortByLabel "redis_node" . }}{{ if lt $index 3 }}{{ if $index }}, {{ end }}{{ template "text" .Labels.redis_node }}{{ end }}{{ end }}
                  {{- if gt (len .) 3 }} and more{{ end }}).
                {{- end }}{{ end }}
              {{- else }}Prometheus cannot scrape any exporter of job {{ $labels.job }}; its Targets page says why.{{ end }}
            runbook_url: alerts/runbooks/RedisSkewBlind.md
