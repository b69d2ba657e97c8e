apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: {{ .Values.name | quote }}
  annotations:
    storageclass.kubernetes.io/is-default-class: {{ .Values.default | quote }}
provisioner: ebs.csi.aws.com
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
reclaimPolicy: {{ .Values.reclaimPolicy | quote }}
parameters:
  {{- range $name, $value := .Values.parameters }}
  {{ $name | quote }}: {{ $value | quote }}
  {{- end }}
