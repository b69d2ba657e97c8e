package drain

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// The stack's own, in the form in which `aws ec2` gives them.
const (
	ownInterfaces = `NetworkInterfaces:
- {NetworkInterfaceId: eni-nat, InterfaceType: nat_gateway, Description: Interface for NAT Gateway nat-1}
- {NetworkInterfaceId: eni-plane, Description: Amazon EKS dev}
- {NetworkInterfaceId: eni-node, Attachment: {InstanceId: i-node}}
- {NetworkInterfaceId: eni-cni, Description: aws-K8S-i-node, Attachment: {InstanceId: i-node}}
- {NetworkInterfaceId: eni-pod, InterfaceType: branch}
- {NetworkInterfaceId: eni-sts, InterfaceType: vpc_endpoint}
- {NetworkInterfaceId: eni-auto, Attachment: {InstanceId: i-auto}}
- {NetworkInterfaceId: eni-auto-pod, TagSet: [{Key: "eks:eks-cluster-name", Value: dev}]}
- {NetworkInterfaceId: eni-fargate, InterfaceType: interface, Status: in-use, Groups: [{GroupId: sg-eks}]}
`
	vpcEndpoints = `VpcEndpoints:
- {VpcEndpointId: vpce-sts, NetworkInterfaceIds: [eni-sts]}
- {VpcEndpointId: vpce-s3}
- {VpcEndpointId: vpce-old, State: deleted, NetworkInterfaceIds: [eni-old]}
`
	ownGroups = `SecurityGroups:
- {GroupId: sg-default, GroupName: default}
- {GroupId: sg-eks, GroupName: eks-cluster-sg-dev-1, Tags: [{Key: "aws:eks:cluster-name", Value: dev}]}
- {GroupId: sg-plane, Tags: [{Key: Name, Value: platform-cluster-eksClusterSecurityGroup}]}
- {GroupId: sg-nodes, Tags: [{Key: Name, Value: platform-cluster-nodeSecurityGroup}]}
`
	instances = `Reservations:
- Instances:
  - {InstanceId: i-node, Tags: [{Key: "eks:cluster-name", Value: dev}, {Key: "eks:nodegroup-name", Value: system}]}
  - {InstanceId: i-karpenter, Tags: [{Key: karpenter.sh/nodepool, Value: default}]}
  - {InstanceId: i-auto, Tags: [{Key: "eks:eks-cluster-name", Value: dev}]}
  - {InstanceId: i-bastion}
`
)

const (
	cniTags        = `{Key: node.k8s.amazonaws.com/instance_id, Value: i-1}`
	leaked         = `- {NetworkInterfaceId: eni-leak, Status: available, Description: aws-K8S-i-1, TagSet: [` + cniTags + `, {Key: cluster.k8s.amazonaws.com/name, Value: dev}]}` + "\n"
	guardDutyTags  = `Tags: [{Key: GuardDutyManaged, Value: "true"}]`
	guardDutyGroup = `- {GroupId: sg-gd, GroupName: GuardDutyManagedSecurityGroup-vpc-1, ` + guardDutyTags + "}\n"
	guardDutyENI   = "- {NetworkInterfaceId: eni-gd, InterfaceType: vpc_endpoint}\n"
	guardDuty      = `- {VpcEndpointId: vpce-gd, State: available, ServiceName: com.amazonaws.eu-west-1.guardduty-data, NetworkInterfaceIds: [eni-gd], ` + guardDutyTags + "}\n"
)

// ec2 holds what is in a VPC besides the stack's own, and records the commands that would change it.
type ec2 struct {
	interfaces, groups, endpoints string
	changes                       []string
	refusal                       error
}

func (e *ec2) vpc() *vpc {
	return &vpc{id: "vpc-1", cluster: "dev", partition: "aws", account: "123456789012", region: "eu-west-1", own: []string{"eni-nat", "sg-eks", "vpce-sts"},
		aws: func(_ context.Context, args ...string) ([]byte, error) {
			answer, describes := map[string]string{
				"describe-network-interfaces": ownInterfaces + e.interfaces, "describe-security-groups": ownGroups + e.groups,
				"describe-instances": instances, "describe-vpc-endpoints": vpcEndpoints + e.endpoints,
			}[args[1]]
			if !describes {
				e.changes = append(e.changes, strings.Join(args[1:], " "))
				return nil, e.refusal
			}
			return yaml.YAMLToJSON([]byte(answer))
		}}
}

func vpcWith(interfaces, groups string) *vpc {
	return (&ec2{interfaces: interfaces, groups: groups}).vpc()
}

