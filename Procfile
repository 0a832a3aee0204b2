release: spawnworker migrate
web: spawnworker web --host 0.0.0.0
worker: spawnworker worker
beat: spawnworker beat
