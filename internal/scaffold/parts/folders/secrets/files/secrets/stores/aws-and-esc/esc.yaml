apiVersion: external-secrets.io/v1
kind: ClusterSecretStore
metadata:
  name: pulumi-esc
spec:
  # The ApplicationSet takes the first namespace, the organization, the environment and the token's namespace
  # from the bridge.
  conditions:
    - namespaces: [shop]
  provider:
    pulumi:
      organization: invalid
      # Not the project platform: those namespaces can read the whole environment.
      project: shop
      environment: invalid
      auth:
        accessToken:
          secretRef:
            name: pulumi-esc
            namespace: external-secrets
            key: token
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: sample-esc
spec:
  refreshInterval: 1h0m0s
  secretStoreRef:
    kind: ClusterSecretStore
    name: pulumi-esc
  data:
    - secretKey: apiKey
      remoteRef:
        key: sample.apiKey
