summary: Serves Prometheus metrics to the Horizontal Pod Autoscaler
namespace: prometheus-adapter
