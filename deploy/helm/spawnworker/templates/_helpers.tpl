{{/* A value as text. Left to itself, Helm would write 1000000 as 1e+06. */}}
{{- define "spawnworker.text" -}}
{{ kindIs "float64" . | ternary (toJson .) . }}
{{- end }}

{{/* Each of the others takes (list $ ROLE), where ROLE is migrate, web, worker or beat. */}}

{{- define "spawnworker.name" -}}
{{ (first .).Release.Name | trunc 54 | trimSuffix "-" }}-{{ last . }}
{{- end }}

{{- define "spawnworker.labels" -}}
app.kubernetes.io/name: spawnworker
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "spawnworker.metadata" -}}
name: {{ include "spawnworker.name" . }}
labels: {{- include "spawnworker.labels" . | nindent 2 }}
{{- end }}

{{- define "spawnworker.pod" -}}
{{- $top := first . }}
{{- $role := last . }}
{{- $values := $top.Values -}}
metadata:
  labels: {{- include "spawnworker.labels" . | nindent 4 }}
spec:
  restartPolicy: {{ eq $role "migrate" | ternary "Never" "Always" }}
  terminationGracePeriodSeconds: 30
  automountServiceAccountToken: false
  enableServiceLinks: false  # their variables could be taken for settings
  imagePullSecrets: {{ toJson $values.image.pullSecrets }}
  nodeSelector: {{ toJson $values.nodeSelector }}
  tolerations: {{ toJson $values.tolerations }}
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- include "spawnworker.labels" . | nindent 10 }}
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  volumes: {{ prepend $values.volumes (dict "name" "tmp" "emptyDir" dict) | toJson }}
  containers:
    - name: {{ $role }}
      image: "{{ required "Set image.repository" $values.image.repository }}:{{ $values.image.tag | default $top.Chart.AppVersion | include "spawnworker.text" }}"
      envFrom:
        - secretRef: {name: {{ required "Set existingSecret" $values.existingSecret | quote }}}
      {{- with $values.env }}
      env:
        {{- range $name, $value := . }}
        - {name: {{ quote $name }}, value: {{ include "spawnworker.text" $value | quote }}}
        {{- end }}
      {{- end }}
      volumeMounts: {{ prepend $values.volumeMounts (dict "name" "tmp" "mountPath" "/tmp") | toJson }}
      resources: {{ toJson (get $values $role).resources }}
      securityContext:
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      {{- if eq $role "web" }}
      args: [web, --host, 0.0.0.0, --port, "8000", --processes, {{ quote $values.web.processes }}]
      ports:
        - {name: http, containerPort: 8000}
      startupProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 2
        failureThreshold: 60
      readinessProbe:
        httpGet: {path: /readyz, port: http}
        timeoutSeconds: 10
      livenessProbe:
        httpGet: {path: /healthz, port: http}
        timeoutSeconds: 10
        failureThreshold: 12  # checking a very large game keeps a process busy for a while
      lifecycle:
        preStop:
          exec: {command: [sleep, "5"]}  # until the Service has stopped sending requests
      {{- else if eq $role "worker" }}
      args: [worker, --processes, {{ quote $values.worker.processes }}]
      livenessProbe:
        exec: {command: [spawnworker, probe]}
        initialDelaySeconds: 30
        periodSeconds: 30
        timeoutSeconds: 20
        failureThreshold: 4
      {{- else }}
      args: [{{ $role }}]
      {{- end }}
{{- end }}
