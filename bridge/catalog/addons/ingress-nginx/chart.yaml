repository: https://kubernetes.github.io/ingress-nginx
name: ingress-nginx
version: 4.15.1
checked:
  source: https://github.com/kubernetes/ingress-nginx/tree/helm-chart-4.15.1/charts/ingress-nginx
  rendered: true
wiring:
  controller:
    service:
      type: ${ingress_nginx_service_type}
