# Everything on one Docker host. It reads two secrets from deploy/.env: see docs/deploying.md.
name: spawnworker

x-spawnworker: &spawnworker
  image: spawnworker
  pull_policy: never  # `migrate` builds it, and every other service waits for that one
  environment:
    DATABASE_URL: postgresql://spawnworker:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/spawnworker
    REDIS_URL: redis://redis/0
    SPAWNWORKER_SECRET_KEY: ${SPAWNWORKER_SECRET_KEY:?set it in deploy/.env}
  env_file: [{path: .env, required: false}]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  networks: [servers]
  restart: unless-stopped
  stop_grace_period: 30s
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  migrate:
    <<: *spawnworker
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}
    restart: "no"

  web:
    <<: *spawnworker
    command: [web, --host, 0.0.0.0]
    networks: [default, servers]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s

  worker:
    <<: *spawnworker
    command: [worker]
    healthcheck:
      test: [CMD, spawnworker, probe]
      interval: 30s
      start_period: 30s

  beat:
    <<: *spawnworker
    command: [beat]
    deploy: {replicas: 2}

  postgres:
    image: postgres:18
    command: [postgres, -c, shared_buffers=512MB, -c, max_wal_size=4GB, -c, autovacuum_naptime=10s]
    environment:
      POSTGRES_USER: spawnworker
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 256mb
    networks: [servers]
    restart: unless-stopped
    healthcheck:
      # Over TCP, since the server that makes the first database listens on a socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, spawnworker]
      interval: 2s
      retries: 60

  redis:
    image: redis:8
    command: [redis-server, --save, ""]
    networks: [servers]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s

networks:
  servers: {internal: true}

volumes:
  postgres:
