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
          expr: |-
            max by (job, namespace, cluster, redis_cluster) (redis_skew_cluster_up) == 1
            unless on (job, namespace, cluster, redis_cluster) node:redis_skew:silent_primary
        - record: shard:redis_skew:renamed
          expr: |-
            group by (job, namespace, cluster, redis_cluster, shard) (ALERTS{alertname=~"RedisSkew.+", shard!=""})
            and on (job, namespace, cluster, redis_cluster) cluster:redis_skew:answering
            unless on (job, namespace, cluster, redis_cluster, shard) redis_skew_node_info{role="primary"}
            unless on (job, namespace, cluster, redis_cluster, shard) redis_skew_ratio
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
            alert: RedisSkewCrowded
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (
              redis_skew_shard_crowding_ratio > 1.2
            )
        - record: shard:redis_skew:tight
          expr: |-
            group by (job, namespace, cluster, redis_cluster, shard) (
              redis_skew_shard_fullness_ratio >= 0.9
              or (
                redis_skew_shard_fullness_ratio
                and on (job, namespace, cluster, redis_cluster, instance, redis_node) (redis_skew_ratio{resource="evictions"} > 0 or rate(redis_skew_node_oom_errors_total[3m]) > 0)
              )
            )
        - record: shard:redis_skew:over
          labels:
            alert: RedisSkewShardFull
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (
              (
                redis_skew_shard_fullness_ratio >= 0.95
                or (
                  redis_skew_shard_fullness_ratio
                  and on (job, namespace, cluster, redis_cluster, instance, redis_node) (redis_skew_ratio{resource="evictions"} > 0 or rate(redis_skew_node_oom_errors_total[3m]) > 0)
                )
              )
              and on (job, namespace, cluster, redis_cluster, shard) (
                shard:redis_skew:tight
                and on (job, namespace, cluster, redis_cluster) 2 * count by (job, namespace, cluster, redis_cluster) (shard:redis_skew:tight) - 1 <= count by (job, namespace, cluster, redis_cluster) (group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_ratio{resource="memory"}))
              )
            )
        - record: shard:redis_skew:over
          labels:
            alert: RedisSkewShardSaturated
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (
              redis_skew_shard_cpu_cores >= 0.9
              and ignoring (resource) (
                redis_skew_ratio{resource="cpu"} > 1.2
                and ignoring (resource) redis_skew_cpu_excess_cores > 0.05
              )
            )
        - record: shard:redis_skew:moved
          expr: |-
            min by (job, namespace, cluster, redis_cluster, shard, alert) (
              shard:redis_skew:moved
              or time() * (label_replace(ALERTS_FOR_STATE{alertname=~"RedisSkew.+", shard!=""}, "alert", "$1", "alertname", "(.+)") > bool 0)
              and on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:renamed or ALERTS and on (job, namespace, cluster, redis_cluster) redis_skew_cluster_resharding == 1)
            )
            and on (job, namespace, cluster, redis_cluster, shard, alert) label_replace(ALERTS_FOR_STATE{alertname=~"RedisSkew.+", shard!=""}, "alert", "$1", "alertname", "(.+)")
        - record: shard:redis_skew:carried
          expr: |-
            max by (job, namespace, cluster, redis_cluster, alert) (shard:redis_skew:over) + on (job, namespace, cluster, redis_cluster, alert) group_right () 0 * (
              shard:redis_skew:moved < on (job, namespace, cluster, redis_cluster, alert) group_left () max by (job, namespace, cluster, redis_cluster, alert) (
                label_replace(ALERTS_FOR_STATE{alertname=~"RedisSkew.+", shard!=""}, "alert", "$1", "alertname", "(.+)") and on (job, namespace, cluster, redis_cluster, shard, alert) shard:redis_skew:over
                or on (job, namespace, cluster, redis_cluster, shard, alert) shard:redis_skew:over + Inf
              )
            )
            unless shard:redis_skew:over
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewMemory
          expr: |-
            (
              0 * group by (job, namespace, cluster, redis_cluster, shard) (
                redis_skew_ratio{resource="memory"} > 1.1
                and ignoring (resource) redis_skew_memory_excess_bytes > 33554432
              )
              or group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_ratio{resource="memory"} or redis_skew_shard_refilling)
            )
            and on (job, namespace, cluster, redis_cluster, shard) ALERTS{alertname="RedisSkewMemory", alertstate="firing"}
            unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:over{alert="RedisSkewMemory"} or shard:redis_skew:carried{alert="RedisSkewMemory"})
        - alert: RedisSkewMemory
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:carried{alert="RedisSkewMemory"} or last_over_time(shard:redis_skew:over{alert="RedisSkewMemory"}[1h]) or last_over_time(shard:redis_skew:carried{alert="RedisSkewMemory"}[1h]))
            and on (job, namespace, cluster, redis_cluster, shard) (
              (shard:redis_skew:over{alert="RedisSkewMemory"} and count_over_time((shard:redis_skew:over{alert="RedisSkewMemory"} unless on (job, namespace, cluster, redis_cluster) redis_skew_cluster_resharding == 1)[20m:15s]) >= 60)
              or (
                ALERTS{alertname="RedisSkewMemory", alertstate="firing"}
                unless on (job, namespace, cluster, redis_cluster, shard) sum_over_time(shard:redis_skew:easing{alert="RedisSkewMemory"}[10m:15s]) >= 28
                unless on (job, namespace, cluster, redis_cluster, shard) count_over_time(shard:redis_skew:easing{alert="RedisSkewMemory"}[1h:15s]) >= 220
                unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:renamed and shard:redis_skew:renamed offset 1m unless on (job, namespace, cluster, redis_cluster, shard) last_over_time(shard:redis_skew:carried{alert="RedisSkewMemory"}[7m]))
              )
            )
          labels:
            severity: warning
          annotations:
            summary: A Redis shard keeps using more memory than its peers.
            description: |-
              {{- define "text" }}
                {{- . | reReplaceAll "[\\pC\\p{Zl}\\p{Zp}]" "?" | reReplaceAll "<" "\\x3c" | reReplaceAll ">" "\\x3e" | reReplaceAll "`" "\\x60" }}
              {{- end }}
              {{- $cluster := printf "job=%q, namespace=%q, cluster=%q, redis_cluster=%q" $labels.job $labels.namespace $labels.cluster $labels.redis_cluster }}
              {{- $label := $labels.shard }}
              {{- range query (printf `topk(1, shard:redis_skew:over{%s, alert="RedisSkewMemory"}) and on (alert) shard:redis_skew:carried{%[1]s, shard=%q}` $cluster $label) }}
                {{- $label = .Labels.shard }}Slots moved, and the skew goes on.{{ " " }}
              {{- end }}
              {{- $shard := printf "%s, shard=%q" $cluster $label }}
              {{- $now := query (printf `topk(1, redis_skew_ratio{%s, resource="memory"})` $shard) }}
              {{- $node := "" }}
              {{- $told := "" }}
              {{- $key := "" }}
              {{- range $now }}
                {{- $node = .Labels.redis_node }}
              {{- end }}
              {{- "" }}Shard {{ $label }}{{ with $node }} on {{ template "text" . }}{{ end }} of cluster {{ template "text" $labels.redis_cluster }}
              {{- with $now }}
                {{- "" }} holds {{ . | first | value | printf "%.2f" }} times the memory of its peers
                {{- range query (printf `topk(1, redis_skew_shard_memory_bytes{%[1]s} and redis_skew_memory_excess_bytes{%[1]s})` $shard) }} ({{ humanize1024 .Value }}B
                {{- end }}
                {{- range query (printf `topk(1, redis_skew_shard_memory_bytes{%[1]s} and redis_skew_memory_excess_bytes{%[1]s}) - redis_skew_memory_excess_bytes{%[1]s}` $shard) }} against {{ humanize1024 .Value }}B)
                {{- end }}
              {{- else }}
                {{- "" }} was last seen at {{ printf "%.2f" $value }} times the memory of its peers
              {{- end }}
              {{- "" }}.
              {{- if query (printf `shard:redis_skew:easing{%s, alert="RedisSkewMemory"} == 1` $shard) }}
                {{- "" }} It has eased, and the alert resolves if that lasts.
              {{- end }}
              {{- $search := printf `%s, resource="memory"` $shard }}
              {{- range query (printf `topk(1, sum by (instance) (redis_skew_cause_share{%[1]s, cause!="unexplained"}))` $search) }}
                {{- $search = printf "%s, instance=%q" $search .Labels.instance }}
              {{- end }}
              {{- range query (printf `sort_desc(topk(3, 100 * max by (cause, culprit) (redis_skew_cause_share{%[1]s, cause!="unexplained"})))` $search) }}
                {{- $cause := .Labels.cause }}
                {{- $type := and (eq $cause "big_key") (query (printf `topk(1, redis_skew_big_key_bytes{%s, redis_node=%q, key=%q, key_type!=""})` $cluster $node .Labels.culprit)) }}
                {{- with $type }}
                  {{- "" }} The {{ template "text" (. | first | label "key_type") }}
                {{- else }}
                  {{- if eq $cause "big_key" }} The big key
                  {{- else if eq $cause "hash_tag" }} The hash tag
                  {{- else if eq $cause "hot_key" }} The hot key
                  {{- else if eq $cause "expensive_command" }} The expensive command
                  {{- else if eq $cause "uneven_slots" }} The uneven slots
                  {{- else if eq $cause "client_buffers" }} The client buffers
                  {{- end }}
                {{- end }}
                {{- with .Labels.culprit }}
                  {{- "" }} `{{ template "text" . }}` explains
                {{- else }}
                  {{- "" }} explain
                {{- end }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess.
                {{- if and (eq $told "") (eq $cause "big_key") (match `^[\w:.{}/=#+,-]+$` .Labels.culprit) }}
                  {{- $key = .Labels.culprit }}
                {{- end }}
                {{- if not (match $cause $told) }}
                  {{- if eq $cause "big_key" }} Split it, since more shards will not help.
                  {{- else if eq $cause "hash_tag" }} Drop the braces or vary what is inside them, since one tag always lives on one shard.
                  {{- else if eq $cause "hot_key" }} Cache it in the client, read it from replicas, or copy it under several names.
                  {{- else if eq $cause "expensive_command" }} Make the requests smaller or rarer, such as HSCAN in place of HGETALL.
                  {{- else if eq $cause "uneven_slots" }} Rebalance off-peak: `redis-skew-exporter plan` lists the moves.
                  {{- else if eq $cause "client_buffers" }} Find the slow reader by its omem in CLIENT LIST, and set output buffer limits.
                  {{- end }}
                {{- end }}
                {{- $told = print $told $cause }}
              {{- end }}
              {{- range query (printf `100 * min(redis_skew_cause_share{%[1]s, cause="unexplained"}) >= 1` $search) }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess is unexplained.
                {{- if not (or $told (query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search))) }}
                  {{- "" }} No single key, tag or command stands out; `redis-skew-exporter keys` shows what the shard holds.
                {{- end }}
              {{- end }}
              {{- range query (printf `100 * max(redis_skew_search_progress_ratio{%s, state="searching"})` $search) }}
                {{- "" }} Still looking for {{ if $told }}more causes{{ else }}the cause{{ end }}: {{ printf "%.0f" .Value }}% done.
              {{- end }}
              {{- if query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search) }}
                {{- "" }} The search was limited, since a probe is not permitted or not safe on this node.
              {{- end }}
              {{- if match `^[\w.:\[\]-]+:\d+$` $node }}
                {{- if $key }}
                  {{- "" }} Confirm with: `redis-cli -u 'redis://{{ $node }}' MEMORY USAGE '{{ $key }}'`
                {{- else }}
                  {{- "" }} Confirm with: `redis-skew-exporter diagnose 'redis://{{ $node }}'`
                {{- end }}
              {{- else }}
                {{- "" }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.
              {{- end }}
            runbook_url: alerts/runbooks/RedisSkewMemory.md
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewCPU
          expr: |-
            (
              0 * group by (job, namespace, cluster, redis_cluster, shard) (
                redis_skew_ratio{resource="cpu"} > 1.1
                and ignoring (resource) redis_skew_cpu_excess_cores > 0.025
              )
              or group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_ratio{resource="cpu"})
            )
            and on (job, namespace, cluster, redis_cluster, shard) ALERTS{alertname="RedisSkewCPU", alertstate="firing"}
            unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:over{alert="RedisSkewCPU"} or shard:redis_skew:carried{alert="RedisSkewCPU"})
        - alert: RedisSkewCPU
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:carried{alert="RedisSkewCPU"} or last_over_time(shard:redis_skew:over{alert="RedisSkewCPU"}[1h]) or last_over_time(shard:redis_skew:carried{alert="RedisSkewCPU"}[1h]))
            and on (job, namespace, cluster, redis_cluster, shard) (
              (shard:redis_skew:over{alert="RedisSkewCPU"} and count_over_time((shard:redis_skew:over{alert="RedisSkewCPU"} unless on (job, namespace, cluster, redis_cluster) redis_skew_cluster_resharding == 1)[20m:15s]) >= 60)
              or (
                ALERTS{alertname="RedisSkewCPU", alertstate="firing"}
                unless on (job, namespace, cluster, redis_cluster, shard) sum_over_time(shard:redis_skew:easing{alert="RedisSkewCPU"}[10m:15s]) >= 28
                unless on (job, namespace, cluster, redis_cluster, shard) count_over_time(shard:redis_skew:easing{alert="RedisSkewCPU"}[1h:15s]) >= 220
                unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:renamed and shard:redis_skew:renamed offset 1m unless on (job, namespace, cluster, redis_cluster, shard) last_over_time(shard:redis_skew:carried{alert="RedisSkewCPU"}[7m]))
              )
            )
          labels:
            severity: warning
          annotations:
            summary: A Redis shard keeps using more CPU than its peers.
            description: |-
              {{- define "text" }}
                {{- . | reReplaceAll "[\\pC\\p{Zl}\\p{Zp}]" "?" | reReplaceAll "<" "\\x3c" | reReplaceAll ">" "\\x3e" | reReplaceAll "`" "\\x60" }}
              {{- end }}
              {{- $cluster := printf "job=%q, namespace=%q, cluster=%q, redis_cluster=%q" $labels.job $labels.namespace $labels.cluster $labels.redis_cluster }}
              {{- $label := $labels.shard }}
              {{- range query (printf `topk(1, shard:redis_skew:over{%s, alert="RedisSkewCPU"}) and on (alert) shard:redis_skew:carried{%[1]s, shard=%q}` $cluster $label) }}
                {{- $label = .Labels.shard }}Slots moved, and the skew goes on.{{ " " }}
              {{- end }}
              {{- $shard := printf "%s, shard=%q" $cluster $label }}
              {{- $now := query (printf `topk(1, redis_skew_ratio{%s, resource="cpu"})` $shard) }}
              {{- $node := "" }}
              {{- $told := "" }}
              {{- $key := "" }}
              {{- range $now }}
                {{- $node = .Labels.redis_node }}
              {{- end }}
              {{- "" }}Shard {{ $label }}{{ with $node }} on {{ template "text" . }}{{ end }} of cluster {{ template "text" $labels.redis_cluster }}
              {{- with $now }}
                {{- "" }} uses {{ . | first | value | printf "%.2f" }} times the CPU of its peers
                {{- range query (printf `topk(1, redis_skew_shard_cpu_cores{%[1]s} and redis_skew_cpu_excess_cores{%[1]s})` $shard) }} ({{ printf "%.2f" .Value }} cores
                {{- end }}
                {{- range query (printf `topk(1, redis_skew_shard_cpu_cores{%[1]s} and redis_skew_cpu_excess_cores{%[1]s}) - redis_skew_cpu_excess_cores{%[1]s}` $shard) }} against {{ printf "%.2f" .Value }} cores)
                {{- end }}
              {{- else }}
                {{- "" }} was last seen at {{ printf "%.2f" $value }} times the CPU of its peers
              {{- end }}
              {{- "" }}.
              {{- if query (printf `shard:redis_skew:easing{%s, alert="RedisSkewCPU"} == 1` $shard) }}
                {{- "" }} It has eased, and the alert resolves if that lasts.
              {{- end }}
              {{- $search := printf `%s, resource="cpu"` $shard }}
              {{- range query (printf `topk(1, sum by (instance) (redis_skew_cause_share{%[1]s, cause!="unexplained"}))` $search) }}
                {{- $search = printf "%s, instance=%q" $search .Labels.instance }}
              {{- end }}
              {{- range query (printf `sort_desc(topk(3, 100 * max by (cause, culprit) (redis_skew_cause_share{%[1]s, cause!="unexplained"})))` $search) }}
                {{- $cause := .Labels.cause }}
                {{- $type := and (eq $cause "big_key") (query (printf `topk(1, redis_skew_big_key_bytes{%s, redis_node=%q, key=%q, key_type!=""})` $cluster $node .Labels.culprit)) }}
                {{- with $type }}
                  {{- "" }} The {{ template "text" (. | first | label "key_type") }}
                {{- else }}
                  {{- if eq $cause "big_key" }} The big key
                  {{- else if eq $cause "hash_tag" }} The hash tag
                  {{- else if eq $cause "hot_key" }} The hot key
                  {{- else if eq $cause "expensive_command" }} The expensive command
                  {{- else if eq $cause "uneven_slots" }} The uneven slots
                  {{- else if eq $cause "client_buffers" }} The client buffers
                  {{- end }}
                {{- end }}
                {{- with .Labels.culprit }}
                  {{- "" }} `{{ template "text" . }}` explains
                {{- else }}
                  {{- "" }} explain
                {{- end }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess.
                {{- if and (eq $told "") (eq $cause "big_key") (match `^[\w:.{}/=#+,-]+$` .Labels.culprit) }}
                  {{- $key = .Labels.culprit }}
                {{- end }}
                {{- if not (match $cause $told) }}
                  {{- if eq $cause "big_key" }} Split it, since more shards will not help.
                  {{- else if eq $cause "hash_tag" }} Drop the braces or vary what is inside them, since one tag always lives on one shard.
                  {{- else if eq $cause "hot_key" }} Cache it in the client, read it from replicas, or copy it under several names.
                  {{- else if eq $cause "expensive_command" }} Make the requests smaller or rarer, such as HSCAN in place of HGETALL.
                  {{- else if eq $cause "uneven_slots" }} Rebalance off-peak: `redis-skew-exporter plan` lists the moves.
                  {{- else if eq $cause "client_buffers" }} Find the slow reader by its omem in CLIENT LIST, and set output buffer limits.
                  {{- end }}
                {{- end }}
                {{- $told = print $told $cause }}
              {{- end }}
              {{- range query (printf `100 * min(redis_skew_cause_share{%[1]s, cause="unexplained"}) >= 1` $search) }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess is unexplained.
                {{- if not (or $told (query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search))) }}
                  {{- "" }} No single key, tag or command stands out; `redis-skew-exporter keys` shows what the shard holds.
                {{- end }}
              {{- end }}
              {{- range query (printf `100 * max(redis_skew_search_progress_ratio{%s, state="searching"})` $search) }}
                {{- "" }} Still looking for {{ if $told }}more causes{{ else }}the cause{{ end }}: {{ printf "%.0f" .Value }}% done.
              {{- end }}
              {{- if query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search) }}
                {{- "" }} The search was limited, since a probe is not permitted or not safe on this node.
              {{- end }}
              {{- if match `^[\w.:\[\]-]+:\d+$` $node }}
                {{- if $key }}
                  {{- "" }} Confirm with: `redis-cli -u 'redis://{{ $node }}' MEMORY USAGE '{{ $key }}'`
                {{- else }}
                  {{- "" }} Confirm with: `redis-skew-exporter diagnose 'redis://{{ $node }}'`
                {{- end }}
              {{- else }}
                {{- "" }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.
              {{- end }}
            runbook_url: alerts/runbooks/RedisSkewCPU.md
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewBandwidth
          expr: |-
            (
              0 * group by (job, namespace, cluster, redis_cluster, shard) (
                redis_skew_ratio{resource="bandwidth"} > 1.1
                and ignoring (resource) redis_skew_bandwidth_excess_bytes_per_second > 524288
              )
              or group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_ratio{resource="bandwidth"})
            )
            and on (job, namespace, cluster, redis_cluster, shard) ALERTS{alertname="RedisSkewBandwidth", alertstate="firing"}
            unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:over{alert="RedisSkewBandwidth"} or shard:redis_skew:carried{alert="RedisSkewBandwidth"})
        - alert: RedisSkewBandwidth
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:carried{alert="RedisSkewBandwidth"} or last_over_time(shard:redis_skew:over{alert="RedisSkewBandwidth"}[1h]) or last_over_time(shard:redis_skew:carried{alert="RedisSkewBandwidth"}[1h]))
            and on (job, namespace, cluster, redis_cluster, shard) (
              (shard:redis_skew:over{alert="RedisSkewBandwidth"} and count_over_time((shard:redis_skew:over{alert="RedisSkewBandwidth"} unless on (job, namespace, cluster, redis_cluster) redis_skew_cluster_resharding == 1)[20m:15s]) >= 60)
              or (
                ALERTS{alertname="RedisSkewBandwidth", alertstate="firing"}
                unless on (job, namespace, cluster, redis_cluster, shard) sum_over_time(shard:redis_skew:easing{alert="RedisSkewBandwidth"}[10m:15s]) >= 28
                unless on (job, namespace, cluster, redis_cluster, shard) count_over_time(shard:redis_skew:easing{alert="RedisSkewBandwidth"}[1h:15s]) >= 220
                unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:renamed and shard:redis_skew:renamed offset 1m unless on (job, namespace, cluster, redis_cluster, shard) last_over_time(shard:redis_skew:carried{alert="RedisSkewBandwidth"}[7m]))
              )
            )
          labels:
            severity: warning
          annotations:
            summary: A Redis shard keeps using more bandwidth than its peers.
            description: |-
              {{- define "text" }}
                {{- . | reReplaceAll "[\\pC\\p{Zl}\\p{Zp}]" "?" | reReplaceAll "<" "\\x3c" | reReplaceAll ">" "\\x3e" | reReplaceAll "`" "\\x60" }}
              {{- end }}
              {{- $cluster := printf "job=%q, namespace=%q, cluster=%q, redis_cluster=%q" $labels.job $labels.namespace $labels.cluster $labels.redis_cluster }}
              {{- $label := $labels.shard }}
              {{- range query (printf `topk(1, shard:redis_skew:over{%s, alert="RedisSkewBandwidth"}) and on (alert) shard:redis_skew:carried{%[1]s, shard=%q}` $cluster $label) }}
                {{- $label = .Labels.shard }}Slots moved, and the skew goes on.{{ " " }}
              {{- end }}
              {{- $shard := printf "%s, shard=%q" $cluster $label }}
              {{- $now := query (printf `topk(1, redis_skew_ratio{%s, resource="bandwidth"})` $shard) }}
              {{- $node := "" }}
              {{- $told := "" }}
              {{- $key := "" }}
              {{- range $now }}
                {{- $node = .Labels.redis_node }}
              {{- end }}
              {{- "" }}Shard {{ $label }}{{ with $node }} on {{ template "text" . }}{{ end }} of cluster {{ template "text" $labels.redis_cluster }}
              {{- with $now }}
                {{- "" }} uses {{ . | first | value | printf "%.2f" }} times the bandwidth of its peers
                {{- range query (printf `topk(1, redis_skew_shard_bandwidth_bytes_per_second{%[1]s} and redis_skew_bandwidth_excess_bytes_per_second{%[1]s})` $shard) }} ({{ humanize1024 .Value }}B/s
                {{- end }}
                {{- range query (printf `topk(1, redis_skew_shard_bandwidth_bytes_per_second{%[1]s} and redis_skew_bandwidth_excess_bytes_per_second{%[1]s}) - redis_skew_bandwidth_excess_bytes_per_second{%[1]s}` $shard) }} against {{ humanize1024 .Value }}B/s)
                {{- end }}
              {{- else }}
                {{- "" }} was last seen at {{ printf "%.2f" $value }} times the bandwidth of its peers
              {{- end }}
              {{- "" }}.
              {{- if query (printf `shard:redis_skew:easing{%s, alert="RedisSkewBandwidth"} == 1` $shard) }}
                {{- "" }} It has eased, and the alert resolves if that lasts.
              {{- end }}
              {{- $search := printf `%s, resource="bandwidth"` $shard }}
              {{- range query (printf `topk(1, sum by (instance) (redis_skew_cause_share{%[1]s, cause!="unexplained"}))` $search) }}
                {{- $search = printf "%s, instance=%q" $search .Labels.instance }}
              {{- end }}
              {{- range query (printf `sort_desc(topk(3, 100 * max by (cause, culprit) (redis_skew_cause_share{%[1]s, cause!="unexplained"})))` $search) }}
                {{- $cause := .Labels.cause }}
                {{- $type := and (eq $cause "big_key") (query (printf `topk(1, redis_skew_big_key_bytes{%s, redis_node=%q, key=%q, key_type!=""})` $cluster $node .Labels.culprit)) }}
                {{- with $type }}
                  {{- "" }} The {{ template "text" (. | first | label "key_type") }}
                {{- else }}
                  {{- if eq $cause "big_key" }} The big key
                  {{- else if eq $cause "hash_tag" }} The hash tag
                  {{- else if eq $cause "hot_key" }} The hot key
                  {{- else if eq $cause "expensive_command" }} The expensive command
                  {{- else if eq $cause "uneven_slots" }} The uneven slots
                  {{- else if eq $cause "client_buffers" }} The client buffers
                  {{- end }}
                {{- end }}
                {{- with .Labels.culprit }}
                  {{- "" }} `{{ template "text" . }}` explains
                {{- else }}
                  {{- "" }} explain
                {{- end }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess.
                {{- if and (eq $told "") (eq $cause "big_key") (match `^[\w:.{}/=#+,-]+$` .Labels.culprit) }}
                  {{- $key = .Labels.culprit }}
                {{- end }}
                {{- if not (match $cause $told) }}
                  {{- if eq $cause "big_key" }} Split it, since more shards will not help.
                  {{- else if eq $cause "hash_tag" }} Drop the braces or vary what is inside them, since one tag always lives on one shard.
                  {{- else if eq $cause "hot_key" }} Cache it in the client, read it from replicas, or copy it under several names.
                  {{- else if eq $cause "expensive_command" }} Make the requests smaller or rarer, such as HSCAN in place of HGETALL.
                  {{- else if eq $cause "uneven_slots" }} Rebalance off-peak: `redis-skew-exporter plan` lists the moves.
                  {{- else if eq $cause "client_buffers" }} Find the slow reader by its omem in CLIENT LIST, and set output buffer limits.
                  {{- end }}
                {{- end }}
                {{- $told = print $told $cause }}
              {{- end }}
              {{- range query (printf `100 * min(redis_skew_cause_share{%[1]s, cause="unexplained"}) >= 1` $search) }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess is unexplained.
                {{- if not (or $told (query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search))) }}
                  {{- "" }} No single key, tag or command stands out; `redis-skew-exporter keys` shows what the shard holds.
                {{- end }}
              {{- end }}
              {{- range query (printf `100 * max(redis_skew_search_progress_ratio{%s, state="searching"})` $search) }}
                {{- "" }} Still looking for {{ if $told }}more causes{{ else }}the cause{{ end }}: {{ printf "%.0f" .Value }}% done.
              {{- end }}
              {{- if query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search) }}
                {{- "" }} The search was limited, since a probe is not permitted or not safe on this node.
              {{- end }}
              {{- if match `^[\w.:\[\]-]+:\d+$` $node }}
                {{- if $key }}
                  {{- "" }} Confirm with: `redis-cli -u 'redis://{{ $node }}' MEMORY USAGE '{{ $key }}'`
                {{- else }}
                  {{- "" }} Confirm with: `redis-skew-exporter diagnose 'redis://{{ $node }}'`
                {{- end }}
              {{- else }}
                {{- "" }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.
              {{- end }}
            runbook_url: alerts/runbooks/RedisSkewBandwidth.md
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewCrowded
          expr: |-
            (
              0 * group by (job, namespace, cluster, redis_cluster, shard) (
                redis_skew_shard_crowding_ratio > 1.1
              )
              or group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_ratio{resource="memory"} or redis_skew_shard_refilling)
            )
            and on (job, namespace, cluster, redis_cluster, shard) ALERTS{alertname="RedisSkewCrowded", alertstate="firing"}
            unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:over{alert="RedisSkewCrowded"} or shard:redis_skew:carried{alert="RedisSkewCrowded"})
        - alert: RedisSkewCrowded
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:carried{alert="RedisSkewCrowded"} or last_over_time(shard:redis_skew:over{alert="RedisSkewCrowded"}[1h]) or last_over_time(shard:redis_skew:carried{alert="RedisSkewCrowded"}[1h]))
            and on (job, namespace, cluster, redis_cluster, shard) (
              (shard:redis_skew:over{alert="RedisSkewCrowded"} and count_over_time((shard:redis_skew:over{alert="RedisSkewCrowded"} unless on (job, namespace, cluster, redis_cluster) redis_skew_cluster_resharding == 1)[20m:15s]) >= 60)
              or (
                ALERTS{alertname="RedisSkewCrowded", alertstate="firing"}
                unless on (job, namespace, cluster, redis_cluster, shard) sum_over_time(shard:redis_skew:easing{alert="RedisSkewCrowded"}[10m:15s]) >= 28
                unless on (job, namespace, cluster, redis_cluster, shard) count_over_time(shard:redis_skew:easing{alert="RedisSkewCrowded"}[1h:15s]) >= 220
                unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:renamed and shard:redis_skew:renamed offset 1m unless on (job, namespace, cluster, redis_cluster, shard) last_over_time(shard:redis_skew:carried{alert="RedisSkewCrowded"}[7m]))
              )
            )
          labels:
            severity: warning
          annotations:
            summary: In a full Redis cache, one shard keeps fewer keys or evicts more than its peers.
            description: |-
              {{- define "text" }}
                {{- . | reReplaceAll "[\\pC\\p{Zl}\\p{Zp}]" "?" | reReplaceAll "<" "\\x3c" | reReplaceAll ">" "\\x3e" | reReplaceAll "`" "\\x60" }}
              {{- end }}
              {{- $cluster := printf "job=%q, namespace=%q, cluster=%q, redis_cluster=%q" $labels.job $labels.namespace $labels.cluster $labels.redis_cluster }}
              {{- $label := $labels.shard }}
              {{- range query (printf `topk(1, shard:redis_skew:over{%s, alert="RedisSkewCrowded"}) and on (alert) shard:redis_skew:carried{%[1]s, shard=%q}` $cluster $label) }}
                {{- $label = .Labels.shard }}Slots moved, and the skew goes on.{{ " " }}
              {{- end }}
              {{- $shard := printf "%s, shard=%q" $cluster $label }}
              {{- $now := query (printf `topk(1, redis_skew_ratio{%s, resource="memory"})` $shard) }}
              {{- $node := "" }}
              {{- $told := "" }}
              {{- $key := "" }}
              {{- range $now }}
                {{- $node = .Labels.redis_node }}
              {{- end }}
              {{- "" }}Shard {{ $label }}{{ with $node }} on {{ template "text" . }}{{ end }} of cluster {{ template "text" $labels.redis_cluster }}
              {{- "" }} is {{ printf "%.2f" $value }} times as crowded as its peers: all shards are full, and it keeps fewer keys or evicts more.
              {{- if query (printf `shard:redis_skew:easing{%s, alert="RedisSkewCrowded"} == 1` $shard) }}
                {{- "" }} It has eased, and the alert resolves if that lasts.
              {{- end }}
              {{- $search := printf `%s, resource="memory"` $shard }}
              {{- range query (printf `topk(1, sum by (instance) (redis_skew_cause_share{%[1]s, cause!="unexplained"}))` $search) }}
                {{- $search = printf "%s, instance=%q" $search .Labels.instance }}
              {{- end }}
              {{- range query (printf `sort_desc(topk(3, 100 * max by (cause, culprit) (redis_skew_cause_share{%[1]s, cause!="unexplained"})))` $search) }}
                {{- $cause := .Labels.cause }}
                {{- $type := and (eq $cause "big_key") (query (printf `topk(1, redis_skew_big_key_bytes{%s, redis_node=%q, key=%q, key_type!=""})` $cluster $node .Labels.culprit)) }}
                {{- with $type }}
                  {{- "" }} The {{ template "text" (. | first | label "key_type") }}
                {{- else }}
                  {{- if eq $cause "big_key" }} The big key
                  {{- else if eq $cause "hash_tag" }} The hash tag
                  {{- else if eq $cause "hot_key" }} The hot key
                  {{- else if eq $cause "expensive_command" }} The expensive command
                  {{- else if eq $cause "uneven_slots" }} The uneven slots
                  {{- else if eq $cause "client_buffers" }} The client buffers
                  {{- end }}
                {{- end }}
                {{- with .Labels.culprit }}
                  {{- "" }} `{{ template "text" . }}` explains
                {{- else }}
                  {{- "" }} explain
                {{- end }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess.
                {{- if and (eq $told "") (eq $cause "big_key") (match `^[\w:.{}/=#+,-]+$` .Labels.culprit) }}
                  {{- $key = .Labels.culprit }}
                {{- end }}
                {{- if not (match $cause $told) }}
                  {{- if eq $cause "big_key" }} Split it, since more shards will not help.
                  {{- else if eq $cause "hash_tag" }} Drop the braces or vary what is inside them, since one tag always lives on one shard.
                  {{- else if eq $cause "hot_key" }} Cache it in the client, read it from replicas, or copy it under several names.
                  {{- else if eq $cause "expensive_command" }} Make the requests smaller or rarer, such as HSCAN in place of HGETALL.
                  {{- else if eq $cause "uneven_slots" }} Rebalance off-peak: `redis-skew-exporter plan` lists the moves.
                  {{- else if eq $cause "client_buffers" }} Find the slow reader by its omem in CLIENT LIST, and set output buffer limits.
                  {{- end }}
                {{- end }}
                {{- $told = print $told $cause }}
              {{- end }}
              {{- range query (printf `100 * min(redis_skew_cause_share{%[1]s, cause="unexplained"}) >= 1` $search) }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess is unexplained.
                {{- if not (or $told (query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search))) }}
                  {{- "" }} No single key, tag or command stands out; `redis-skew-exporter keys` shows what the shard holds.
                {{- end }}
              {{- end }}
              {{- range query (printf `100 * max(redis_skew_search_progress_ratio{%s, state="searching"})` $search) }}
                {{- "" }} Still looking for {{ if $told }}more causes{{ else }}the cause{{ end }}: {{ printf "%.0f" .Value }}% done.
              {{- end }}
              {{- if query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search) }}
                {{- "" }} The search was limited, since a probe is not permitted or not safe on this node.
              {{- end }}
              {{- if match `^[\w.:\[\]-]+:\d+$` $node }}
                {{- if $key }}
                  {{- "" }} Confirm with: `redis-cli -u 'redis://{{ $node }}' MEMORY USAGE '{{ $key }}'`
                {{- else }}
                  {{- "" }} Confirm with: `redis-skew-exporter diagnose 'redis://{{ $node }}'`
                {{- end }}
              {{- else }}
                {{- "" }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.
              {{- end }}
            runbook_url: alerts/runbooks/RedisSkewCrowded.md
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewShardFull
          expr: |-
            (
              0 * group by (job, namespace, cluster, redis_cluster, shard) (
                shard:redis_skew:tight
                and on (job, namespace, cluster, redis_cluster) 2 * count by (job, namespace, cluster, redis_cluster) (shard:redis_skew:tight) - 1 <= count by (job, namespace, cluster, redis_cluster) (group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_ratio{resource="memory"}))
              )
              or group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_ratio{resource="memory"} or redis_skew_shard_refilling)
            )
            and on (job, namespace, cluster, redis_cluster, shard) ALERTS{alertname="RedisSkewShardFull", alertstate="firing"}
            unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:over{alert="RedisSkewShardFull"} or shard:redis_skew:carried{alert="RedisSkewShardFull"})
        - alert: RedisSkewShardFull
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:carried{alert="RedisSkewShardFull"} or last_over_time(shard:redis_skew:over{alert="RedisSkewShardFull"}[20m]) or last_over_time(shard:redis_skew:carried{alert="RedisSkewShardFull"}[20m]))
            and on (job, namespace, cluster, redis_cluster, shard) (
              (shard:redis_skew:over{alert="RedisSkewShardFull"} and count_over_time(shard:redis_skew:over{alert="RedisSkewShardFull"}[6m40s:5s]) >= 60)
              or (
                shard:redis_skew:over{alert="RedisSkewShardFull"}
                and on (job, namespace, cluster, redis_cluster) count_over_time(group by (job, namespace, cluster, redis_cluster) (shard:redis_skew:over{alert="RedisSkewShardFull"})[6m40s:5s]) >= 60
                and on (job, namespace, cluster, redis_cluster) redis_skew_cluster_resharding == 1
                unless on (job, namespace, cluster, redis_cluster) ALERTS{alertname="RedisSkewShardFull", alertstate="firing"}
              )
              or (
                ALERTS{alertname="RedisSkewShardFull", alertstate="firing"}
                unless on (job, namespace, cluster, redis_cluster, shard) sum_over_time(shard:redis_skew:easing{alert="RedisSkewShardFull"}[3m20s:5s]) >= 28
                unless on (job, namespace, cluster, redis_cluster, shard) count_over_time(shard:redis_skew:easing{alert="RedisSkewShardFull"}[20m:5s]) >= 220
                unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:renamed and shard:redis_skew:renamed offset 1m unless on (job, namespace, cluster, redis_cluster, shard) last_over_time(shard:redis_skew:carried{alert="RedisSkewShardFull"}[2m20s]))
              )
            )
          labels:
            severity: critical
          annotations:
            summary: A Redis shard is out of memory while its peers have room.
            description: |-
              {{- define "text" }}
                {{- . | reReplaceAll "[\\pC\\p{Zl}\\p{Zp}]" "?" | reReplaceAll "<" "\\x3c" | reReplaceAll ">" "\\x3e" | reReplaceAll "`" "\\x60" }}
              {{- end }}
              {{- $cluster := printf "job=%q, namespace=%q, cluster=%q, redis_cluster=%q" $labels.job $labels.namespace $labels.cluster $labels.redis_cluster }}
              {{- $label := $labels.shard }}
              {{- range query (printf `topk(1, shard:redis_skew:over{%s, alert="RedisSkewShardFull"}) and on (alert) shard:redis_skew:carried{%[1]s, shard=%q}` $cluster $label) }}
                {{- $label = .Labels.shard }}Slots moved, and the skew goes on.{{ " " }}
              {{- end }}
              {{- $shard := printf "%s, shard=%q" $cluster $label }}
              {{- $now := query (printf `topk(1, redis_skew_ratio{%s, resource="memory"})` $shard) }}
              {{- $node := "" }}
              {{- $told := "" }}
              {{- $key := "" }}
              {{- range $now }}
                {{- $node = .Labels.redis_node }}
              {{- end }}
              {{- "" }}Shard {{ $label }}{{ with $node }} on {{ template "text" . }}{{ end }} of cluster {{ template "text" $labels.redis_cluster }}
              {{- "" }} reached {{ humanizePercentage $value }} of its maxmemory while its peers have room.
              {{- if $now }}
                {{- "" }} It
                {{- with $now }}
                  {{- "" }} holds {{ . | first | value | printf "%.2f" }} times the memory of its peers
                  {{- range query (printf `topk(1, redis_skew_shard_memory_bytes{%[1]s} and redis_skew_memory_excess_bytes{%[1]s})` $shard) }} ({{ humanize1024 .Value }}B
                  {{- end }}
                  {{- range query (printf `topk(1, redis_skew_shard_memory_bytes{%[1]s} and redis_skew_memory_excess_bytes{%[1]s}) - redis_skew_memory_excess_bytes{%[1]s}` $shard) }} against {{ humanize1024 .Value }}B)
                  {{- end }}
                {{- else }}
                  {{- "" }} was last seen at {{ printf "%.2f" $value }} times the memory of its peers
                {{- end }}
                {{- "" }}.
              {{- end }}
              {{- if query (printf `shard:redis_skew:easing{%s, alert="RedisSkewShardFull"} == 1` $shard) }}
                {{- "" }} It has eased, and the alert resolves if that lasts.
              {{- end }}
              {{- $search := printf `%s, resource="memory"` $shard }}
              {{- range query (printf `topk(1, sum by (instance) (redis_skew_cause_share{%[1]s, cause!="unexplained"}))` $search) }}
                {{- $search = printf "%s, instance=%q" $search .Labels.instance }}
              {{- end }}
              {{- range query (printf `sort_desc(topk(3, 100 * max by (cause, culprit) (redis_skew_cause_share{%[1]s, cause!="unexplained"})))` $search) }}
                {{- $cause := .Labels.cause }}
                {{- $type := and (eq $cause "big_key") (query (printf `topk(1, redis_skew_big_key_bytes{%s, redis_node=%q, key=%q, key_type!=""})` $cluster $node .Labels.culprit)) }}
                {{- with $type }}
                  {{- "" }} The {{ template "text" (. | first | label "key_type") }}
                {{- else }}
                  {{- if eq $cause "big_key" }} The big key
                  {{- else if eq $cause "hash_tag" }} The hash tag
                  {{- else if eq $cause "hot_key" }} The hot key
                  {{- else if eq $cause "expensive_command" }} The expensive command
                  {{- else if eq $cause "uneven_slots" }} The uneven slots
                  {{- else if eq $cause "client_buffers" }} The client buffers
                  {{- end }}
                {{- end }}
                {{- with .Labels.culprit }}
                  {{- "" }} `{{ template "text" . }}` explains
                {{- else }}
                  {{- "" }} explain
                {{- end }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess.
                {{- if and (eq $told "") (eq $cause "big_key") (match `^[\w:.{}/=#+,-]+$` .Labels.culprit) }}
                  {{- $key = .Labels.culprit }}
                {{- end }}
                {{- if not (match $cause $told) }}
                  {{- if eq $cause "big_key" }} Split it, since more shards will not help.
                  {{- else if eq $cause "hash_tag" }} Drop the braces or vary what is inside them, since one tag always lives on one shard.
                  {{- else if eq $cause "hot_key" }} Cache it in the client, read it from replicas, or copy it under several names.
                  {{- else if eq $cause "expensive_command" }} Make the requests smaller or rarer, such as HSCAN in place of HGETALL.
                  {{- else if eq $cause "uneven_slots" }} Rebalance off-peak: `redis-skew-exporter plan` lists the moves.
                  {{- else if eq $cause "client_buffers" }} Find the slow reader by its omem in CLIENT LIST, and set output buffer limits.
                  {{- end }}
                {{- end }}
                {{- $told = print $told $cause }}
              {{- end }}
              {{- range query (printf `100 * min(redis_skew_cause_share{%[1]s, cause="unexplained"}) >= 1` $search) }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess is unexplained.
                {{- if not (or $told (query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search))) }}
                  {{- "" }} No single key, tag or command stands out; `redis-skew-exporter keys` shows what the shard holds.
                {{- end }}
              {{- end }}
              {{- range query (printf `100 * max(redis_skew_search_progress_ratio{%s, state="searching"})` $search) }}
                {{- "" }} Still looking for {{ if $told }}more causes{{ else }}the cause{{ end }}: {{ printf "%.0f" .Value }}% done.
              {{- end }}
              {{- if query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search) }}
                {{- "" }} The search was limited, since a probe is not permitted or not safe on this node.
              {{- end }}
              {{- if match `^[\w.:\[\]-]+:\d+$` $node }}
                {{- if $key }}
                  {{- "" }} Confirm with: `redis-cli -u 'redis://{{ $node }}' MEMORY USAGE '{{ $key }}'`
                {{- else }}
                  {{- "" }} Confirm with: `redis-skew-exporter diagnose 'redis://{{ $node }}'`
                {{- end }}
              {{- else }}
                {{- "" }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.
              {{- end }}
            runbook_url: alerts/runbooks/RedisSkewShardFull.md
        - record: shard:redis_skew:easing
          labels:
            alert: RedisSkewShardSaturated
          expr: |-
            (
              0 * group by (job, namespace, cluster, redis_cluster, shard) (
                redis_skew_shard_cpu_cores >= 0.8
                and ignoring (resource) (
                  redis_skew_ratio{resource="cpu"} > 1.1
                  and ignoring (resource) redis_skew_cpu_excess_cores > 0.025
                )
              )
              or group by (job, namespace, cluster, redis_cluster, shard) (redis_skew_ratio{resource="cpu"})
            )
            and on (job, namespace, cluster, redis_cluster, shard) ALERTS{alertname="RedisSkewShardSaturated", alertstate="firing"}
            unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:over{alert="RedisSkewShardSaturated"} or shard:redis_skew:carried{alert="RedisSkewShardSaturated"})
        - alert: RedisSkewShardSaturated
          expr: |-
            max by (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:carried{alert="RedisSkewShardSaturated"} or last_over_time(shard:redis_skew:over{alert="RedisSkewShardSaturated"}[20m]) or last_over_time(shard:redis_skew:carried{alert="RedisSkewShardSaturated"}[20m]))
            and on (job, namespace, cluster, redis_cluster, shard) (
              (shard:redis_skew:over{alert="RedisSkewShardSaturated"} and count_over_time(shard:redis_skew:over{alert="RedisSkewShardSaturated"}[6m40s:5s]) >= 60)
              or (
                shard:redis_skew:over{alert="RedisSkewShardSaturated"}
                and on (job, namespace, cluster, redis_cluster) count_over_time(group by (job, namespace, cluster, redis_cluster) (shard:redis_skew:over{alert="RedisSkewShardSaturated"})[6m40s:5s]) >= 60
                and on (job, namespace, cluster, redis_cluster) redis_skew_cluster_resharding == 1
                unless on (job, namespace, cluster, redis_cluster) ALERTS{alertname="RedisSkewShardSaturated", alertstate="firing"}
              )
              or (
                ALERTS{alertname="RedisSkewShardSaturated", alertstate="firing"}
                unless on (job, namespace, cluster, redis_cluster, shard) sum_over_time(shard:redis_skew:easing{alert="RedisSkewShardSaturated"}[3m20s:5s]) >= 28
                unless on (job, namespace, cluster, redis_cluster, shard) count_over_time(shard:redis_skew:easing{alert="RedisSkewShardSaturated"}[20m:5s]) >= 220
                unless on (job, namespace, cluster, redis_cluster, shard) (shard:redis_skew:renamed and shard:redis_skew:renamed offset 1m unless on (job, namespace, cluster, redis_cluster, shard) last_over_time(shard:redis_skew:carried{alert="RedisSkewShardSaturated"}[2m20s]))
              )
            )
          labels:
            severity: critical
          annotations:
            summary: The main thread of a skewed Redis shard is near a full core.
            description: |-
              {{- define "text" }}
                {{- . | reReplaceAll "[\\pC\\p{Zl}\\p{Zp}]" "?" | reReplaceAll "<" "\\x3c" | reReplaceAll ">" "\\x3e" | reReplaceAll "`" "\\x60" }}
              {{- end }}
              {{- $cluster := printf "job=%q, namespace=%q, cluster=%q, redis_cluster=%q" $labels.job $labels.namespace $labels.cluster $labels.redis_cluster }}
              {{- $label := $labels.shard }}
              {{- range query (printf `topk(1, shard:redis_skew:over{%s, alert="RedisSkewShardSaturated"}) and on (alert) shard:redis_skew:carried{%[1]s, shard=%q}` $cluster $label) }}
                {{- $label = .Labels.shard }}Slots moved, and the skew goes on.{{ " " }}
              {{- end }}
              {{- $shard := printf "%s, shard=%q" $cluster $label }}
              {{- $now := query (printf `topk(1, redis_skew_ratio{%s, resource="cpu"})` $shard) }}
              {{- $node := "" }}
              {{- $told := "" }}
              {{- $key := "" }}
              {{- range $now }}
                {{- $node = .Labels.redis_node }}
              {{- end }}
              {{- "" }}Shard {{ $label }}{{ with $node }} on {{ template "text" . }}{{ end }} of cluster {{ template "text" $labels.redis_cluster }}
              {{- "" }} reached {{ humanizePercentage $value }} of a core on its main thread.
              {{- if $now }}
                {{- "" }} It
                {{- with $now }}
                  {{- "" }} uses {{ . | first | value | printf "%.2f" }} times the CPU of its peers
                  {{- range query (printf `topk(1, redis_skew_shard_cpu_cores{%[1]s} and redis_skew_cpu_excess_cores{%[1]s})` $shard) }} ({{ printf "%.2f" .Value }} cores
                  {{- end }}
                  {{- range query (printf `topk(1, redis_skew_shard_cpu_cores{%[1]s} and redis_skew_cpu_excess_cores{%[1]s}) - redis_skew_cpu_excess_cores{%[1]s}` $shard) }} against {{ printf "%.2f" .Value }} cores)
                  {{- end }}
                {{- else }}
                  {{- "" }} was last seen at {{ printf "%.2f" $value }} times the CPU of its peers
                {{- end }}
                {{- "" }}.
              {{- end }}
              {{- if query (printf `shard:redis_skew:easing{%s, alert="RedisSkewShardSaturated"} == 1` $shard) }}
                {{- "" }} It has eased, and the alert resolves if that lasts.
              {{- end }}
              {{- $search := printf `%s, resource="cpu"` $shard }}
              {{- range query (printf `topk(1, sum by (instance) (redis_skew_cause_share{%[1]s, cause!="unexplained"}))` $search) }}
                {{- $search = printf "%s, instance=%q" $search .Labels.instance }}
              {{- end }}
              {{- range query (printf `sort_desc(topk(3, 100 * max by (cause, culprit) (redis_skew_cause_share{%[1]s, cause!="unexplained"})))` $search) }}
                {{- $cause := .Labels.cause }}
                {{- $type := and (eq $cause "big_key") (query (printf `topk(1, redis_skew_big_key_bytes{%s, redis_node=%q, key=%q, key_type!=""})` $cluster $node .Labels.culprit)) }}
                {{- with $type }}
                  {{- "" }} The {{ template "text" (. | first | label "key_type") }}
                {{- else }}
                  {{- if eq $cause "big_key" }} The big key
                  {{- else if eq $cause "hash_tag" }} The hash tag
                  {{- else if eq $cause "hot_key" }} The hot key
                  {{- else if eq $cause "expensive_command" }} The expensive command
                  {{- else if eq $cause "uneven_slots" }} The uneven slots
                  {{- else if eq $cause "client_buffers" }} The client buffers
                  {{- end }}
                {{- end }}
                {{- with .Labels.culprit }}
                  {{- "" }} `{{ template "text" . }}` explains
                {{- else }}
                  {{- "" }} explain
                {{- end }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess.
                {{- if and (eq $told "") (eq $cause "big_key") (match `^[\w:.{}/=#+,-]+$` .Labels.culprit) }}
                  {{- $key = .Labels.culprit }}
                {{- end }}
                {{- if not (match $cause $told) }}
                  {{- if eq $cause "big_key" }} Split it, since more shards will not help.
                  {{- else if eq $cause "hash_tag" }} Drop the braces or vary what is inside them, since one tag always lives on one shard.
                  {{- else if eq $cause "hot_key" }} Cache it in the client, read it from replicas, or copy it under several names.
                  {{- else if eq $cause "expensive_command" }} Make the requests smaller or rarer, such as HSCAN in place of HGETALL.
                  {{- else if eq $cause "uneven_slots" }} Rebalance off-peak: `redis-skew-exporter plan` lists the moves.
                  {{- else if eq $cause "client_buffers" }} Find the slow reader by its omem in CLIENT LIST, and set output buffer limits.
                  {{- end }}
                {{- end }}
                {{- $told = print $told $cause }}
              {{- end }}
              {{- range query (printf `100 * min(redis_skew_cause_share{%[1]s, cause="unexplained"}) >= 1` $search) }}
                {{- "" }} {{ printf "%.0f" .Value }}% of the excess is unexplained.
                {{- if not (or $told (query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search))) }}
                  {{- "" }} No single key, tag or command stands out; `redis-skew-exporter keys` shows what the shard holds.
                {{- end }}
              {{- end }}
              {{- range query (printf `100 * max(redis_skew_search_progress_ratio{%s, state="searching"})` $search) }}
                {{- "" }} Still looking for {{ if $told }}more causes{{ else }}the cause{{ end }}: {{ printf "%.0f" .Value }}% done.
              {{- end }}
              {{- if query (printf `redis_skew_search_progress_ratio{%s, state="limited"}` $search) }}
                {{- "" }} The search was limited, since a probe is not permitted or not safe on this node.
              {{- end }}
              {{- if match `^[\w.:\[\]-]+:\d+$` $node }}
                {{- if $key }}
                  {{- "" }} Confirm with: `redis-cli -u 'redis://{{ $node }}' MEMORY USAGE '{{ $key }}'`
                {{- else }}
                  {{- "" }} Confirm with: `redis-skew-exporter diagnose 'redis://{{ $node }}'`
                {{- end }}
              {{- else }}
                {{- "" }} Confirm with `redis-skew-exporter diagnose` and the address of the cluster.
              {{- end }}
            runbook_url: alerts/runbooks/RedisSkewShardSaturated.md
        - alert: RedisSkewBlind
          expr: |-
            (
              group by (job, namespace, cluster, redis_cluster) (
                redis_skew_cluster_up
                or (last_over_time(redis_skew_cluster_up[1h]) unless on (job, namespace, cluster, instance) redis_skew_build_info)
                or (ALERTS{alertname="RedisSkewBlind", alertstate="firing", redis_cluster!=""} and on (job, namespace, cluster) up == 0)
              )
              unless on (job, namespace, cluster, redis_cluster) cluster:redis_skew:answering
            )
            or on (job, namespace, cluster) max by (job, namespace, cluster) (up{job=~".*redis.skew.*"}) == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: The skew exporter, a Redis cluster or one of its primaries gives no data.
            description: |-
              {{- define "text" }}
                {{- . | reReplaceAll "[\\pC\\p{Zl}\\p{Zp}]" "?" | reReplaceAll "<" "\\x3c" | reReplaceAll ">" "\\x3e" | reReplaceAll "`" "\\x60" }}
              {{- end }}
              {{- $cluster := printf "job=%q, namespace=%q, cluster=%q, redis_cluster=%q" $labels.job $labels.namespace $labels.cluster $labels.redis_cluster }}
              {{- if $labels.redis_cluster }}
                {{- "" }}Skew in cluster {{ template "text" $labels.redis_cluster }} may go unnoticed, since data is missing.
                {{- range query (printf `max(redis_skew_cluster_up{%s})` $cluster) }}
                  {{- if eq .Value 0.0 }}
                    {{- "" }} The exporter cannot read the cluster; the exporter's log gives the cause and the fix.
                  {{- else }}
                    {{- with query (printf `node:redis_skew:silent_primary{%s}` $cluster) }}
                      {{- "" }} Primaries that do not answer: {{ len . }}
                      {{- range $index, $primary := sortByLabel "redis_node" . }}
                        {{- if lt $index 3 }}
                          {{- "" }}{{ if $index }}, {{ else }} ({{ end }}{{ template "text" .Labels.redis_node }}
                        {{- end }}
                      {{- end }}
                      {{- "" }}{{ if gt (len .) 3 }} and more{{ end }}).
                    {{- end }}
                  {{- end }}
                {{- end }}
                {{- if query (printf `absent(redis_skew_cluster_up{%s})` $cluster) }}
                  {{- "" }} No exporter of job {{ $labels.job }} reports it any more; see the Targets page of Prometheus.
                {{- end }}
              {{- else }}
                {{- "" }}Prometheus cannot scrape any exporter of job {{ $labels.job }}; its Targets page says why.
              {{- end }}
            runbook_url: alerts/runbooks/RedisSkewBlind.md
