package emulator

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheJournalHasWhatSucceededInOrder(t *testing.T) {
	a := newCluster(t)
	a.query("ec2", "CreateSubnet", "VpcId", "vpc-1").ok()
	a.query("ec2", "DescribeVpcs").ok()
	a.query("ec2", "DeleteSubnet", "SubnetId", "subnet-public").refused("nat-1")
	a.query("ec2", "DeleteSubnet", "SubnetId", "subnet-free").ok()
	a.eks(createGroup, groupBody).ok()
	a.eks("DELETE /clusters/c").refused("nodegroups")
	calls, err := a.Journal(t.Context())
	require.NoError(t, err)
	var got []string
	for _, c := range calls {
		got = append(got, c.Service+":"+c.Action+" "+c.Name)
	}
	assert.Equal(t, []string{
		"iam:CreateRole eks", "iam:CreateRole ec2", "eks:CreateCluster c", "ec2:CreateSubnet subnet-new", "ec2:DeleteSubnet subnet-free", "eks:CreateNodegroup c/g",
	}, got)
}

func TestLeftoversOmitDefaultsAndWhatIsDeleted(t *testing.T) {
	found, err := newCluster(t).Leftovers(t.Context(), DefaultAccount, "us-east-1")
	require.NoError(t, err)
	assert.Equal(t, []Resource{
		{Type: "ec2:nat-gateway", Region: "us-east-1", ID: "nat-1"},
		{Type: "ec2:route-table", Region: "us-east-1", ID: "rtb-1"},
		{Type: "ec2:route-table", Region: "us-east-1", ID: "rtb-2"},
		{Type: "ec2:launch-template", Region: "us-east-1", ID: "lt-1"},
		{Type: "eks:cluster", Region: "us-east-1", ID: "c"},
	}, found)
}

func TestPoliciesMustFitIAMsQuotas(t *testing.T) {
	a := newAccount(t)
	spaced := func(size int) string { return strings.Repeat("x \n", size) }
	a.query("iam", "CreatePolicy", "PolicyDocument", spaced(maxManagedPolicy)).ok()
	a.query("iam", "CreatePolicy", "PolicyDocument", spaced(maxManagedPolicy+1)).refused("LimitExceeded")
	a.query("iam", "PutRolePolicy", "PolicyDocument", spaced(maxInlinePolicies)).ok()
	a.query("iam", "PutRolePolicy", "PolicyDocument", spaced(maxInlinePolicies+1)).refused("LimitExceeded")
}

func TestTheSpotRoleHasItsRealName(t *testing.T) {
	a := newAccount(t)
	a.query("iam", "CreateServiceLinkedRole", "AWSServiceName", "spot.amazonaws.com").ok()
	a.query("iam", "GetRole", "RoleName", "AWSServiceRoleForEC2Spot").ok(rolePrefix + "aws-service-role/spot.amazonaws.com/AWSServiceRoleForEC2Spot")
}

func TestAFailureOfMotoIsNoRefusalAndChangesNothing(t *testing.T) {
	const failed = `"SandboxError","message":"moto's`
	for _, action := range []string{"GetRole", "DescribeSubnets", "DescribeVpcs", "CreateSecurityGroup"} {
		a := newAccount(t).withRoles()
		a.moto.broken = action
		a.eks("POST /clusters", clusterBody).refused(failed)
		a.eks("GET /clusters").ok(`"clusters":[]`)
	}
	a := newCluster(t)
	for _, action := range []string{"DescribeInstanceTypes", "DescribeRouteTables", "ListAttachedRolePolicies"} {
		a.moto.broken = action
		a.eks(createGroup, groupBody).refused(failed)
		a.eks("GET /clusters/c/node-groups").ok(`"nodegroups":[]`)
	}

	a.moto.broken = "DescribeAvailabilityZones"
	a.query("ec2", "DescribeVpcEndpointServices", "ServiceName.1", "com.amazonaws.us-east-1.sts",
		"Filter.1.Name", "service-type", "Filter.1.Value.1", "Interface").refused("SandboxError")
	a.moto.broken = "DescribeVpcs"
	_, err := a.Leftovers(t.Context(), DefaultAccount, a.region)
	assert.ErrorContains(t, err, "moto's ec2 answered 500")
	a.moto.broken = "CreateUser"
	_, err = a.NewIdentity(t.Context(), IdentitySpec{Name: "new"})
	assert.ErrorContains(t, err, "moto's iam answered 500")
	a.eks("DELETE /clusters/c").ok()
}

func TestAMalformedRequestIsRefused(t *testing.T) {
	newAccount(t).eks("POST /clusters", `"name":1`).refused(`"InvalidParameterException","message":"The request is malformed`)
}
