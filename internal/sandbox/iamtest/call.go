package iamtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
)

// unknown is in place of an ID that AWS chooses. Only a wildcard in a policy matches it.
const unknown = "unknown"

// A call is a request, with what its permissions depend on read from its body.
type call struct {
	emulator.Request
	body
	// roles are the ARNs of the roles that deployments created, by the ARN that each would have without its path.
	roles map[string]string
}

// body is the part of the JSON of EKS, KMS, Logs, SQS and EventBridge that matters here.
type body struct {
	Name, NodegroupName, AddonName, FargateProfileName, PrincipalARN, Type string

	RoleARN, NodeRole, PodExecutionRoleARN, ServiceAccountRoleARN string

	ComputeConfig           struct{ NodeRoleARN string }
	PodIdentityAssociations []struct{ RoleARN string }
	EncryptionConfig        []struct{ Provider struct{ KeyARN string } }
	// Tags are an object in some services, and a list in others.
	Tags json.RawMessage
}

func readCalls(requests []emulator.Request) ([]call, error) {
	calls, roles := make([]call, len(requests)), map[string]string{}
	for i, r := range requests {
		c := call{Request: r, roles: roles}
		if r.Body != nil {
			if err := json.Unmarshal(r.Body, &c.body); err != nil {
				return nil, fmt.Errorf("%s: %w", c.action(), err)
			}
		}
		if c.action() == "iam:CreateRole" {
			roles[c.arn("iam", "role/"+c.param("RoleName"))] = c.newIdentity("role", "RoleName")
		}
		calls[i] = c
	}
	return calls, nil
}

func (c call) action() string { return c.Service + ":" + c.Action }

func (c call) param(name string) string { return c.Params.Get(name) }

func (c call) arn(service, resource string) string {
	region := c.Region
	if service == "iam" {
		region = ""
	}
	return strings.Join([]string{"arn", bridge.Partition(c.Region), service, region, c.Account, resource}, ":")
}

// cluster returns the name of the cluster that a call to EKS is about.
func (c call) cluster() string {
	if c.action() == "eks:CreateCluster" {
		return c.Name
	}
	return c.param("cluster")
}

func (c call) newIdentity(kind, nameParam string) string {
	return c.arn("iam", kind+cmp.Or(c.param("Path"), "/")+c.param(nameParam))
}

// role returns the ARN of the role that a call to IAM names.
func (c call) role() string {
	arn := c.arn("iam", "role/"+c.param("RoleName"))
	return cmp.Or(c.roles[arn], arn)
}

// resources returns the ARNs that a call names. The service reference tells which of them its action is authorized on.
func (c call) resources() []string {
	var arns []string
	add := func(param, arn string) {
		if c.Params.Has(param) {
			arns = append(arns, arn)
		}
	}
	for _, param := range []string{"PolicyArn", "OpenIDConnectProviderArn", "RoleArn", "resourceArn", "ResourceARN"} {
		add(param, c.param(param))
	}
	switch c.Service {
	case "ec2":
		return c.ec2Resources()
	case "eks":
		return c.eksResources()
	case "iam":
		add("RoleName", c.role())
		add("InstanceProfileName", c.newIdentity("instance-profile", "InstanceProfileName"))
		add("PolicyName", c.newIdentity("policy", "PolicyName"))
		add("Url", c.arn("iam", "oidc-provider/"+strings.TrimPrefix(c.param("Url"), "https://")))
	case "autoscaling":
		add("Tags.member.1.ResourceId", c.arn("autoscaling", "autoScalingGroup:"+unknown+":autoScalingGroupName/"+c.param("Tags.member.1.ResourceId")))
	case "events":
		add("Name", c.arn("events", "rule/"+c.param("Name")))
		add("Rule", c.arn("events", "rule/"+c.param("Rule")))
	case "kms":
		add("KeyId", c.arn("kms", "key/"+path.Base(c.param("KeyId"))))
	case "logs":
		add("logGroupName", c.arn("logs", "log-group:"+c.param("logGroupName")))
	case "sqs":
		add("QueueName", c.arn("sqs", c.param("QueueName")))
		add("QueueUrl", c.arn("sqs", path.Base(c.param("QueueUrl"))))
	case "ssm":
		// AWS's public parameters belong to no account.
		if strings.HasPrefix(c.param("Name"), "/aws/service/") {
			c.Account = ""
		}
		add("Name", c.arn("ssm", "parameter/"+strings.TrimPrefix(c.param("Name"), "/")))
	}
	return arns
}

var (
	ec2ID = regexp.MustCompile(`^([a-z]+)-[0-9a-f]{8,}$`)
	// ec2Types are by the prefix of their IDs.
	ec2Types = map[string]string{
		"acl": "network-acl", "eigw": "egress-only-internet-gateway", "eipalloc": "elastic-ip", "eni": "network-interface", "fl": "vpc-flow-log",
		"igw": "internet-gateway", "lt": "launch-template", "nat": "natgateway", "rtb": "route-table", "sg": "security-group",
		"sgr": "security-group-rule", "subnet": "subnet", "vpc": "vpc", "vpce": "vpc-endpoint",
	}
)

func (c call) ec2Resources() (arns []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Params)) {
		id := ec2ID.FindStringSubmatch(c.param(name))
		if id != nil && ec2Types[id[1]] != "" && !strings.HasPrefix(name, "Filter.") {
			arns = append(arns, c.arn("ec2", ec2Types[id[1]]+"/"+id[0]))
		}
	}
	if strings.HasSuffix(c.Action, "PlacementGroup") {
		arns = append(arns, c.arn("ec2", "placement-group/"+c.param("GroupName")))
	}
	return arns
}

// eksResources returns the part of a cluster that a call is about or creates, if there is one, and then the cluster.
func (c call) eksResources() []string {
	if c.cluster() == "" {
		return []string{c.param("name")} // The calls about tags name an ARN.
	}
	cluster := c.arn("eks", "cluster/"+c.cluster())
	part := func(kind, name string) []string {
		return []string{c.arn("eks", path.Join(kind, c.cluster(), name, unknown)), cluster}
	}
	switch name := c.param("name"); {
	case c.Action == "DescribeUpdate" && c.Params.Has("nodegroupName"):
		return part("nodegroup", c.param("nodegroupName"))
	case c.Action == "DescribeUpdate" && c.Params.Has("addonName"):
		return part("addon", c.param("addonName"))
	case strings.Contains(c.Action, "Nodegroup"):
		return part("nodegroup", cmp.Or(name, c.NodegroupName))
	case strings.Contains(c.Action, "Addon"):
		return part("addon", cmp.Or(name, c.AddonName))
	case strings.Contains(c.Action, "FargateProfile"):
		return part("fargateprofile", cmp.Or(name, c.FargateProfileName))
	case strings.Contains(c.Action, "PodIdentity"):
		return part("podidentityassociation", "")
	case strings.Contains(c.Action, "Access"):
		if m := principalARN.FindStringSubmatch(cmp.Or(name, c.PrincipalARN)); m != nil {
			return part("access-entry", path.Join(m[2], m[1], m[3]))
		}
	}
	return []string{cluster}
}

// The groups are account, kind and name.
var principalARN = regexp.MustCompile(`^arn:[^:]+:iam::(\d+):(role|user)/(?:.*/)?([^/]+)$`)
