apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: provider-kubernetes
spec:
  package: {{ .Values.package | quote }}
  runtimeConfigRef:
    name: {{ $.Release.Name }}
