apiVersion: v2
name: aws-crossplane-upbound-provider
description: Crossplane's family of providers for AWS
version: 1.0.0
