COMPONENT:
  replicas: 2
  revisionHistoryLimit: 5
  priorityClassName: ""
  image: {repository: "registry.example.com/{{ .Chart.Name }}/COMPONENT", tag: "", pullPolicy: IfNotPresent}
  autoscaling: {enabled: false, min: 2, max: 5}
  flags: {leaderElect: true, logLevel: info, logFormat: json, syncPeriod: 10m, maxConcurrent: 4, enableWebhooks: false}
  ports: {http: 8080, metrics: 9090, health: 8081}
  watches: [pods, services, endpoints, configmaps, events]
  config:
    server: {readTimeout: 30s, writeTimeout: 30s, maxConnections: 512}
    cache: {size: 4096, ttl: 5m}
    tracing: {enabled: false, endpoint: "", sampleRate: 0.1}
  extraEnv:
    - {name: RELEASE, value: "{{ .Release.Name }}"}
  podAnnotations: {prometheus.io/scrape: "true"}
  podSecurityContext: {runAsNonRoot: true, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
  securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
  livenessProbe: {httpGet: {path: /healthz, port: health}, initialDelaySeconds: 10, periodSeconds: 10, failureThreshold: 3}
  readinessProbe: {httpGet: {path: /readyz, port: health}, initialDelaySeconds: 5, periodSeconds: 10}
  resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 128Mi}}
  nodeSelector: {kubernetes.io/os: linux}
  affinity: {}
  tolerations: []
  topologySpreadConstraints: []
