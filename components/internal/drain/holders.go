package drain

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// A blocker is something in the VPC that the stack would not delete.
type blocker struct {
	text string
	fate fate
	// removal is the arguments of the aws command that removes it, if one does. They hold only AWS's own identifiers.
	removal string
}

// A fate says who removes a holder.
type fate int

const (
	removedByUser fate = iota
	// One of the cluster's controllers may have made it, and so may remove it.
	removedByController
	// It serves nothing but this cluster, and nothing else would remove it.
	removedByDrain
)

func (t tags) fate() fate {
	if t.fromKubernetes() {
		return removedByController
	}
	return removedByUser
}

func instanceHolder(id string, t tags) blocker {
	return blocker{"instance " + id, t.fate(), "ec2 terminate-instances --instance-ids " + id}
}

// balancerHolder takes the name in an interface's description, which for all but a classic one is the end of its ARN.
func (v *vpc) balancerHolder(name string) blocker {
	removal := "elb delete-load-balancer --load-balancer-name " + name
	if strings.Contains(name, "/") {
		removal = fmt.Sprintf("elbv2 delete-load-balancer --load-balancer-arn arn:%s:elasticloadbalancing:%s:%s:loadbalancer/%s", v.partition, v.region, v.account, name)
	}
	return blocker{"load balancer " + name, removedByController, removal}
}

func (v *vpc) interfaceHolder(n networkInterface) blocker {
	h := blocker{text: "network interface " + n.NetworkInterfaceID, fate: n.TagSet.fate()}
	if n.Description != "" {
		h.text += " (" + n.Description + ")"
	}
	// One that is in use goes only with whatever uses it.
	if n.Status != "available" {
		return h
	}
	h.removal = "ec2 delete-network-interface --network-interface-id " + n.NetworkInterfaceID
	// The marks by which the VPC CNI knows the interfaces that it has leaked.
	if strings.HasPrefix(n.Description, "aws-K8S-") && n.TagSet.get("node.k8s.amazonaws.com/instance_id") != "" &&
		n.TagSet.get("cluster.k8s.amazonaws.com/name") == v.cluster {
		h.fate = removedByDrain
	}
	return h
}

// GuardDuty puts an endpoint and its security group in each VPC where its agent runs, and leaves them when the agent has gone.
const guardDutyTag = "GuardDutyManaged"

func endpointHolder(e vpcEndpoint) blocker {
	h := blocker{text: "VPC endpoint " + e.VPCEndpointID + " (" + e.ServiceName + ")"}
	if !strings.EqualFold(e.State, "deleting") {
		h.removal = "ec2 delete-vpc-endpoints --vpc-endpoint-ids " + e.VPCEndpointID
	}
	if e.Tags.get(guardDutyTag) == "true" && strings.Contains(e.ServiceName, ".guardduty-data") {
		h.fate = removedByDrain
	}
	return h
}

func (v *vpc) isGuardDutys(g securityGroup) bool {
	return g.Tags.get(guardDutyTag) == "true" && g.GroupName == "GuardDutyManagedSecurityGroup-"+v.id
}

const groupRemoval = "ec2 delete-security-group --group-id "

func (v *vpc) groupHolder(g securityGroup) blocker {
	h := blocker{"security group " + g.GroupID + " (" + g.GroupName + ")", g.Tags.fate(), groupRemoval + g.GroupID}
	if v.isGuardDutys(g) {
		h.fate = removedByDrain
	}
	return h
}

// clear removes what is the drain's to remove, and returns what it found. That waits until nothing else is left, so
// that a destroy which stops leaves GuardDuty watching the nodes.
func (v *vpc) clear(ctx context.Context) ([]leftover, error) {
	blockers, err := v.blockers(ctx)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Clone(blockers), func(h blocker) bool { return h.fate == removedByDrain })
	if len(others) > 0 {
		return v.leftovers(others), nil
	}
	// A group cannot go while an interface has it.
	isGroup := func(h blocker) bool { return strings.HasPrefix(h.removal, groupRemoval) }
	if rest := slices.DeleteFunc(slices.Clone(blockers), isGroup); len(rest) > 0 {
		blockers = rest
	}
	for _, h := range blockers {
		if h.removal == "" {
			continue
		}
		if _, err := v.aws(ctx, strings.Fields(h.removal)...); err != nil {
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
	for i, h := range blockers {
		if left[i].what = h.text; h.removal != "" {
			left[i].command = "aws " + h.removal + " --region " + v.region
		}
	}
	return left
}
