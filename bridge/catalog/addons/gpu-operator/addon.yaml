summary: NVIDIA's device plugin and monitoring for GPU nodes
namespace: gpu-operator
