{{- $it := list . "migrate" -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "spawnworker.metadata" $it | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template: {{- include "spawnworker.pod" $it | nindent 4 }}
