# Refuses a workload that could take over its node.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unprivileged-workloads
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods, pods/ephemeralcontainers, replicationcontrollers]
        operations: [CREATE, UPDATE]
      # Their pods would be refused anyway, but out of sight of whoever applied them.
      - apiGroups: [apps, batch]
        apiVersions: [v1]
        resources: [deployments, replicasets, statefulsets, daemonsets, jobs, cronjobs]
        operations: [CREATE, UPDATE]
  variables:
    # The pod's spec, and on an update the one before it.
    - name: specs
      expression: >-
        [object, oldObject].filter(o, o != null).map(o,
          o.kind == 'Pod' ? dyn(o).spec : o.kind == 'CronJob' ? dyn(o).spec.jobTemplate.spec.template.spec : dyn(o).spec.template.spec)
    # What was there before the policy can still be labelled, scaled and deleted.
    - name: unchanged
      expression: size(variables.specs) == 2 && variables.specs[0] == variables.specs[1]
    - name: pod
      expression: variables.specs[0]
    - name: containers
      expression: >-
        variables.pod.containers + variables.pod.?initContainers.orValue([]) + variables.pod.?ephemeralContainers.orValue([])
    - name: privileged
      expression: >-
        variables.containers.filter(c, c.?securityContext.?privileged.orValue(false) ||
          c.?securityContext.?capabilities.?add.orValue([]).exists(name, name.upperAscii() in ['ALL', 'SYS_ADMIN', 'CAP_SYS_ADMIN']))
  validations:
    - expression: variables.unchanged || size(variables.privileged) == 0
      messageExpression: >-
        'the container ' + string(variables.privileged[0].name) +
        ' is privileged, or adds SYS_ADMIN; a system add-on needs a namespace labelled gitops-bridge/admission=exempt'
    - expression: >-
        variables.unchanged ||
        !(variables.pod.?hostPID.orValue(false) || variables.pod.?hostIPC.orValue(false) || variables.pod.?hostNetwork.orValue(false))
      message: hostPID, hostIPC and hostNetwork are privileged; a system add-on needs a namespace labelled gitops-bridge/admission=exempt
    - expression: variables.unchanged || !variables.pod.?volumes.orValue([]).exists(volume, has(volume.hostPath))
      message: a hostPath volume is privileged; a system add-on needs a namespace labelled gitops-bridge/admission=exempt
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unprivileged-workloads
spec:
  policyName: unprivileged-workloads
  # To try it first, write [Warn, Audit].
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: gitops-bridge/admission, operator: NotIn, values: [exempt]}
        # The default namespaces of the catalog's add-ons that need the node.
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system, amazon-cloudwatch, gpu-operator, kube-prometheus-stack]
