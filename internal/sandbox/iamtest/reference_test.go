package iamtest_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/iamtest"
)

func TestFaultsNamesWhatTheReferenceDoesNotHave(t *testing.T) {
	const bucket, queue = "arn:aws:s3:::b", "arn:aws:sqs:*:*:q"
	var documents []iamtest.Document
	var want []string
	for _, c := range []struct{ name, action, resource, condition, fault string }{
		{"sound", `["s3:ListBucket","s3:GetBucket*"]`, `"` + bucket + `"`, `{"StringLike":{"s3:ResourceAccount":"1*","aws:RequestedRegion":"*"}}`, ""},
		{"misspelt action", `"s3:ListBuckets"`, `"*"`, `{}`, "there is no action s3:ListBuckets"},
		{"misspelt service", `"s4:*"`, `"*"`, `{}`, "there is no action s4:*"},
		{"another type", `"s3:GetObject"`, `"` + queue + `"`, `{}`, "s3:GetObject acts on none of " + queue},
		{"another type of the service", `"ec2:DeleteVolume"`, `"arn:aws:ec2:*:*:volumes/*"`, `{}`, "ec2:DeleteVolume acts on none of arn:aws:ec2:*:*:volumes/*"},
		{"takes no resource", `"sqs:ListQueues"`, `"` + queue + `"`, `{}`, "sqs:ListQueues acts on none of " + queue},
		{"idle resource", `"s3:ListBucket"`, `["` + bucket + `","` + queue + `"]`, `{}`, "no action acts on " + queue},
		{"misspelt key", `"iam:PassRole"`, `"*"`, `{"StringEquals":{"iam:PassedTo":"a"}}`, "there is no condition key iam:PassedTo"},
		{"another action's key", `"iam:GetRole"`, `"*"`, `{"StringEquals":{"iam:PassedToService":"a"}}`, "iam:GetRole on * does not give iam:PassedToService"},
		{"no tags in the request", `"ec2:DeleteVolume"`, `"*"`, `{"StringEquals":{"aws:RequestTag/a":"b"}}`, "ec2:DeleteVolume on * does not give aws:RequestTag/a"},
		{"several values", `"ec2:CreateTags"`, `"*"`, `{"StringEquals":{"aws:TagKeys":"a"}}`, "aws:TagKeys has several values, so StringEquals needs ForAllValues or ForAnyValue"},
		{"misspelt operator", `"iam:GetRole"`, `"*"`, `{"StringIs":{"aws:userid":"a"}}`, "there is no operator StringIs"},
		{"a key that may be absent", `"iam:GetRole"`, `"*"`, `{"StringEqualsIfExists":{"iam:PassedToService":"a"}}`, "iam:GetRole on * does not give iam:PassedToService"},
		{"no ARN", `"iam:GetRole"`, `"role"`, `{}`, "iam:GetRole acts on none of role"},
	} {
		documents = append(documents, iamtest.Document{Name: c.name, Kind: iamtest.IdentityPolicy, Text: fmt.Sprintf(
			`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":%s,"Resource":%s,"Condition":%s}]}`, c.action, c.resource, c.condition)})
		if c.fault != "" {
			want = append(want, c.name+": "+c.fault)
		}
	}
	assert.Equal(t, want, iamtest.Faults(t, documents...))
}

func TestTheDeployersPolicyAgreesWithTheReference(t *testing.T) {
	assert.Empty(t, iamtest.Faults(t, iamtest.Document{Name: "deployer-policy.json", Kind: iamtest.IdentityPolicy, Text: deployerPolicy(t)}))
}

