{{- range .Values.services }}
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: provider-aws-{{ . }}
spec:
  package: {{ printf "%s/provider-aws-%s:%s" $.Values.registry . $.Values.version | quote }}
  runtimeConfigRef:
    name: {{ $.Release.Name }}
{{- end }}