func TestWhatHoldsAVPC(t *testing.T) {
	const deleteInterface, deleteGroup = "ec2 delete-network-interface --network-interface-id ", "ec2 delete-security-group --group-id "
	const deleteBalancer = "elbv2 delete-load-balancer --load-balancer-arn arn:aws:elasticloadbalancing:eu-west-1:123456789012:loadbalancer/"
	for name, c := range map[string]struct {
		ec2
		want []blocker
	}{
		"nothing of the stack's own": {want: []blocker{}},
		"a load balancer, once for all its zones": {
			ec2{
				interfaces: "- {NetworkInterfaceId: eni-1, Description: ELB net/k8s-shop/1}\n- {NetworkInterfaceId: eni-2, Description: ELB net/k8s-shop/1}",
				groups:     "- {GroupId: sg-1, GroupName: k8s-traffic, Tags: [{Key: elbv2.k8s.aws/cluster, Value: dev}]}",
			},
			[]blocker{
				{"load balancer net/k8s-shop/1", removedByController, deleteBalancer + "net/k8s-shop/1"},
				{"security group sg-1 (k8s-traffic)", removedByController, deleteGroup + "sg-1"},
			},
		},
		"a classic load balancer": {
			ec2{interfaces: "- {NetworkInterfaceId: eni-1, Description: ELB a1b2}"},
			[]blocker{{"load balancer a1b2", removedByController, "elb delete-load-balancer --load-balancer-name a1b2"}},
		},
		"instances outside the node groups": {
			ec2{interfaces: "- {NetworkInterfaceId: eni-1, Attachment: {InstanceId: i-karpenter}}\n- {NetworkInterfaceId: eni-2, Attachment: {InstanceId: i-bastion}}"},
			[]blocker{
				{"instance i-bastion", removedByUser, "ec2 terminate-instances --instance-ids i-bastion"},
				{"instance i-karpenter", removedByController, "ec2 terminate-instances --instance-ids i-karpenter"},
			},
		},
		"a database": {
			ec2{interfaces: "- {NetworkInterfaceId: eni-1, Description: RDSNetworkInterface}", groups: "- {GroupId: sg-1, GroupName: orders}"},
			[]blocker{{"network interface eni-1 (RDSNetworkInterface)", removedByUser, ""}, {"security group sg-1 (orders)", removedByUser, deleteGroup + "sg-1"}},
		},
		"someone else's endpoint": {
			ec2{
				interfaces: "- {NetworkInterfaceId: eni-other, InterfaceType: vpc_endpoint, Groups: [{GroupId: sg-eks}]}",
				endpoints:  "- {VpcEndpointId: vpce-other, ServiceName: sqs, NetworkInterfaceIds: [eni-other], " + guardDutyTags + "}",
			},
			[]blocker{{"VPC endpoint vpce-other (sqs)", removedByUser, "ec2 delete-vpc-endpoints --vpc-endpoint-ids vpce-other"}},
		},
		"an endpoint and a group that a user made for GuardDuty": {
			ec2{
				endpoints: "- {VpcEndpointId: vpce-1, ServiceName: x.guardduty-data, NetworkInterfaceIds: [eni-1]}",
				groups:    "- {GroupId: sg-1, GroupName: agent, " + guardDutyTags + "}\n- {GroupId: sg-2, GroupName: GuardDutyManagedSecurityGroup-vpc-1}",
			},
			[]blocker{
				{"VPC endpoint vpce-1 (x.guardduty-data)", removedByUser, "ec2 delete-vpc-endpoints --vpc-endpoint-ids vpce-1"},
				{"security group sg-1 (agent)", removedByUser, deleteGroup + "sg-1"},
				{"security group sg-2 (GuardDutyManagedSecurityGroup-vpc-1)", removedByUser, deleteGroup + "sg-2"},
			},
		},
		"interfaces of a CNI that are not provably this cluster's leaks": {
			ec2{interfaces: strings.NewReplacer("eni-leak", "eni-1", "Value: dev", "Value: dev-2").Replace(leaked) +
				strings.NewReplacer("eni-leak", "eni-2", "available", "in-use").Replace(leaked) +
				"- {NetworkInterfaceId: eni-3, Status: available, Description: aws-K8S-i-1, TagSet: [" + cniTags + "]}"},
			[]blocker{
				{"network interface eni-1 (aws-K8S-i-1)", removedByController, deleteInterface + "eni-1"},
				{"network interface eni-2 (aws-K8S-i-1)", removedByController, ""},
				{"network interface eni-3 (aws-K8S-i-1)", removedByController, deleteInterface + "eni-3"},
			},
		},
		"a load balancer of Auto Mode": {
			ec2{
				interfaces: `- {NetworkInterfaceId: eni-1, Description: ELB app/k8s-shop/1, TagSet: [{Key: "eks:eks-cluster-name", Value: dev}]}`,
				groups:     `- {GroupId: sg-1, GroupName: k8s-shop, Tags: [{Key: "eks:eks-cluster-name", Value: dev}]}`,
			},
			[]blocker{
				{"load balancer app/k8s-shop/1", removedByController, deleteBalancer + "app/k8s-shop/1"},
				{"security group sg-1 (k8s-shop)", removedByController, deleteGroup + "sg-1"},
			},
		},
		"what has the cluster's group and is no Fargate pod": {
			ec2{interfaces: "- {NetworkInterfaceId: eni-1, InterfaceType: interface, Status: available, Groups: [{GroupId: sg-eks}]}\n" +
				"- {NetworkInterfaceId: eni-2, InterfaceType: interface, Description: RDSNetworkInterface, Groups: [{GroupId: sg-eks}]}"},
			[]blocker{{"network interface eni-1", removedByUser, deleteInterface + "eni-1"}, {"network interface eni-2 (RDSNetworkInterface)", removedByUser, ""}},
		},
		"another cluster": {
			ec2{interfaces: "- {NetworkInterfaceId: eni-1, Description: Amazon EKS dev-2}"},
			[]blocker{{"network interface eni-1 (Amazon EKS dev-2)", removedByUser, ""}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := c.vpc().blockers(t.Context())
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		})
	}
}

