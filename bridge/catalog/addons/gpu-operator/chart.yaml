repository: https://helm.ngc.nvidia.com/nvidia
name: gpu-operator
version: v26.3.3
checked:
  source: https://github.com/NVIDIA/gpu-operator/tree/v26.3.3/deployments/gpu-operator
  rendered: true
  note: The release process sets the version, which the tagged source lacks.
