name: gp3
# A new EKS cluster has no default class, so a claim that names none would wait for ever.
default: true
reclaimPolicy: Delete
# Kubernetes lets none of these change once the class exists.
parameters:
  type: gp3
  encrypted: "true"
