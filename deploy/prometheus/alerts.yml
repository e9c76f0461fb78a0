# Each alert's `runbook` says what to do. alerts.test.yml tests them.
# Scraping by annotation gives no job of Diktat's own, so a target is known by diktat_build_info.
groups:
  - name: diktat
    rules:
      - alert: DiktatDown
        expr: (up{job="diktat"} or up and on (job, instance) last_over_time(diktat_build_info[1d])) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }} is not answering scrapes.'
          runbook: Read its log and restart it. No acknowledged move is lost, and no clock runs while every server is down.

      - alert: DiktatStoreDown
        expr: diktat_store_up == 0
        for: 15s
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }} cannot write to its store.'
          runbook: Free disk space or bring PostgreSQL back. The log line 'the store is failing' has the cause. The server recovers by itself.

      - alert: DiktatDiskFilling
        expr: predict_linear(diktat_store_free_bytes[1h], 12 * 3600) < 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: The disk of {{ $labels.instance }} will be full within 12 hours.
          runbook: Add space, or shorten --keep-finished. If one caller is filling it, lower their limits.

      - alert: DiktatStoreNearlyFull
        expr: diktat_store_nearly_full == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The store of {{ $labels.instance }} is nearly full, so new matches are refused.
          runbook: Add space, shorten --keep-finished, or raise the limit store_mb. Running matches go on for as long as there is room.

      - alert: DiktatLimitRefusing
        expr: sum by (instance, limit) (rate(diktat_limit_refusals_total[5m])) > 1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: The limit {{ $labels.limit }} keeps refusing calls on {{ $labels.instance }}.
          runbook: Find who is using the most. If all callers have one address, set --trusted-proxy. If the use is fair, give them an API key or raise the limit.

      - alert: DiktatLimitDelaying
        expr: sum by (instance, limit) (rate(diktat_limit_delays_total[5m])) > 1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: The limit {{ $labels.limit }} keeps delaying a caller on {{ $labels.instance }}.
          runbook: Others are not slowed by it. If all callers have one address, set --trusted-proxy. If the use is fair, give them an API key or raise the limit.

      - alert: DiktatInternalErrors
        expr: sum by (instance) (increase(diktat_refusals_total{reason="internal"}[10m])) > 0
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} has met a fault of its own.'
          runbook: Find 'a call failed' in the log, and report it with its stack. If one match is stuck, end it with diktat admin abort.

      - alert: DiktatMatchDamaged
        expr: sum by (instance) (increase(diktat_matches_damaged_total[30m])) > 0
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} has set a damaged match aside.'
          runbook: Check the disk. List such matches with diktat admin list --state damaged, then restore or delete them.

      - alert: DiktatSheddingMatches
        expr: sum by (instance) (rate(diktat_refusals_total{reason="overloaded"}[5m])) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} is refusing new matches.'
          runbook: If it has CPU and memory to spare, raise the limit live_matches. Otherwise add a replica.

      - alert: DiktatSlowDelivery
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(diktat_delivery_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Moves take over 250 ms to reach players on {{ $labels.instance }}.
          runbook: Slow commits point to the store. Event-loop lag points to the CPU.

      - alert: DiktatSlowCommits
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(diktat_store_commit_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Commits take over 100 ms on {{ $labels.instance }}.
          runbook: Look at the disk's sync latency, or at PostgreSQL's load and its distance from the replica.

      - alert: DiktatEventLoopLag
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(diktat_event_loop_lag_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The event loop of {{ $labels.instance }} runs over 100 ms late.
          runbook: A server uses about one core. Lift any CPU limit on it, or add a replica.

      - alert: DiktatFileLimit
        expr: process_open_fds / process_max_fds > 0.8 and on (job, instance) diktat_build_info
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} is near its limit on open files.'
          runbook: Each connection is a file. Raise the hard limit (LimitNOFILE), or add a replica.

      - alert: DiktatHouseBotsFallingBack
        expr: sum by (instance) (rate(diktat_house_bot_fallbacks_total[5m])) > 0
        for: 10m
        labels:
          severity: info
        annotations:
          summary: House bots on {{ $labels.instance }} are playing stand-in moves.
          runbook: With 'a house bot failed' in the log, report it. Without, the search bots need more cores.
