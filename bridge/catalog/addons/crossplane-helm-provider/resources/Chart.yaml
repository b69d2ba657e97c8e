apiVersion: v2
name: crossplane-helm-provider
description: Crossplane's provider for Helm
version: 1.0.0
