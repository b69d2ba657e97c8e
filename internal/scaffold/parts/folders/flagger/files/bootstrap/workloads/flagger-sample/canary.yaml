# Kustomize does not know a Canary's fields, so the names in its spec are the final ones.
apiVersion: flagger.app/v1beta1
kind: Canary
metadata:
  name: sample
spec:
  # Blue-green with plain Services, which needs no mesh or router.
  provider: kubernetes
  targetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: canary-sample
  autoscalerRef:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    name: canary-sample
  service:
    port: 80
    portName: http
    targetPort: http
  analysis:
    interval: 10s
    iterations: 6
    threshold: 2
    # Needs no monitoring. Once you have some, measure errors and latency under metrics too.
    webhooks:
      # Flagger sends a POST to the new version's pods alone, and counts a status above 202 as a failure.
      - name: answers
        type: rollout
        url: http://canary-sample-canary.${default_namespace}/status/200
        timeout: 5s
---
# Flagger copies this for the pods that serve.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sample
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: sample
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 80}
