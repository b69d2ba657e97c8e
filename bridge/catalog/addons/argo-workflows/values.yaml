crds:
  # The full ones come from a Job that downloads them, out of the GitOps engine's sight.
  full: false
server:
  # Used by the add-on aws-argo-workflows-ingress. The load balancer is internal, and takes the host's certificate
  # from Certificate Manager.
  ingress:
    ingressClassName: alb
    annotations:
      alb.ingress.kubernetes.io/scheme: internal
      alb.ingress.kubernetes.io/target-type: ip
      alb.ingress.kubernetes.io/listen-ports: '[{"HTTPS": 443}]'
