# Refuses an Argo CD cluster Secret that Argo CD would skip, or that would quietly select the wrong add-ons.
# Kubernetes gives a policy the data in base64 and no way to decode it, so the patterns are for the encoded text.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: cluster-secrets
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchLabels:
        argocd.argoproj.io/secret-type: cluster
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [secrets]
        operations: [CREATE, UPDATE]
  matchConditions:
    # The selector also takes a Secret that is losing the label.
    - name: stays-a-cluster
      expression: >-
        !has(object.metadata.deletionTimestamp) &&
        object.metadata.?labels[?'argocd.argoproj.io/secret-type'].orValue('') == 'cluster'
  variables:
    - name: name
      expression: string(object.?data.?name.orValue(''))
    - name: server
      expression: string(object.?data.?server.orValue(''))
    - name: config
      expression: string(object.?data.?config.orValue(''))
    # Starts with arn:aw, as for the Argo CD that EKS manages.
    - name: isARN
      expression: variables.server.startsWith('YXJuOmF3')
    # Is https://kubernetes.default.svc.
    - name: isLocal
      expression: variables.server == 'aHR0cHM6Ly9rdWJlcm5ldGVzLmRlZmF1bHQuc3Zj'
    - name: badSwitches
      expression: >-
        object.metadata.labels.filter(key, key.startsWith('enable_') && !(object.metadata.labels[key] in ['true', 'false']))
  validations:
    - expression: variables.name != ''
      message: a cluster Secret needs the key name
    # Starts with https://.
    - expression: variables.isARN || variables.server.matches('^aHR0cHM6Ly[89][^=]')
      message: the key server must be an https:// URL or the ARN of an EKS cluster
    # Ends in a line break, at each of the three places in a group of four characters.
    - expression: >-
        [variables.name, variables.server].all(text, !text.matches('(Cg==|[AQgw]o=|[AEIMQUYcgkosw048]K)$'))
      message: the key name or server ends in a line break; encode it with printf, not echo
    - expression: variables.config != '' || variables.isARN || variables.isLocal
      message: a cluster Secret needs the key config, with the way to sign in to its server
    # Starts with {, or with a space, a tab or a line break.
    - expression: variables.config == '' || variables.config.matches('^(e[w-z0-9+/]|I[A-P]|C[Q-Za-v]|D[Q-Za-f])')
      message: the key config must be a JSON object
    - expression: size(variables.badSwitches) == 0
      messageExpression: "'the label ' + variables.badSwitches[0] + ' must be true or false, in lower case'"
    - expression: object.metadata.?annotations.?aws_account_id.orValue('000000000000').matches('^[0-9]{12}$')
      message: the annotation aws_account_id must be 12 digits; if it lost a leading zero, put it in quotes
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: cluster-secrets
spec:
  policyName: cluster-secrets
  validationActions: [Deny]
