image:
  # Required: where you pushed the image that deploy/Dockerfile builds.
  repository: ""
  tag: ""  # by default, the chart's appVersion
  pullSecrets: []

# Required: a Secret with DATABASE_URL, REDIS_URL and SPAWNWORKER_SECRET_KEY.
existingSecret: ""

# Other settings, such as SPAWNWORKER_PUBLIC_URL.
env: {}

# For every pod, such as the certificates that the two URLs name.
volumes: []
volumeMounts: []
nodeSelector: {}
tolerations: []

migrate:
  resources:
    requests: {cpu: 100m, memory: 128Mi}

web:
  replicas: 2
  processes: 2
  resources:
    requests: {cpu: 500m, memory: 512Mi}

beat:
  replicas: 2
  resources:
    requests: {cpu: 20m, memory: 128Mi}

worker:
  replicas: 2  # with autoscaling, the fewest
  processes: 2
  resources:
    requests: {cpu: "2", memory: 1Gi}
  # Needs KEDA, and a Prometheus that scrapes /metrics.
  autoscaling:
    enabled: false
    prometheusUrl: ""
    maxReplicas: 10
    overdueShardsPerPod: 100
    cpuPercent: 60

# Needs the Prometheus Operator.
serviceMonitor:
  enabled: false
  labels: {}
  # A key in existingSecret that holds a viewer's token, for the figures of each game.
  tokenKey: ""
