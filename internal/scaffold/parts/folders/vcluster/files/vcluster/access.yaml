# Kyverno reads each vCluster's Secret. To keep its copies in step it watches Secrets in every namespace at once,
# so a Role would not do.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kyverno:read-vclusters
  labels:
    rbac.kyverno.io/aggregate-to-background-controller: "true"
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
---
# It writes only in Argo CD's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: register-vclusters
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: register-vclusters
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: register-vclusters
subjects:
  - kind: ServiceAccount
    name: kyverno-background-controller
    namespace: kyverno # The ApplicationSet puts in the published one.
