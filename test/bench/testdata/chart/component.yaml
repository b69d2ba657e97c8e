{{- $own := .Values.COMPONENT }}
{{- $context := dict "root" . "component" "COMPONENT" }}
{{- $name := printf "%s-COMPONENT" (include "app.fullname" .) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "app.metadata" $context | nindent 2 }}
spec:
  {{- if not $own.autoscaling.enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  revisionHistoryLimit: {{ $own.revisionHistoryLimit | default 3 }}
  selector:
    matchLabels:
      {{- include "app.selector" $context | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "app.labels" $context | nindent 8 }}
      annotations:
        checksum/config: {{ toYaml $own.config | sha256sum }}
        {{- range $key, $value := mergeOverwrite (deepCopy .Values.podAnnotations) $own.podAnnotations }}
        {{ $key }}: {{ $value | quote }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      {{- with $own.priorityClassName }}
      priorityClassName: {{ . }}
      {{- end }}
      securityContext:
        {{- toYaml $own.podSecurityContext | nindent 8 }}
      containers:
        - name: COMPONENT
          image: {{ tpl $own.image.repository . }}:{{ $own.image.tag | default .Chart.AppVersion }}
          imagePullPolicy: {{ $own.image.pullPolicy }}
          args:
            - --cluster-name={{ required "set clusterName" .Values.clusterName }}
            {{- range $key, $value := $own.flags }}
            - --{{ $key | kebabcase }}={{ $value }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- with $own.extraEnv }}
            {{- tpl (toYaml .) $ | nindent 12 }}
            {{- end }}
          ports:
            {{- range $port, $number := $own.ports }}
            - name: {{ $port }}
              containerPort: {{ $number }}
              protocol: TCP
            {{- end }}
          {{- range list "livenessProbe" "readinessProbe" "resources" "securityContext" }}
          {{ . }}:
            {{- toYaml (index $own .) | nindent 12 }}
          {{- end }}
          volumeMounts:
            - name: config
              mountPath: /etc/COMPONENT
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: {{ $name }}
      {{- range $key := list "nodeSelector" "affinity" "tolerations" "topologySpreadConstraints" }}
      {{- with index $own $key }}
      {{ $key }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "app.metadata" $context | nindent 2 }}
spec:
  selector:
    {{- include "app.selector" $context | nindent 4 }}
  ports:
    {{- range $port, $number := $own.ports }}
    - name: {{ $port }}
      port: {{ $number }}
      targetPort: {{ $port }}
    {{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "app.metadata" $context | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "app.metadata" $context | nindent 2 }}
data:
  config.yaml: |
    {{- toYaml $own.config | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "app.metadata" $context | nindent 2 }}
rules:
  {{- range $own.watches }}
  - apiGroups: [""]
    resources: [{{ . | quote }}]
    verbs: [get, list, watch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "app.metadata" $context | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }}}
{{- if and $own.autoscaling.enabled (.Capabilities.APIVersions.Has "autoscaling/v2") }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "app.metadata" $context | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $name }}}
  minReplicas: {{ $own.autoscaling.min }}
  maxReplicas: {{ $own.autoscaling.max }}
{{- end }}
