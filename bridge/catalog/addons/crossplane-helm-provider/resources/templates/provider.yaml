apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: provider-helm
spec:
  package: {{ .Values.package | quote }}
  runtimeConfigRef:
    name: {{ $.Release.Name }}
