apiVersion: v2
name: karpenter-resources
description: Karpenter's node class and node pool
version: 1.0.0
