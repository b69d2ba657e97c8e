# The provider brings these kinds, so they wait for it to be healthy.
apiVersion: aws.upbound.io/v1beta1
kind: ProviderConfig
metadata:
  name: default
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  credentials:
    source: {{ eq .Values.identity "irsa" | ternary "IRSA" "PodIdentity" }}
---
apiVersion: aws.m.upbound.io/v1beta1
kind: ClusterProviderConfig
metadata:
  name: default
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  credentials:
    source: {{ eq .Values.identity "irsa" | ternary "IRSA" "PodIdentity" }}
