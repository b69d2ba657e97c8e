# EKS runs these out of reach, so their alerts would never stop.
kubeControllerManager:
  enabled: false
kubeEtcd:
  enabled: false
kubeScheduler:
  enabled: false
