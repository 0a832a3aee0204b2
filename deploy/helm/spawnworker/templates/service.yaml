{{- $it := list . "web" -}}
apiVersion: v1
kind: Service
metadata: {{- include "spawnworker.metadata" $it | nindent 2 }}
spec:
  selector: {{- include "spawnworker.labels" $it | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "spawnworker.name" $it }}
  labels: {{ toJson .Values.serviceMonitor.labels }}
spec:
  selector:
    matchLabels: {{- include "spawnworker.labels" $it | nindent 6 }}
  endpoints:
    - port: http
      interval: 15s
      {{- with .Values.serviceMonitor.tokenKey }}
      authorization:
        credentials: {name: {{ quote $.Values.existingSecret }}, key: {{ quote . }}}
      {{- end }}
{{- end }}
