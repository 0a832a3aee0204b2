# For `promtool test rules`. Each fleet is sound for ten minutes, and then has its trouble.
rule_files: [../../deploy/monitoring/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: A blip, and one web process that is cut off, wake nobody
    interval: 1m
    input_series:
      - series: spawnworker_postgres_up{job="s", instance="a"}
        values: 1x30
      - series: spawnworker_postgres_up{job="s", instance="b"}
        values: 1x9 0x20
      - series: spawnworker_redis_up{job="s"}
        values: 1x29 0
      - series: spawnworker_backlog_seconds{job="s"}
        values: 0x28 60 60
      - series: spawnworker_ticks_up{job="s"}
        values: 1x30
    promql_expr_test:
      - &quiet
        expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: No scrape succeeds
    interval: 1m
    input_series:
      - series: spawnworker_postgres_up{job="s"}
        values: 1x9 stale
    promql_expr_test:
      - *quiet
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SpawnworkerWebDown"}', value: 1}

  - name: Both servers go
    interval: 1m
    input_series:
      - series: spawnworker_postgres_up{job="s"}
        values: 1x9 0x20
      - series: spawnworker_redis_up{job="s"}
        values: 1x9 0x20
    promql_expr_test:
      - *quiet
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SpawnworkerPostgresDown"}', value: 1}
          - {labels: '{alertname="SpawnworkerRedisDown"}', value: 1}

  - name: Beat stops, which is not blamed on the workers
    interval: 1m
    input_series:
      - series: spawnworker_postgres_up{job="s"}
        values: 1x30
      - series: spawnworker_beat_up{job="s"}
        values: 1x9 0x20
      - series: spawnworker_ticks_up{job="s"}
        values: 1x9 0x20
      - series: spawnworker_backlog_seconds{job="s"}
        values: 0x9 60+60x20
    promql_expr_test:
      - *quiet
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SpawnworkerBeatStopped"}', value: 1}

  - name: The workers stop
    interval: 1m
    input_series:
      - series: spawnworker_postgres_up{job="s"}
        values: 1x30
      - series: spawnworker_beat_up{job="s"}
        values: 1x30
      - series: spawnworker_ticks_up{job="s"}
        values: 1x9 0x20
      - series: spawnworker_backlog_seconds{job="s"}
        values: 0x9 60+60x20
    promql_expr_test:
      - *quiet
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SpawnworkerWorkersStopped"}', value: 1}

  - name: The workers can't keep up
    interval: 1m
    input_series:
      - series: spawnworker_postgres_up{job="s"}
        values: 1x30
      - series: spawnworker_ticks_up{job="s"}
        values: 1x30
      - series: spawnworker_backlog_seconds{job="s"}
        values: 0x9 20x20
      - series: spawnworker_lateness_seconds_bucket{job="s", le="1.0"}
        values: 0+100x9 950+50x20
      - series: spawnworker_lateness_seconds_bucket{job="s", le="30.0"}
        values: 0+100x30
      - series: spawnworker_lateness_seconds_bucket{job="s", le="+Inf"}
        values: 0+100x30
    promql_expr_test:
      - *quiet
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SpawnworkerBehind"}', value: 1}
          - {labels: '{alertname="SpawnworkerLate"}', value: 1}

  - name: Work raises errors
    interval: 1m
    input_series:
      - series: spawnworker_postgres_up{job="s"}
        values: 1x30
      - series: spawnworker_runs_total{job="s", outcome="spawned"}
        values: 0+100x30
      - series: spawnworker_runs_total{job="s", outcome="error"}
        values: 0x9 1+1x20
      - series: spawnworker_shard_failures_total{job="s"}
        values: 0x9 1+1x20
    promql_expr_test:
      - *quiet
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SpawnworkerSpawnersFailing"}', value: 1}
          - {labels: '{alertname="SpawnworkerShardsFailing"}', value: 1}

  - name: Game servers fall behind
    interval: 1m
    input_series:
      - series: spawnworker_postgres_up{job="s"}
        values: 1x30
      - series: spawnworker_feed_lag_seconds_bucket{job="s", le="10.0"}
        values: 0+100x9 950+50x20
      - series: spawnworker_feed_lag_seconds_bucket{job="s", le="30.0"}
        values: 0+100x30
      - series: spawnworker_feed_lag_seconds_bucket{job="s", le="+Inf"}
        values: 0+100x30
    promql_expr_test:
      - *quiet
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SpawnworkerFeedLag"}', value: 1}

  - name: Requests are turned away
    interval: 1m
    input_series:
      - series: spawnworker_postgres_up{job="s"}
        values: 1x30
      - series: spawnworker_responses_total{job="s", status="200"}
        values: 0+100x30
      - series: spawnworker_responses_total{job="s", status="404"}
        values: 0+100x30
      - series: spawnworker_responses_total{job="s", status="503"}
        values: 0x9 5+5x20
    promql_expr_test:
      - *quiet
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SpawnworkerRequestsFailing"}', value: 1}
