apiVersion: external-secrets.io/v1
kind: ClusterSecretStore
metadata:
  name: aws-secrets-manager
spec:
  # Whoever can write an ExternalSecret in these namespaces can read all that the add-on's role can.
  # The ApplicationSet takes the first, and the region, from the bridge.
  conditions:
    - namespaces: [shop]
  provider:
    # With no auth, the controller uses its own role, by IRSA or Pod Identity.
    aws:
      service: SecretsManager
      region: invalid
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: sample
spec:
  refreshInterval: 1h0m0s
  secretStoreRef:
    kind: ClusterSecretStore
    name: aws-secrets-manager
  data:
    - secretKey: password
      remoteRef:
        key: shop/sample
        property: password
