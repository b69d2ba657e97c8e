# Argo CD does not sync this file. Fill in a copy outside Git, and apply it to the operator's cluster.
apiVersion: v1
kind: Secret
metadata:
  name: git
  namespace: pulumi-stacks
stringData:
  # For the projectRepo form: a token that may read this repository.
  token: ""
---
# Needed only without S3 and KMS. Each key becomes a variable of every workspace.
apiVersion: v1
kind: Secret
metadata:
  name: pulumi
  namespace: pulumi-stacks
stringData:
  # Keep the first for Pulumi Cloud or ESC, and the second for the secrets provider passphrase.
  PULUMI_ACCESS_TOKEN: ""
  PULUMI_CONFIG_PASSPHRASE: ""