func TestTheCatalogsPoliciesAgreeWithTheReference(t *testing.T) {
	var documents []iamtest.Document
	for _, addon := range catalog.Builtin().Addons() {
		if len(addon.Policy.Statements) == 0 {
			continue
		}
		options := catalog.Options{}
		for _, option := range addon.Options {
			options[option.Name] = option.Example
		}
		settings := catalog.Settings{addon.Name: catalog.With(options)}
		for _, name := range addon.Requires {
			settings[name] = catalog.On()
		}
		selection, problems := catalog.Builtin().Select(settings, catalog.Scope{Partition: "aws"})
		require.NoError(t, problems.Err())
		enabled := selection.Enabled[slices.IndexFunc(selection.Enabled, func(e catalog.Enabled) bool { return e.Addon.Name == addon.Name })]
		text, err := enabled.PolicyDocument(catalog.Facts{
			Partition: "aws", Region: "us-west-2", AccountID: "123456789012", ClusterName: "prod",
			Created: map[string]catalog.Created{addon.Name: {QueueName: "queue", LogGroupName: "/logs", NodeRoleName: "node"}},
		})
		require.NoError(t, err)
		var document struct{ Statement []json.RawMessage }
		require.NoError(t, json.Unmarshal([]byte(text), &document))
		require.Len(t, document.Statement, len(addon.Policy.Statements), "%s: its options' examples must turn every statement on", addon.Name)
		documents = append(documents, iamtest.Document{Name: addon.Name, Kind: iamtest.IdentityPolicy, Text: text})
	}
	// AWS's own policy for the driver has this condition, for the source volume. The reference lists only the copy's keys.
	known := []string{"aws-ebs-csi-driver: ec2:CopyVolumes on arn:aws:ec2:us-west-2:123456789012:volume/* does not give ec2:ResourceTag/ebs.csi.aws.com/cluster-name"}
	// As in Karpenter's own policy, one statement is for creating both instances and templates. Another allows a template's use.
	for _, action := range []string{"ec2:RunInstances", "ec2:CreateFleet"} {
		for _, tag := range []string{"eks:eks-cluster-name", "kubernetes.io/cluster/prod", "karpenter.sh/nodepool"} {
			known = append(known, "karpenter: "+action+" on arn:aws:ec2:us-west-2:*:launch-template/* does not give aws:RequestTag/"+tag)
		}
	}
	assert.ElementsMatch(t, known, iamtest.Faults(t, documents...))
}

// documentInputs are by resource type and input.
var documentInputs = map[string]iamtest.Kind{
	"aws:iam/role:Role assumeRolePolicy":   iamtest.TrustPolicy,
	"aws:iam/rolePolicy:RolePolicy policy": iamtest.IdentityPolicy,
	"aws:iam/policy:Policy policy":         iamtest.IdentityPolicy,
	"aws:sqs/queue:Queue policy":           iamtest.ResourcePolicy,
}

func TestTheComponentsDocumentsAgreeWithTheReference(t *testing.T) {
	var documents []iamtest.Document
	written := map[string]bool{}
	deploy := func(name string, stacks map[string]map[string]any, settings map[string]string) *bridgetest.Result {
		values := map[string]string{"gitops-bridge:defaults": `{"cluster":{"version":"1.35"}}`}
		for key, value := range settings {
			values["gitops-bridge:"+key] = value
		}
		result, err := bridgetest.Cloud{Config: stackconfig.Config{Stack: name, Values: values}, Stacks: stacks}.Run(platform.Program)
		require.NoError(t, err)
		for _, r := range result.Resources {
			if strings.HasSuffix(r.Name, "-policy-addon") {
				continue // The catalog's are checked above.
			}
			for input, value := range r.Inputs {
				if text, _ := value.(string); r.Custom && strings.HasPrefix(r.Type, "aws:") && strings.Contains(text, `"Statement"`) {
					place := r.Type + " " + input
					require.Contains(t, documentInputs, place)
					written[place] = true
					documents = append(documents, iamtest.Document{Name: name + "/" + r.Name, Kind: documentInputs[place], Text: text})
				}
			}
		}
		return result
	}
	hub := deploy("hub", nil, map[string]string{
		"gitops": `{"mode":"hub"}`, "network": `{"flowLogs":true}`, "addons": `{"karpenter":true,"fargate-fluentbit":true}`,
		"cluster": `{"fargate":{"apps":{"selectors":[{"namespace":"apps"}]}}}`,
	})
	deploy("spoke", map[string]map[string]any{"acme/gitops-bridge/hub": {"hub": hub.Outputs["hub"]}}, map[string]string{
		"gitops": `{"mode":"spoke","hub":{"stack":"acme/gitops-bridge/hub"}}`, "identity": "pod-identity",
		"cluster": `{"ipFamily":"ipv6"}`, "network": `{"cidr":"10.1.0.0/16"}`, "roles": `{"app":{"namespace":"shop","serviceAccount":"app"}}`,
	})
	deploy("auto", nil, map[string]string{"cluster": `{"autoMode":true}`})

	assert.ElementsMatch(t, slices.Collect(maps.Keys(documentInputs)), slices.Collect(maps.Keys(written)))
	assert.Empty(t, iamtest.Faults(t, documents...))
}
