# Read the queue that Pulumi makes, rather than each node's instance metadata.
enableSqsTerminationDraining: true
# Drain any node of this cluster, not only those tagged aws-node-termination-handler/managed.
checkASGTagBeforeDraining: false
checkTagBeforeDraining: false
