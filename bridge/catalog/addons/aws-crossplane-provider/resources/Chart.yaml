apiVersion: v2
name: aws-crossplane-provider
description: Crossplane's community provider for AWS
version: 1.0.0
