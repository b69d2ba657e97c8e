package drain

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A blocker is something in the VPC that the stack would not delete.
type blocker struct {
	text    string
	remover remover
	// removal is the arguments of the aws command that removes it, if one does. They hold only AWS's own identifiers.
	removal string
}

// A remover is who removes a blocker.
type remover int

const (
	removedByUser remover = iota
	// One of the cluster's controllers may have made it, and so may remove it.
	removedByController
	// It serves nothing but this cluster, and nothing else would remove it.
	removedByDrain
)

func (t tags) remover() remover {
	if t.fromKubernetes() {
		return removedByController
	}
	return removedByUser
}

func instanceBlocker(id string, t tags) blocker {
	return blocker{"instance " + id, t.remover(), "ec2 terminate-instances --instance-ids " + id}
}

// balancerBlocker takes the name in an interface's description, which for all but a classic one is the end of its ARN.
func (v *vpc) balancerBlocker(name string) blocker {
	removal := "elb delete-load-balancer --load-balancer-name " + name
	if strings.Contains(name, "/") {
		removal = fmt.Sprintf("elbv2 delete-load-balancer --load-balancer-arn arn:%s:elasticloadbalancing:%s:%s:loadbalancer/%s", v.partition, v.region, v.account, name)
	}
	return blocker{"load balancer " + name, removedByController, removal}
}

func (v *vpc) interfaceBlocker(n networkInterface) blocker {
	b := blocker{text: "network interface " + n.NetworkInterfaceID, remover: n.TagSet.remover()}
	if n.Description != "" {
		b.text += " (" + n.Description + ")"
	}
	// One that is in use goes only with whatever uses it.
	if n.Status != "available" {
		return b
	}
	b.removal = "ec2 delete-network-interface --network-interface-id " + n.NetworkInterfaceID
	// The marks by which the VPC CNI knows the interfaces that it has leaked.
	if strings.HasPrefix(n.Description, "aws-K8S-") && n.TagSet.get("node.k8s.amazonaws.com/instance_id") != "" &&
		n.TagSet.get("cluster.k8s.amazonaws.com/name") == v.cluster {
		b.remover = removedByDrain
	}
	return b
}

// GuardDuty puts an endpoint and its security group in each VPC where its agent runs, and leaves them when the agent has gone.
const guardDutyTag = "GuardDutyManaged"

func endpointBlocker(e vpcEndpoint) blocker {
	b := blocker{text: "VPC endpoint " + e.VPCEndpointID + " (" + e.ServiceName + ")"}
	if !strings.EqualFold(e.State, "deleting") {
		b.removal = "ec2 delete-vpc-endpoints --vpc-endpoint-ids " + e.VPCEndpointID
	}
	if e.Tags.get(guardDutyTag) == "true" && strings.Contains(e.ServiceName, ".guardduty-data") {
		b.remover = removedByDrain
	}
	return b
}

func (v *vpc) isGuardDutys(g securityGroup) bool {
	return g.Tags.get(guardDutyTag) == "true" && g.GroupName == "GuardDutyManagedSecurityGroup-"+v.id
}

const groupRemoval = "ec2 delete-security-group --group-id "

func (v *vpc) groupBlocker(g securityGroup) blocker {
	b := blocker{"security group " + g.GroupID + " (" + g.GroupName + ")", g.Tags.remover(), groupRemoval + g.GroupID}
	if v.isGuardDutys(g) {
		b.remover = removedByDrain
	}
	return b
}

// clear removes what is the drain's to remove, and returns what it found. That waits until nothing else is left, so
// that a destroy which stops leaves GuardDuty watching the nodes.
func (v *vpc) clear(ctx context.Context) ([]leftover, error) {
	blockers, err := v.blockers(ctx)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Clone(blockers), func(b blocker) bool { return b.remover == removedByDrain })
	if len(others) > 0 {
		return v.leftovers(others), nil
	}
	// A group cannot go while an interface has it.
	isGroup := func(b blocker) bool { return strings.HasPrefix(b.removal, groupRemoval) }
	if rest := slices.DeleteFunc(slices.Clone(blockers), isGroup); len(rest) > 0 {
		blockers = rest
	}
	for _, b := range blockers {
		if b.removal == "" {
			continue
		}
		if _, err := v.aws(ctx, strings.Fields(b.removal)...); err != nil {
			return nil, fmt.Errorf("%w\nRemove these yourself:%s\n%s", err, bullets(v.leftovers(blockers)), tryAgain)
		}
	}
	return v.leftovers(blockers), nil
}

func (v *vpc) refusal(blockers []blocker) error {
	return fmt.Errorf("%s could not be deleted, because these are in it:%s\nRemove them, or add vpc to teardown.skip if this "+
		"stack's own program made them. This run drained nothing, and %s", v.id, bullets(v.leftovers(blockers)), tryAgain)
}

func (v *vpc) leftovers(blockers []blocker) []leftover {
	left := make([]leftover, len(blockers))
	for i, b := range blockers {
		if left[i].what = b.text; b.removal != "" {
			left[i].command = "aws " + b.removal + " --region " + v.region
		}
	}
	return left
}
