# Blue-green with plain Services. Shifting traffic by weight needs a router, such as gatewayapi:v1 or istio.
meshProvider: kubernetes
# Where the add-on kube-prometheus-stack serves. Only a Canary with metrics asks it.
metricsServer: http://kube-prometheus-stack-prometheus.kube-prometheus-stack.svc:9090
nodeSelector:
  kubernetes.io/os: linux
