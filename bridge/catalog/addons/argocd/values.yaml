# This takes over the release that Pulumi installed, so repeat here whatever gitops.argocd.values sets.
configs:
  cm:
    application.resourceTrackingMethod: annotation
    # Polling is the fallback for a lost webhook. Without webhooks, go back to 120s.
    timeout.reconciliation: 600s
    timeout.reconciliation.jitter: 120s
  secret:
    # Point the Git host's push webhook at https://<host>/api/webhook. Its shared secret is the key github of
    # the Secret argocd-webhook, which needs the label app.kubernetes.io/part-of=argocd. For another host, use
    # gitlabSecret, bitbucketServerSecret or gogsSecret.
    githubSecret: $argocd-webhook:github
server:
  service:
    type: ClusterIP
  # Used by the add-on aws-argocd-ingress. The load balancer is internal, and takes the host's certificate from
  # Certificate Manager.
  ingress:
    ingressClassName: alb
    annotations:
      alb.ingress.kubernetes.io/scheme: internal
      alb.ingress.kubernetes.io/target-type: ip
      alb.ingress.kubernetes.io/listen-ports: '[{"HTTPS": 443}]'
      alb.ingress.kubernetes.io/backend-protocol: HTTPS
      alb.ingress.kubernetes.io/healthcheck-path: /healthz
    tls: true
notifications:
  # To hear of drift, put slack-token into the Secret argocd-notifications-secret and name a channel:
  # subscriptions:
  #   - recipients: [slack:platform]
  #     triggers: [on-drift, on-sync-failed]
  notifiers:
    service.slack: |
      token: $slack-token
  triggers:
    # Out of sync although the last sync went well, and was of this very revision: someone changed the cluster.
    trigger.on-drift: |
      - when: >-
          app.status.sync.status == 'OutOfSync' and app.status.operationState?.phase == 'Succeeded'
          and app.status.operationState.syncResult?.revision == (app.status.sync.revision ?? '')
          and app.status.operationState.syncResult?.revisions == app.status.sync.revisions
        send: [drift]
    trigger.on-sync-failed: |
      - when: app.status.operationState?.phase in ['Error', 'Failed']
        send: [sync-failed]
  templates:
    template.drift: |
      message: "{{.app.metadata.name}} differs from Git."
    template.sync-failed: |
      message: "{{.app.metadata.name}} failed to sync: {{.app.status.operationState.message}}"
