apiVersion: v2
name: aws-ebs-csi-resources
description: An encrypted gp3 StorageClass
version: 1.0.0
