apiVersion: v2
name: fargate-fluentbit
description: Settings for Fargate's log router
version: 1.0.0
