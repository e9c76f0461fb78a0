# promtool test rules alerts.test.yml
# In each case the alert fires for the instance `a`, and not for `healthy`.
rule_files:
  - alerts.yml
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - series: up{instance="a:9451", job="diktat"}
        values: 0+0x30
      - series: up{instance="healthy:9451", job="diktat"}
        values: 1+0x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatDown
        exp_alerts:
          - exp_labels:
              severity: critical
              instance: a:9451
              job: diktat
            exp_annotations:
              summary: a:9451 is not answering scrapes.
              runbook: Read its log and restart it. No acknowledged move is lost, and no clock runs while every server is down.

  - interval: 1m
    input_series:
      - series: diktat_store_up{instance="a:9451", job="diktat"}
        values: 0+0x30
      - series: diktat_store_up{instance="healthy:9451", job="diktat"}
        values: 1+0x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatStoreDown
        exp_alerts:
          - exp_labels:
              severity: critical
              instance: a:9451
              job: diktat
            exp_annotations:
              summary: a:9451 cannot write to its store.
              runbook: Free disk space or bring PostgreSQL back. The log line 'the store is failing' has the cause. The server recovers by itself.

  - interval: 1m
    input_series:
      - series: diktat_refusals_total{reason="internal", instance="a:9451", job="diktat"}
        values: 0+0x14 1+5x15
      - series: diktat_refusals_total{reason="internal", instance="healthy:9451", job="diktat"}
        values: 3+0x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatInternalErrors
        exp_alerts:
          - exp_labels:
              severity: warning
              instance: a:9451
            exp_annotations:
              summary: a:9451 has met a fault of its own.
              runbook: Find 'a call failed' in the log, and report it with its stack. If one match is stuck, end it with diktat admin abort.

  - interval: 1m
    input_series:
      - series: diktat_matches_damaged_total{instance="a:9451", job="diktat"}
        values: 0+0x14 1+5x15
      - series: diktat_matches_damaged_total{instance="healthy:9451", job="diktat"}
        values: 3+0x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatMatchDamaged
        exp_alerts:
          - exp_labels:
              severity: warning
              instance: a:9451
            exp_annotations:
              summary: a:9451 has set a damaged match aside.
              runbook: Check the disk. List such matches with diktat admin list --state damaged, then restore or delete them.

  - interval: 1m
    input_series:
      - series: diktat_refusals_total{reason="overloaded", instance="a:9451", job="diktat"}
        values: 0+0x14 1+5x15
      - series: diktat_refusals_total{reason="overloaded", instance="healthy:9451", job="diktat"}
        values: 3+0x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatSheddingMatches
        exp_alerts:
          - exp_labels:
              severity: warning
              instance: a:9451
            exp_annotations:
              summary: a:9451 is refusing new matches.
              runbook: If it has CPU and memory to spare, raise the limit live_matches. Otherwise add a replica.

  - interval: 1m
    input_series:
      - series: diktat_delivery_seconds_bucket{le="0.05", instance="a:9451", job="diktat"}
        values: 0+0x30
      - series: diktat_delivery_seconds_bucket{le="1.0", instance="a:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_delivery_seconds_bucket{le="+Inf", instance="a:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_delivery_seconds_bucket{le="0.05", instance="healthy:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_delivery_seconds_bucket{le="1.0", instance="healthy:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_delivery_seconds_bucket{le="+Inf", instance="healthy:9451", job="diktat"}
        values: 0+100x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatSlowDelivery
        exp_alerts:
          - exp_labels:
              severity: warning
              instance: a:9451
            exp_annotations:
              summary: Moves take over 250 ms to reach players on a:9451.
              runbook: Slow commits point to the store. Event-loop lag points to the CPU.

  - interval: 1m
    input_series:
      - series: diktat_store_commit_seconds_bucket{le="0.01", instance="a:9451", job="diktat"}
        values: 0+0x30
      - series: diktat_store_commit_seconds_bucket{le="1.0", instance="a:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_store_commit_seconds_bucket{le="+Inf", instance="a:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_store_commit_seconds_bucket{le="0.01", instance="healthy:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_store_commit_seconds_bucket{le="1.0", instance="healthy:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_store_commit_seconds_bucket{le="+Inf", instance="healthy:9451", job="diktat"}
        values: 0+100x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatSlowCommits
        exp_alerts:
          - exp_labels:
              severity: warning
              instance: a:9451
            exp_annotations:
              summary: Commits take over 100 ms on a:9451.
              runbook: Look at the disk's sync latency, or at PostgreSQL's load and its distance from the replica.

  - interval: 1m
    input_series:
      - series: diktat_event_loop_lag_seconds_bucket{le="0.01", instance="a:9451", job="diktat"}
        values: 0+0x30
      - series: diktat_event_loop_lag_seconds_bucket{le="1.0", instance="a:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_event_loop_lag_seconds_bucket{le="+Inf", instance="a:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_event_loop_lag_seconds_bucket{le="0.01", instance="healthy:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_event_loop_lag_seconds_bucket{le="1.0", instance="healthy:9451", job="diktat"}
        values: 0+100x30
      - series: diktat_event_loop_lag_seconds_bucket{le="+Inf", instance="healthy:9451", job="diktat"}
        values: 0+100x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatEventLoopLag
        exp_alerts:
          - exp_labels:
              severity: warning
              instance: a:9451
            exp_annotations:
              summary: The event loop of a:9451 runs over 100 ms late.
              runbook: A server uses about one core. Lift any CPU limit on it, or add a replica.

  - interval: 1m
    input_series:
      - series: diktat_build_info{instance="a:9451", job="diktat"}
        values: 1+0x30
      - series: diktat_build_info{instance="healthy:9451", job="diktat"}
        values: 1+0x30
      - series: process_open_fds{instance="another-program:80", job="diktat"}
        values: 99+0x30
      - series: process_max_fds{instance="another-program:80", job="diktat"}
        values: 100+0x30
      - series: process_open_fds{instance="a:9451", job="diktat"}
        values: 900+0x30
      - series: process_max_fds{instance="a:9451", job="diktat"}
        values: 1024+0x30
      - series: process_open_fds{instance="healthy:9451", job="diktat"}
        values: 100+0x30
      - series: process_max_fds{instance="healthy:9451", job="diktat"}
        values: 1024+0x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatFileLimit
        exp_alerts:
          - exp_labels:
              severity: warning
              instance: a:9451
              job: diktat
            exp_annotations:
              summary: a:9451 is near its limit on open files.
              runbook: Each connection is a file. Raise the hard limit (LimitNOFILE), or add a replica.

  - interval: 1m
    input_series:
      - series: diktat_house_bot_fallbacks_total{instance="a:9451", job="diktat"}
        values: 0+0x14 1+5x15
      - series: diktat_house_bot_fallbacks_total{instance="healthy:9451", job="diktat"}
        values: 3+0x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatHouseBotsFallingBack
        exp_alerts:
          - exp_labels:
              severity: info
              instance: a:9451
            exp_annotations:
              summary: House bots on a:9451 are playing stand-in moves.
              runbook: With 'a house bot failed' in the log, report it. Without, the search bots need more cores.

  - interval: 1m
    input_series:
      - series: diktat_store_free_bytes{instance="a:9451", job="diktat"}
        values: 10000000000-20000000x90
      - series: diktat_store_free_bytes{instance="healthy:9451", job="diktat"}
        values: 10000000000-1000000x90
    alert_rule_test:
      - eval_time: 89m
        alertname: DiktatDiskFilling
        exp_alerts:
          - exp_labels:
              severity: warning
              instance: a:9451
              job: diktat
            exp_annotations:
              summary: The disk of a:9451 will be full within 12 hours.
              runbook: Add space, or shorten --keep-finished. If one caller is filling it, lower their limits.

  - interval: 1m
    input_series:
      - series: diktat_store_nearly_full{instance="a:9451", job="diktat"}
        values: 1+0x30
      - series: diktat_store_nearly_full{instance="healthy:9451", job="diktat"}
        values: 0+0x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatStoreNearlyFull
        exp_alerts:
          - exp_labels:
              severity: critical
              instance: a:9451
              job: diktat
            exp_annotations:
              summary: The store of a:9451 is nearly full, so new matches are refused.
              runbook: Add space, shorten --keep-finished, or raise the limit store_mb. Running matches go on for as long as there is room.

  - interval: 1m
    input_series:
      - series: diktat_limit_refusals_total{instance="a:9451", job="diktat", limit="anonymous_calls_per_second"}
        values: 0+600x30
      - series: diktat_limit_refusals_total{instance="healthy:9451", job="diktat", limit="anonymous_calls_per_second"}
        values: 0+6x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatLimitRefusing
        exp_alerts:
          - exp_labels:
              severity: info
              instance: a:9451
              limit: anonymous_calls_per_second
            exp_annotations:
              summary: The limit anonymous_calls_per_second keeps refusing calls on a:9451.
              runbook: Find who is using the most. If all callers have one address, set --trusted-proxy. If the use is fair, give them an API key or raise the limit.

  - interval: 1m
    input_series:
      - series: diktat_limit_delays_total{instance="a:9451", job="diktat", limit="anonymous_calls_per_second"}
        values: 0+600x30
      - series: diktat_limit_delays_total{instance="healthy:9451", job="diktat", limit="anonymous_calls_per_second"}
        values: 0+6x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatLimitDelaying
        exp_alerts:
          - exp_labels:
              severity: info
              instance: a:9451
              limit: anonymous_calls_per_second
            exp_annotations:
              summary: The limit anonymous_calls_per_second keeps delaying a caller on a:9451.
              runbook: Others are not slowed by it. If all callers have one address, set --trusted-proxy. If the use is fair, give them an API key or raise the limit.

  # Scraped by annotation, in one job with other programs.
  - interval: 1m
    input_series:
      - series: up{instance="a:9451", job="kubernetes-pods"}
        values: 1+0x5 0+0x25
      - series: diktat_build_info{instance="a:9451", job="kubernetes-pods"}
        values: 1+0x5 stale
      - series: up{instance="another-program:80", job="kubernetes-pods"}
        values: 0+0x30
    alert_rule_test:
      - eval_time: 29m
        alertname: DiktatDown
        exp_alerts:
          - exp_labels:
              severity: critical
              instance: a:9451
              job: kubernetes-pods
            exp_annotations:
              summary: a:9451 is not answering scrapes.
              runbook: Read its log and restart it. No acknowledged move is lost, and no clock runs while every server is down.
