# This project is retired and gets no security fixes. Prefer aws-load-balancer-controller for anything new.
controller:
  service:
    # Internal, whether the AWS Load Balancer Controller (the first) or EKS itself (the second) makes it.
    annotations:
      service.beta.kubernetes.io/aws-load-balancer-scheme: internal
      service.beta.kubernetes.io/aws-load-balancer-internal: "true"
