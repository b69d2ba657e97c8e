# The bridge gives this the name that the role trusts and, under IRSA, the role's annotation.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sample
  annotations:
    kubernetes.io/description: Assumes the role default of the cluster's stack
