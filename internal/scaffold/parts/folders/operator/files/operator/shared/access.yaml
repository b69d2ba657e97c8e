# The ApplicationSet gives this the name that the role pulumi trusts and, under IRSA, the role's annotation.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: pulumi
  annotations:
    kubernetes.io/description: Runs the Stacks, as the role pulumi of this cluster's stack
---
# A workspace asks the API server whether its caller is the operator. It needs no other right in this cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pulumi-workspaces
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    name: pulumi
    namespace: pulumi-stacks
