# Refuses an image that can change under a workload: one with the tag latest, or with none, and no digest.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pinned-images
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
    # The colon of a registry's port has a slash after it.
    - name: moving
      expression: >-
        variables.containers.map(c, string(c.?image.orValue(''))).filter(image,
          !image.contains('@') && (image.endsWith(':latest') || !image.matches(':[^/:]+$')))
  validations:
    - expression: variables.unchanged || size(variables.moving) == 0
      messageExpression: "'the image ' + variables.moving[0] + ' is latest or has no tag; name a version or a digest'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pinned-images
spec:
  policyName: pinned-images
  # To try it first, write [Warn, Audit].
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: gitops-bridge/admission, operator: NotIn, values: [exempt]}
        # EKS chooses the images of its own add-ons.
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system]