func TestWhatGuardDutyAndTheCNILeaveIsRemovedInOrder(t *testing.T) {
	e := &ec2{interfaces: leaked + guardDutyENI, groups: guardDutyGroup, endpoints: guardDuty}
	// What EC2 shows after each pass.
	later := []ec2{
		{interfaces: guardDutyENI, groups: guardDutyGroup, endpoints: strings.Replace(guardDuty, "available", "deleting", 1)},
		{interfaces: guardDutyENI, groups: guardDutyGroup, endpoints: strings.Replace(guardDuty, "available", "deleted", 1)},
		{},
	}
	v := e.vpc()
	var passes []string
	for _, next := range later {
		left, err := v.clear(t.Context())
		require.NoError(t, err)
		require.NotEmpty(t, left)
		passes = append(passes, strings.Join(e.changes, "; "))
		*e = next
	}
	assert.Equal(t, []string{
		"delete-vpc-endpoints --vpc-endpoint-ids vpce-gd; delete-network-interface --network-interface-id eni-leak", "", "delete-security-group --group-id sg-gd",
	}, passes)
	left, err := v.clear(t.Context())
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestNothingIsRemovedWhileSomethingElseHoldsTheVPC(t *testing.T) {
	e := &ec2{interfaces: leaked + guardDutyENI + "- {NetworkInterfaceId: eni-1, Description: ELB a1b2}", groups: guardDutyGroup, endpoints: guardDuty}
	const named = "load balancer a1b2: aws elb delete-load-balancer --load-balancer-name a1b2 --region eu-west-1"
	left, err := e.vpc().clear(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "\n  "+named, bullets(left))
	assert.Equal(t, "waiting up to 1m0s for load balancer a1b2", progress(left, time.Minute))

	// Without a cluster to drain, nothing would remove the load balancer.
	assert.ErrorContains(t, (&drain{vpc: e.vpc(), timeout: time.Hour}).run(t.Context()), "vpc-1 could not be deleted, because these are in it:\n  "+named+"\nRemove")
	assert.Empty(t, e.changes)
}

func TestWhatTheDeployerMayNotRemoveIsNamedWithItsCommand(t *testing.T) {
	e := &ec2{interfaces: leaked, refusal: errors.New("UnauthorizedOperation")}
	assert.ErrorContains(t, (&drain{vpc: e.vpc(), timeout: time.Hour}).run(t.Context()), "UnauthorizedOperation\nRemove these yourself:\n"+
		"  network interface eni-leak (aws-K8S-i-1): aws ec2 delete-network-interface --network-interface-id eni-leak --region eu-west-1\n")
}

func TestAFailedLookAtTheVPCIsTriedAgainAndThenReported(t *testing.T) {
	v, failures := vpcWith("", ""), 0
	answer := v.aws
	v.aws = func(ctx context.Context, args ...string) ([]byte, error) {
		if slices.Contains(args, "describe-security-groups") && failures > 0 {
			failures--
			return nil, errors.New("UnauthorizedOperation")
		}
		return answer(ctx, args...)
	}
	failures = 2
	require.NoError(t, (&drain{vpc: v, timeout: time.Hour, retryFor: time.Hour}).run(t.Context()))
	assert.Zero(t, failures)

	failures = 1
	assert.ErrorContains(t, (&drain{vpc: v, timeout: time.Hour}).run(t.Context()), "UnauthorizedOperation\nTo destroy without looking, add vpc to teardown.skip")
}
