# Makes a Stack's twin: the same source, settings and backend stack, but only previewed.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
nameSuffix: -preview
patches:
  - target: {kind: Stack}
    patch: |
      apiVersion: pulumi.com/v1
      kind: Stack
      metadata:
        name: any
      spec:
        preview: true
        prerequisites: null
        # It runs for each new commit or edit, and when its Stack asks for a fresh preview.
        continueResyncOnCommitMatch: null
        resyncFrequencySeconds: 60
        # The pod's log holds the preview.
        workspaceReclaimPolicy: Retain
