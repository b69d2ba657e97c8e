# A new cluster, made by the Program. The ApplicationSet adds backend, secretsProvider, serviceAccountName and the image.
apiVersion: pulumi.com/v1
kind: Stack
metadata:
  name: dev
spec:
  # The cluster's name too. On Pulumi Cloud, write ORGANIZATION/clusters/dev.
  stack: dev
  programRef:
    name: clusters
  config:
    aws:region: us-west-2
    network:
      cidr: 10.0.0.0/16
    # Only the operator can reach the cluster until you name others:
    # cluster:
    #   admins: [arn:aws:iam::123456789012:role/platform]
  configRef:
    tags: {name: tags, key: tags.json, json: true}
  prerequisites:
    # An older preview is run again first. Write durations as the operator does, or Argo CD sees drift.
    - name: dev-preview
      requirement: {succeededWithinDuration: 10m0s}
  # Every hour, undo drift.
  refresh: true
  continueResyncOnCommitMatch: true
  resyncFrequencySeconds: 3600
  # Deleting this object leaves the cluster standing, unless you add destroyOnFinalize: true.
  # Then the destroy has to run the program, which first removes the load balancers.
  runProgram: true
  workspaceReclaimPolicy: Delete
  workspaceTemplate:
    spec:
      resources:
        requests: {cpu: 500m, memory: 2Gi}
      env:
        # A new pod has no record of the secrets provider but the one in the state.
        - name: PULUMI_FALLBACK_TO_STATE_SECRETS_MANAGER
          value: "true"
      envFrom:
        - secretRef: {name: pulumi, optional: true}
