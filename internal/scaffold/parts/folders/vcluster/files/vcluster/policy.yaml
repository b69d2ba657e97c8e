# Registers a vCluster with Argo CD when it writes its Secret vc-<name>, and unregisters it when that Secret goes.
#
# Any tenant can write such a Secret, so only a name and three certificates are taken from it. The labels come from
# the namespace, which is the platform's. The name and the server hold the namespace, so they are no other cluster's.
apiVersion: policies.kyverno.io/v1
kind: GeneratingPolicy
metadata:
  name: register-vclusters
  annotations:
    # After the roles, without which the vClusters that exist already would be missed.
    argocd.argoproj.io/sync-wave: "1"
spec:
  evaluation:
    generateExisting:
      enabled: true
    synchronize:
      enabled: true
    # Removing this policy unregisters nothing.
    orphanDownstreamOnPolicyDelete:
      enabled: true
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - {key: gitops-bridge/vcluster-team, operator: Exists}
        - {key: gitops-bridge/vcluster-env, operator: Exists}
    objectSelector:
      matchLabels:
        app: vcluster
      matchExpressions:
        # Not a Secret that was made inside a vCluster and synced to the host.
        - {key: vcluster.loft.sh/managed-by, operator: DoesNotExist}
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [secrets]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: named-as-vcluster-names-it
      expression: object.metadata.name.matches('^vc-[a-z]([a-z0-9-]{0,61}[a-z0-9])?$')
    - name: has-certificates
      expression: >-
        has(object.data) &&
        ['certificate-authority', 'client-certificate', 'client-key'].all(key, key in object.data && object.data[key] != '')
    - name: not-the-host
      expression: "!(object.metadata.name == 'vc-kubernetes' && object.metadata.namespace == 'default')"
  variables:
    - name: argocdNamespace
      expression: '"argocd"' # The ApplicationSet puts in the published one.
    # The vCluster's Service. Its certificate has this name, but not the one with .svc.
    - name: host
      expression: string(object.metadata.name).substring(3) + '.' + string(object.metadata.namespace)
    # No stack's cluster has a dot in its name.
    - name: name
      expression: "'vcluster.' + variables.host"
    # A Secret's data is in base64, which cannot break out of a JSON string.
    - name: config
      expression: >-
        '{"tlsClientConfig":{"serverName":"' + variables.host +
        '","caData":"' + string(object.data['certificate-authority']) +
        '","certData":"' + string(object.data['client-certificate']) +
        '","keyData":"' + string(object.data['client-key']) + '"}}'
    - name: labels
      expression: >-
        {
          'argocd.argoproj.io/secret-type': 'cluster',
          'clusterType': 'vcluster',
          'env': string(namespaceObject.metadata.labels['gitops-bridge/vcluster-env']),
          'team': string(namespaceObject.metadata.labels['gitops-bridge/vcluster-team'])
        }
  generate:
    - expression: >-
        generator.Apply(variables.argocdNamespace, [{
          'apiVersion': dyn('v1'),
          'kind': dyn('Secret'),
          'metadata': dyn({'name': dyn(variables.name), 'labels': dyn(variables.labels)}),
          'data': dyn({
            'name': base64.encode(bytes(variables.name)),
            'server': base64.encode(bytes('https://' + variables.host + '.svc')),
            'config': base64.encode(bytes(variables.config))
          })
        }])
