apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: sample
  annotations:
    alb.ingress.kubernetes.io/scheme: internal
    alb.ingress.kubernetes.io/target-type: ip
    alb.ingress.kubernetes.io/healthcheck-path: /readyz
spec:
  ingressClassName: alb
  rules:
    # The host is made from the bridge's base domain.
    - host: sample.invalid
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: sample
                port:
                  name: http
