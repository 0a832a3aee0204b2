# Every web process gives the whole fleet's figures, so these take the greatest and never add up.
# docs/monitoring.md says what to do about each.
groups:
  - name: spawnworker
    rules:
      - alert: SpawnworkerWebDown
        expr: absent(spawnworker_postgres_up)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: No web process answers.}

      - alert: SpawnworkerPostgresDown
        expr: max by (job) (spawnworker_postgres_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "PostgreSQL can't be reached: nothing spawns, and the API fails."}

      - alert: SpawnworkerRedisDown
        expr: max by (job) (spawnworker_redis_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Redis can't be reached, so nothing spawns."}

      - alert: SpawnworkerBeatStopped
        expr: max by (job) (spawnworker_beat_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Beat has stopped, so nothing spawns."}

      - alert: SpawnworkerWorkersStopped
        expr: max by (job) (spawnworker_ticks_up) == 0 and max by (job) (spawnworker_beat_up) == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No worker completes ticks, so nothing spawns."}

      - alert: SpawnworkerBehind
        expr: max by (job) (spawnworker_backlog_seconds) > 10 and max by (job) (spawnworker_ticks_up) == 1
        for: 3m
        labels: {severity: critical}
        annotations: {summary: "Spawning is {{ $value | humanizeDuration }} behind."}

      - alert: SpawnworkerLate
        expr: histogram_quantile(0.99, max by (job, le) (rate(spawnworker_lateness_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Over 1% of the work is more than a second late.}

      - alert: SpawnworkerSpawnersFailing
        expr: max by (job) (increase(spawnworker_runs_total{outcome="error"}[5m])) > 0
        labels: {severity: warning}
        annotations: {summary: A spawner's runs raise errors.}

      - alert: SpawnworkerShardsFailing
        expr: max by (job) (increase(spawnworker_shard_failures_total[5m])) > 0
        labels: {severity: critical}
        annotations: {summary: "A shard can't be worked, so nothing spawns in it."}

      - alert: SpawnworkerFeedLag
        expr: histogram_quantile(0.9, max by (job, le) (rate(spawnworker_feed_lag_seconds_bucket[5m]))) > 10
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Over 10% of feed pages reach game servers more than 10 seconds late.}

      - alert: SpawnworkerRequestsFailing
        expr: |
          max by (job) (
            sum without (status) (rate(spawnworker_responses_total{status=~"429|5.."}[5m]))
            / sum without (status) (rate(spawnworker_responses_total[5m]))
          ) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Over 1% of requests fail or are turned away.}
