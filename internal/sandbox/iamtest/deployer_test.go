package iamtest_test

import (
	"encoding/json"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/iamtest"
)

func deployerPolicy(t *testing.T) string {
	t.Helper()
	policy, err := os.ReadFile("../../../docs/deployer-policy.json")
	require.NoError(t, err)
	return string(policy)
}

const (
	account  = "123456789012"
	iamARN   = "arn:aws:iam::" + account + ":"
	deployer = iamARN + "role/deployer"
)

// request makes a call of the deployer's. Its parameters are a query and, for EKS, JSON.
func request(t *testing.T, action, query, body string) emulator.Request {
	t.Helper()
	params, err := url.ParseQuery(query)
	require.NoError(t, err)
	r := emulator.Request{Caller: deployer, Account: account, Region: "us-west-2", Params: params}
	r.Service, r.Action, _ = strings.Cut(action, ":")
	if body != "" {
		r.Body = json.RawMessage(body)
	}
	return r
}

func someCalls(t *testing.T) []emulator.Request {
	return []emulator.Request{
		request(t, "ec2:CreateSubnet", "VpcId=vpc-0123abcd&TagSpecification.1.ResourceType=subnet&TagSpecification.1.Tag.1.Key=team&TagSpecification.1.Tag.1.Value=shop", ""),
		request(t, "iam:CreateRole", "RoleName=dev-plane&Tags.member.1.Key=team&Tags.member.1.Value=shop", ""),
		request(t, "eks:CreateCluster", "", `{"name":"dev","roleArn":"`+iamARN+`role/dev-plane"}`),
		request(t, "eks:DeleteNodegroup", "cluster=dev&name=main", ""),
		request(t, "ssm:GetParameter", "Name=/aws/service/eks/release", ""),
	}
}

func TestARemovedActionIsDenied(t *testing.T) {
	const ec2 = "arn:aws:ec2:us-west-2:" + account + ":"
	require.Empty(t, iamtest.Denied(t, deployerPolicy(t), someCalls(t)))

	removed := []string{"ec2:CreateSubnet", "ec2:CreateTags", "eks:DeleteNodegroup", "iam:CreateServiceLinkedRole", "iam:PassRole", "iam:Tag*", "ssm:GetParameter"}
	assert.Equal(t, []string{
		"ec2:CreateSubnet on " + ec2 + "subnet/unknown",
		"ec2:CreateSubnet on " + ec2 + "vpc/vpc-0123abcd",
		"ec2:CreateTags on " + ec2 + "subnet/unknown, for ec2:CreateSubnet",
		"eks:DeleteNodegroup on arn:aws:eks:us-west-2:" + account + ":nodegroup/dev/main/unknown",
		"iam:CreateServiceLinkedRole on " + iamARN + "role/aws-service-role/eks.amazonaws.com/AWSServiceRoleForAmazonEKS, for eks:CreateCluster",
		"iam:PassRole on " + iamARN + "role/dev-plane, for eks:CreateCluster",
		"iam:TagRole on " + iamARN + "role/dev-plane, for iam:CreateRole",
		"ssm:GetParameter on arn:aws:ssm:us-west-2::parameter/aws/service/eks/release",
	}, iamtest.Denied(t, iamtest.Without(t, deployerPolicy(t), removed...), someCalls(t)))
}

func TestWhatIsNotTheClustersIsDenied(t *testing.T) {
	assert.Equal(t, []string{
		"ec2:CreateVpcs is not in the service reference",
		"eks:DescribeCluster on arn:aws:eks:us-west-2:" + account + ":cluster/hub",
		"iam:CreateRole on " + iamARN + "role/team/dev-app",
		"iam:DeleteRole on " + iamARN + "role/team/dev-app",
		"sqs:DeleteQueue on arn:aws:sqs:us-west-2:" + account + ":orders",
	}, iamtest.Denied(t, deployerPolicy(t), append(someCalls(t),
		request(t, "ec2:CreateVpcs", "", ""),
		request(t, "eks:DescribeCluster", "cluster=hub", ""),
		request(t, "iam:CreateRole", "RoleName=dev-app&Path=/team/", ""),
		request(t, "iam:DeleteRole", "RoleName=dev-app", ""),
		request(t, "sqs:DeleteQueue", "QueueUrl=http://localhost/"+account+"/orders", ""),
	)))
}

func TestTheDeployersPolicyFitsAManagedPolicy(t *testing.T) {
	const limit, longestName = 6144, 38 // docs/aws.md gives this length.
	assert.LessOrEqual(t, len(strings.Join(strings.Fields(strings.ReplaceAll(deployerPolicy(t), "CLUSTER", strings.Repeat("x", longestName))), "")), limit)
}
