# Argo CD's health does not say which commit a Stack ran, so a Stage asks the Stack itself.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: stack-ran-commit
  namespace: platform
spec:
  args:
    # The ApplicationSet takes the first from the bridge.
    - name: namespace
      value: pulumi-stacks
    - name: stack
    - name: operation
    - name: commit
  metrics:
    - name: ran
      provider:
        job:
          spec:
            backoffLimit: 0
            # Long enough for a Kubernetes upgrade.
            activeDeadlineSeconds: 7200
            template:
              spec:
                serviceAccountName: stack-reader
                restartPolicy: Never
                securityContext:
                  runAsNonRoot: true
                  runAsUser: 1000
                  seccompProfile: {type: RuntimeDefault}
                containers:
                  - name: wait
                    # The workspace image's base, whose layers the nodes have. Any image with sh and kubectl will do.
                    image: pulumi/pulumi:3.259.0-nonroot
                    securityContext:
                      allowPrivilegeEscalation: false
                      capabilities: {drop: [ALL]}
                    env:
                      - {name: NAMESPACE, value: "{{args.namespace}}"}
                      - {name: STACK, value: "{{args.stack}}"}
                      - {name: OPERATION, value: "{{args.operation}}"}
                      - {name: COMMIT, value: "{{args.commit}}"}
                    command:
                      - sh
                      - -c
                      # Not lastSuccessfulCommit: after a failure it still names the commit that a rollback asks for.
                      - |
                        last=.status.lastUpdate
                        fields="{.metadata.generation} {$last.generation} {$last.type} {$last.lastAttemptedCommit} {$last.state}"
                        stalled='{.status.conditions[?(@.reason=="UpdateFailed")].status}'
                        while :; do
                          seen=$(kubectl get stacks.pulumi.com "$STACK" --namespace "$NAMESPACE" --output "jsonpath=$fields $stalled")
                          generation=${seen%% *}
                          case "$seen" in
                            "$generation $generation $OPERATION $COMMIT succeeded "*) echo "$STACK ran $COMMIT"; exit 0 ;;
                            "$generation $generation $OPERATION $COMMIT failed True") echo "$STACK gave up on $COMMIT"; exit 1 ;;
                          esac
                          echo "waiting for $STACK to run $COMMIT: $seen"
                          sleep 10
                        done
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: stack-reader
  namespace: platform
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: stack-reader
  namespace: pulumi-stacks
rules:
  - apiGroups: [pulumi.com]
    resources: [stacks]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: stack-reader
  namespace: pulumi-stacks
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: stack-reader
subjects:
  - kind: ServiceAccount
    name: stack-reader
    namespace: platform
