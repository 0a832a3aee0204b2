{{- range $role := list "web" "worker" "beat" }}
{{- $it := list $ $role }}
{{- $own := get $.Values $role }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "spawnworker.metadata" $it | nindent 2 }}
spec:
  {{- if not ($own.autoscaling).enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  # A pod that can't reach its servers exits within this time, and so replaces none that works.
  minReadySeconds: 15
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {{- include "spawnworker.labels" $it | nindent 6 }}
  template: {{- include "spawnworker.pod" $it | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "spawnworker.metadata" $it | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "spawnworker.labels" $it | nindent 6 }}
{{- end }}
