# Argo CD does not sync this file. Fill in a copy outside Git, and apply it to each cluster that uses ESC.
apiVersion: v1
kind: Secret
metadata:
  name: pulumi-esc
  namespace: external-secrets
stringData:
  # A Pulumi access token that may open shop/ENVIRONMENT, and nothing else.
  token: ""
