package rules

import (
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
)

// Inputs do not tell a resource that has no tags from one that can have none. These are the types of a platform
// that take tags. Any other AWS resource is judged if it has some.
var taggable = []string{
	eksCluster, eksNodeGroup, "aws:eks/addon:Addon", "aws:eks/accessEntry:AccessEntry",
	"aws:eks/podIdentityAssociation:PodIdentityAssociation",
	"aws:ec2/vpc:Vpc", "aws:ec2/subnet:Subnet", "aws:ec2/eip:Eip", "aws:ec2/natGateway:NatGateway",
	"aws:ec2/internetGateway:InternetGateway", "aws:ec2/routeTable:RouteTable", "aws:ec2/vpcEndpoint:VpcEndpoint",
	"aws:ec2/flowLog:FlowLog", "aws:ec2/securityGroup:SecurityGroup", "aws:ec2/launchTemplate:LaunchTemplate",
	"aws:iam/role:Role", "aws:iam/policy:Policy", "aws:iam/instanceProfile:InstanceProfile",
	"aws:iam/openIdConnectProvider:OpenIdConnectProvider",
	"aws:kms/key:Key", "aws:sqs/queue:Queue", "aws:cloudwatch/logGroup:LogGroup", "aws:cloudwatch/eventRule:EventRule",
}

func requiredTags(j *Judge, r inventory.Resource) []string {
	value, given := r.Inputs["tags"]
	tags, known := value.(map[string]any)
	if !strings.HasPrefix(r.Type, "aws:") || given && !known || !given && !slices.Contains(taggable, r.Type) {
		return nil
	}
	all := valueAt[map[string]any](r.Inputs, "tagsAll")
	var missing []string
	for _, key := range j.policy.RequiredTags {
		// A value that is not known yet is nil, and passes.
		if value, has := tags[key]; (!has || value == "") && valueAt[string](all, key) == "" && j.policy.DefaultTags[key] == "" {
			missing = append(missing, key)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return []string{"lacks the tags " + strings.Join(missing, ", ") + "; give them values under tags"}
}
