# Every change that today's code makes to the recorded stacks. Any other fails the test, and so does one that no longer happens.
#
#   reason      Why users need it, and why it does them no harm.
#   stacks      As PROJECT/STACK, from the folder projects.
#   steps       As "OPERATION TYPE NAME", the way the test prints them. Only create and update can be intended.
#   properties  Those that each of the steps changes. A create has none.

- reason: Charts ask for these. They are new keys, written in place, which no ApplicationSet of a release reads.
  stacks: [first/dev, first/prod, fleet/hub, fleet/spoke]
  steps: [update kubernetes:core/v1:Secret platform-secret]
  properties:
    - metadata.annotations.aws_cluster_security_group_id
    - metadata.annotations.aws_node_security_group_id
    - metadata.annotations.aws_private_subnet_ids
    - metadata.annotations.aws_public_subnet_ids
    - metadata.annotations.aws_vpc_cidr

- reason: The ConfigMap has the Secret's annotations.
  stacks: [first/dev, first/prod, fleet/hub, fleet/spoke]
  steps: [update kubernetes:core/v1:ConfigMap platform-metadata]
  properties:
    - data.aws_cluster_security_group_id
    - data.aws_node_security_group_id
    - data.aws_private_subnet_ids
    - data.aws_public_subnet_ids
    - data.aws_vpc_cidr

- reason: The same keys for an existing cluster, whose nodes' group is not known and whose subnets here have no load balancer tags.
  stacks: [fleet/legacy]
  steps: [update kubernetes:core/v1:ConfigMap platform-metadata]
  properties:
    - data.aws_cluster_security_group_id
    - data.aws_vpc_cidr

- reason: The version was only a label, which Flux's variables lack. It is a new key, written in place.
  stacks: [first/dev, first/prod, fleet/hub, fleet/spoke]
  steps: [update kubernetes:core/v1:Secret platform-secret]
  properties: [metadata.annotations.kubernetes_version]

- reason: Flux reads that version from the ConfigMap.
  stacks: [first/dev, first/prod, fleet/hub, fleet/spoke, fleet/legacy]
  steps: [update kubernetes:core/v1:ConfigMap platform-metadata]
  properties: [data.kubernetes_version]

- reason: Drains a cluster whose first update never finished. It is a component, with nothing in the cloud.
  stacks: [first/dev, first/prod, fleet/hub, fleet/spoke]
  steps: [create gitops-bridge:index:FallbackDrain platform-fallback-drain]

- reason: Flow logs need logs:DescribeLogGroups, which takes no resource, so the grant on one log group gave nothing.
  stacks: [first/prod]
  steps: [update aws:iam/rolePolicy:RolePolicy platform-network-flow-logs]
  properties: [policy]
