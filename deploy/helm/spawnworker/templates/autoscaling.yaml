{{- $scaling := .Values.worker.autoscaling }}
{{- if $scaling.enabled }}
{{- $it := list . "worker" -}}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "spawnworker.metadata" $it | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "spawnworker.name" $it }}
  minReplicaCount: {{ .Values.worker.replicas }}
  maxReplicaCount: {{ int $scaling.maxReplicas }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ required "Set worker.autoscaling.prometheusUrl" $scaling.prometheusUrl | quote }}
        query: max(spawnworker_overdue_shards{namespace="{{ .Release.Namespace }}", service="{{ include "spawnworker.name" (list . "web") }}"})
        threshold: {{ include "spawnworker.text" $scaling.overdueShardsPerPod | quote }}
    # Nothing is overdue while the workers keep up, however busy they are: this keeps them.
    - type: cpu
      metricType: Utilization
      metadata:
        value: {{ quote $scaling.cpuPercent }}
{{- end }}
