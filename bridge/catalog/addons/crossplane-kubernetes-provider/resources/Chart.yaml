apiVersion: v2
name: crossplane-kubernetes-provider
description: Crossplane's provider for Kubernetes
version: 1.0.0
