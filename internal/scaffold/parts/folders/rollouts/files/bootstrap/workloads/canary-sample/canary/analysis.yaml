# Argo Rollouts points this at the new version's pods alone.
apiVersion: v1
kind: Service
metadata:
  name: sample-next
spec:
  ports:
    - name: http
      port: 80
      targetPort: http
---
# Needs no monitoring. Once you have some, measure errors and latency here too.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: sample-answers
spec:
  args:
    - name: namespace
  metrics:
    - name: answers
      interval: 10s
      count: 6
      # A refused connection or a status other than 2xx is an error, not a failure.
      consecutiveErrorLimit: 1
      successCondition: result == "OK"
      provider:
        web:
          url: http://canary-sample-next.{{args.namespace}}.svc/healthz
          jsonPath: "{$.status}"
