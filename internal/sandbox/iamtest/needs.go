package iamtest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// A need is a permission that a call takes.
type need struct {
	// Call is the action that was called, which may imply Action.
	Call, Action string
	// Resources may hold some that Action is not authorized on, and lack some that it is.
	Resources                  []string
	Partition, Region, Account string
}

func (c call) need(action string, resources ...string) need {
	return need{Call: c.action(), Action: action, Resources: resources, Partition: bridge.Partition(c.Region), Region: c.Region, Account: c.Account}
}

// needs returns the call's own action, and then those that it implies.
func (c call) needs() []need {
	return slices.Concat([]need{c.need(c.action(), c.resources()...)}, c.tagging(), c.implied())
}

// taggedBy holds the action that a call takes as well if it has tags. EC2's and EKS's follow a rule.
var taggedBy = map[string]string{
	"events:PutRule":                  "events:TagResource",
	"iam:CreateInstanceProfile":       "iam:TagInstanceProfile",
	"iam:CreateOpenIDConnectProvider": "iam:TagOpenIDConnectProvider",
	"iam:CreatePolicy":                "iam:TagPolicy",
	"iam:CreateRole":                  "iam:TagRole",
	"kms:CreateKey":                   "kms:TagResource",
	"logs:CreateLogGroup":             "logs:TagResource",
	"sqs:CreateQueue":                 "sqs:TagQueue",
	"sts:AssumeRole":                  "sts:TagSession",
}

func (c call) tagging() (needs []need) {
	for i := 1; c.Params.Has(fmt.Sprintf("TagSpecification.%d.ResourceType", i)); i++ {
		needs = append(needs, c.need("ec2:CreateTags", c.arn("ec2", c.param(fmt.Sprintf("TagSpecification.%d.ResourceType", i))+"/"+unknown)))
	}
	switch {
	case len(c.Tags) <= len("{}") && !c.Params.Has("Tags.member.1.Key"):
	case taggedBy[c.action()] != "":
		needs = append(needs, c.need(taggedBy[c.action()], c.resources()...))
	case c.Service == "eks" && strings.HasPrefix(c.Action, "Create"):
		needs = append(needs, c.need("eks:TagResource", c.resources()[0]))
	}
	return needs
}

// implied returns what a service checks, or does in the caller's name, besides the call. The service reference does not
// say. These are from the handlers' permissions in CloudFormation's resource schemas, and from AWS's user guides.
func (c call) implied() []need {
	switch c.action() {
	case "eks:CreateCluster":
		needs := slices.Concat(c.onRole(c.RoleARN, passRole, getRole, listPolicies), c.autoMode(),
			c.serviceLinkedRole("eks.amazonaws.com/AWSServiceRoleForAmazonEKS"), c.onAny("ec2:DescribeSubnets", "ec2:DescribeVpcs"))
		for _, e := range c.EncryptionConfig {
			needs = append(needs, c.need("kms:DescribeKey", e.Provider.KeyARN), c.need("kms:CreateGrant", e.Provider.KeyARN))
		}
		return needs
	case "eks:UpdateClusterConfig":
		return c.autoMode()
	case "eks:CreateNodegroup":
		return slices.Concat(c.onRole(c.NodeRole, passRole, getRole, listPolicies),
			c.serviceLinkedRole("eks-nodegroup.amazonaws.com/AWSServiceRoleForAmazonEKSNodegroup"),
			c.onAny("ec2:DescribeKeyPairs", "ec2:DescribeLaunchTemplates", "ec2:DescribeLaunchTemplateVersions", "ec2:DescribeRouteTables",
				"ec2:DescribeSecurityGroups", "ec2:DescribeSubnets", "ec2:DescribeVpcs", "ec2:RunInstances"),
			[]need{c.need("ec2:CreateTags", c.arn("ec2", "instance/"+unknown), c.arn("ec2", "volume/"+unknown))})
	case "eks:CreateFargateProfile":
		return slices.Concat(c.onRole(c.PodExecutionRoleARN, passRole, getRole),
			c.serviceLinkedRole("eks-fargate.amazonaws.com/AWSServiceRoleForAmazonEKSForFargate"))
	case "eks:CreateAddon", "eks:UpdateAddon":
		needs := c.onRole(c.ServiceAccountRoleARN, passRole, getRole)
		for _, association := range c.PodIdentityAssociations {
			needs = append(append(needs, c.onRole(association.RoleARN, passRole, getRole)...), c.need("eks:CreatePodIdentityAssociation", c.resources()...))
		}
		return needs
	case "eks:DeleteAddon":
		return []need{c.need("eks:DeletePodIdentityAssociation", c.arn("eks", "podidentityassociation/"+c.cluster()+"/"+unknown))}
	case "eks:CreatePodIdentityAssociation", "eks:UpdatePodIdentityAssociation":
		return c.onRole(c.RoleARN, passRole, getRole)
	case "eks:CreateAccessEntry":
		if strings.HasPrefix(c.Type, "EC2") {
			return c.onRole(c.PrincipalARN, passRole)
		}
	case "iam:AddRoleToInstanceProfile":
		return c.onRole(c.role(), passRole)
	case "ec2:CreateFlowLogs":
		return c.onRole(c.param("DeliverLogsPermissionArn"), passRole)
	case "ec2:CreateVpcEndpoint", "ec2:ModifyVpcEndpoint":
		if c.param("PrivateDnsEnabled") == "true" {
			return c.onAny("route53:AssociateVPCWithHostedZone")
		}
	}
	return nil
}

const passRole, getRole, listPolicies = "iam:PassRole", "iam:GetRole", "iam:ListAttachedRolePolicies"

func (c call) onAny(actions ...string) (needs []need) {
	for _, action := range actions {
		needs = append(needs, c.need(action))
	}
	return needs
}

// onRole returns nothing for a call that gives no role.
func (c call) onRole(arn string, actions ...string) (needs []need) {
	for _, action := range actions {
		if arn != "" {
			needs = append(needs, c.need(action, arn))
		}
	}
	return needs
}

// serviceLinkedRole is what the first such call in an account takes.
func (c call) serviceLinkedRole(name string) []need {
	return c.onRole(c.arn("iam", "role/aws-service-role/"+name), getRole, "iam:CreateServiceLinkedRole")
}

func (c call) autoMode() []need {
	if c.ComputeConfig.NodeRoleARN == "" {
		return nil
	}
	return append(c.onRole(c.ComputeConfig.NodeRoleARN, passRole), c.need("eks:CreateAccessEntry", c.resources()...))
}
