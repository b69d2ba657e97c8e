summary: The NGINX ingress controller
namespace: ingress-nginx
options:
  - name: serviceType
    summary: Type of the controller's Service
    type: text
    choices: [LoadBalancer, NodePort, ClusterIP]
    default: LoadBalancer
    example: ClusterIP
    annotation: ingress_nginx_service_type
