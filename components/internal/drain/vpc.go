package drain

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A vpc is one that the stack will delete.
type vpc struct {
	id, cluster                string
	partition, account, region string
	// own are the IDs of network interfaces, interface endpoints and security groups that go with the stack's resources.
	own []string
	aws awsCommand
}

// describe decodes the answer of `aws ec2 describe-<what>` for this VPC.
func (v *vpc) describe(ctx context.Context, what string, answer any) error {
	out, err := v.aws(ctx, "ec2", "describe-"+what, "--filters", "Name=vpc-id,Values="+v.id)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, answer)
}

type tags []struct{ Key, Value string }

func (t tags) get(key string) string {
	for _, tag := range t {
		if tag.Key == key {
			return tag.Value
		}
	}
	return ""
}

// autoModeTag holds the cluster's name on all that Auto Mode makes.
const autoModeTag = "eks:eks-cluster-name"

// fromKubernetes recognises the tags of the load balancer controllers, Karpenter, the VPC CNI and Auto Mode.
func (t tags) fromKubernetes() bool {
	for _, tag := range t {
		for _, mark := range []string{"k8s.aws/", "k8s.amazonaws.com/", "kubernetes.io/cluster/", "karpenter.sh/nodepool", autoModeTag} {
			if strings.Contains(tag.Key, mark) {
				return true
			}
		}
	}
	return false
}

type networkInterface struct {
	NetworkInterfaceID, InterfaceType, Description, Status string
	Attachment                                             struct{ InstanceID string }
	Groups                                                 []securityGroup
	TagSet                                                 tags
}

type securityGroup struct {
	GroupID, GroupName string
	Tags               tags
}

type vpcEndpoint struct {
	VPCEndpointID, ServiceName, State string
	NetworkInterfaceIDs               []string
	Tags                              tags
}

// blockers returns what would keep the VPC from being deleted, in order.
func (v *vpc) blockers(ctx context.Context) ([]blocker, error) {
	if v == nil {
		return nil, nil
	}
	var (
		interfaces struct{ NetworkInterfaces []networkInterface }
		groups     struct{ SecurityGroups []securityGroup }
		machines   struct {
			Reservations []struct {
				Instances []struct {
					InstanceID string
					Tags       tags
				}
			}
		}
		endpoints struct{ VPCEndpoints []vpcEndpoint }
		calls     errgroup.Group
	)
	calls.Go(func() error { return v.describe(ctx, "security-groups", &groups) })
	calls.Go(func() error {
		err := v.describe(ctx, "network-interfaces", &interfaces)
		if err == nil && slices.ContainsFunc(interfaces.NetworkInterfaces, func(n networkInterface) bool { return n.Attachment.InstanceID != "" }) {
			err = v.describe(ctx, "instances", &machines)
		}
		return err
	})
	err := calls.Wait()
	if err == nil && (slices.ContainsFunc(v.own, func(id string) bool { return strings.HasPrefix(id, "vpce-") }) ||
		slices.ContainsFunc(interfaces.NetworkInterfaces, func(n networkInterface) bool { return n.InterfaceType == "vpc_endpoint" }) ||
		slices.ContainsFunc(groups.SecurityGroups, v.isGuardDutys)) {
		err = v.describe(ctx, "vpc-endpoints", &endpoints)
	}
	if err != nil {
		return nil, fmt.Errorf("looking for what is in %s: %w\nTo destroy without looking, add vpc to teardown.skip", v.id, err)
	}

	instances := map[string]tags{}
	for _, reservation := range machines.Reservations {
		for _, instance := range reservation.Instances {
			instances[instance.InstanceID] = instance.Tags
		}
	}
	var clusterGroup string
	for _, g := range groups.SecurityGroups {
		if g.Tags.get("aws:eks:cluster-name") == v.cluster {
			clusterGroup = g.GroupID
		}
	}
	var (
		found              []blocker
		endpointInterfaces []string
	)
	for _, e := range endpoints.VPCEndpoints {
		endpointInterfaces = append(endpointInterfaces, e.NetworkInterfaceIDs...)
		if len(e.NetworkInterfaceIDs) > 0 && !slices.Contains(v.own, e.VPCEndpointID) && !strings.EqualFold(e.State, "deleted") {
			found = append(found, endpointBlocker(e))
		}
	}
	for _, n := range interfaces.NetworkInterfaces {
		if !slices.Contains(endpointInterfaces, n.NetworkInterfaceID) {
			found = append(found, v.ownerOf(n, instances[n.Attachment.InstanceID], clusterGroup))
		}
	}
	for _, g := range groups.SecurityGroups {
		if !v.ownsGroup(g) {
			found = append(found, v.groupBlocker(g))
		}
	}
	found = slices.DeleteFunc(found, func(b blocker) bool { return b.text == "" })
	slices.SortFunc(found, func(a, b blocker) int { return strings.Compare(a.text, b.text) })
	return slices.Compact(found), nil
}

// ownerOf returns what a network interface belongs to, or nothing if that goes with the stack.
func (v *vpc) ownerOf(n networkInterface, instance tags, clusterGroup string) blocker {
	balancer, isBalancer := strings.CutPrefix(n.Description, "ELB ")
	switch {
	// A branch is a pod's, and goes with its node.
	case slices.Contains(v.own, n.NetworkInterfaceID), n.Description == "Amazon EKS "+v.cluster, n.InterfaceType == "branch",
		instance.get("eks:cluster-name") == v.cluster && instance.get("eks:nodegroup-name") != "":
		return blocker{}
	case isBalancer:
		return v.balancerBlocker(balancer)
	// EKS removes Auto Mode's nodes, and their pods' interfaces, with the cluster.
	case instance.get(autoModeTag) == v.cluster, n.TagSet.get(autoModeTag) == v.cluster:
		return blocker{}
	case n.Attachment.InstanceID != "":
		return instanceBlocker(n.Attachment.InstanceID, instance)
	// A Fargate pod has no instance, and is known only by the cluster's group. It goes with its profile.
	case n.InterfaceType == "interface" && n.Status != "available" && n.Description != "RDSNetworkInterface" &&
		slices.ContainsFunc(n.Groups, func(g securityGroup) bool { return g.GroupID == clusterGroup }):
		return blocker{}
	}
	return v.interfaceBlocker(n)
}

// ownsGroup knows the two groups of pulumi-eks by their tags, since a program cannot see a remote component's children.
func (v *vpc) ownsGroup(g securityGroup) bool {
	name := g.Tags.get("Name")
	return g.GroupName == "default" || slices.Contains(v.own, g.GroupID) ||
		strings.HasSuffix(name, "-eksClusterSecurityGroup") || strings.HasSuffix(name, "-nodeSecurityGroup")
}
