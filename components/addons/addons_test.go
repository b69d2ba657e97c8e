package addons_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	awsiam "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/addons"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

const (
	oregon = "us-west-2"

	typeRole        = "aws:iam/role:Role"
	typeInline      = "aws:iam/rolePolicy:RolePolicy"
	typePolicy      = "aws:iam/policy:Policy"
	typeQueue       = "aws:sqs/queue:Queue"
	typeRule        = "aws:cloudwatch/eventRule:EventRule"
	typeLogGroup    = "aws:cloudwatch/logGroup:LogGroup"
	typeProfile     = "aws:iam/instanceProfile:InstanceProfile"
	typeTag         = "aws:ec2/tag:Tag"
	typeAssociation = "aws:eks/podIdentityAssociation:PodIdentityAssociation"
)

func argsFor(region, cluster string, spec addons.Spec) *addons.Args {
	partition := bridge.Partition(region)
	return &addons.Args{
		Spec: spec,
		Cluster: iam.Cluster{
			Name:            cluster,
			OIDCProviderARN: pulumi.String("arn:" + partition + ":iam::123456789012:oidc-provider/issuer.example.com"),
			ARN:             pulumi.String("arn:" + partition + ":eks:" + region + ":123456789012:cluster/" + cluster),
		},
		ClusterSecurityGroupID: pulumi.String("sg-1"),
	}
}

func everything(region string) addons.Spec {
	return addons.Spec(catalog.Builtin().Examples(bridge.Partition(region)))
}

func run(region string, program pulumi.RunFunc) (*bridgetest.Result, error) {
	return bridgetest.Cloud{Config: stackconfig.Config{Values: map[string]string{"aws:region": region}}}.Run(program)
}

// deployment is what one component declared and published.
type deployment struct {
	*bridgetest.Result
	labels, annotations map[string]string
}

func deploy(t *testing.T, region string, args *addons.Args) deployment {
	t.Helper()
	result, err := run(region, func(ctx *pulumi.Context) error {
		a, err := addons.New(ctx, "a", args)
		if err == nil {
			ctx.Export("labels", a.Labels)
			ctx.Export("annotations", a.Annotations)
		}
		return err
	})
	require.NoError(t, err)
	return deployment{result, result.Outputs["labels"].(map[string]string), result.Outputs["annotations"].(map[string]string)}
}

func (d deployment) one(t *testing.T, token, name string) bridgetest.Resource {
	t.Helper()
	resources := d.OfType(token)
	i := slices.IndexFunc(resources, func(r bridgetest.Resource) bool { return r.Name == name })
	require.GreaterOrEqual(t, i, 0, "no %s named %s", token, name)
	return resources[i]
}

func (d deployment) inputs(token, key string) []any {
	var values []any
	for _, resource := range d.OfType(token) {
		values = append(values, resource.Inputs[key])
	}
	return values
}

func TestEveryNameAndPolicyFitsWithTheLongestClusterName(t *testing.T) {
	const region = "us-gov-west-1"
	spec := everything(region)
	for name := range spec {
		addon, _ := catalog.Builtin().Lookup(name)
		options := catalog.Options{}
		for _, option := range addon.Options {
			if slices.Contains(keepOptions, option.Name) {
				continue
			}
			text, err := json.Marshal(option.Example)
			require.NoError(t, err)
			options[option.Name] = json.RawMessage(strings.ReplaceAll(string(text), "arn:aws:", "arn:aws-us-gov:"))
		}
		spec[name] = catalog.With(options)
	}
	for _, identity := range []string{iam.IRSA, iam.PodIdentity} {
		args := argsFor(region, strings.Repeat("x", 100), spec)
		args.Cluster.Identity = identity
		d := deploy(t, region, args)
		for _, limit := range []struct {
			token, key string
			length     int
		}{
			{typeInline, "policy", 10240}, {typePolicy, "policy", 6144}, {typeRole, "assumeRolePolicy", 2048}, {typeQueue, "policy", 8192},
			{typeRole, "name", 64}, {typeProfile, "name", 128}, {typePolicy, "name", 128},
			{typeQueue, "name", 80}, {typeRule, "name", 64}, {typeLogGroup, "name", 512},
		} {
			resources := d.OfType(limit.token)
			require.NotEmpty(t, resources, limit.token)
			for _, resource := range resources {
				assert.LessOrEqual(t, len(resource.Inputs[limit.key].(string)), limit.length, "%s of %s", limit.key, resource.Name)
			}
		}
		roles := d.inputs(typeInline, "role")
		for _, role := range roles {
			assert.Len(t, slices.DeleteFunc(slices.Clone(roles), func(r any) bool { return r != role }), 1, "the limit is for all of a role's inline policies")
		}
	}
}

func TestOtherPartitionsGetNoCommercialARNAndNobodyIsAdministrator(t *testing.T) {
	for _, region := range []string{"cn-north-1", "us-gov-west-1"} {
		d := deploy(t, region, argsFor(region, "prod", everything(region)))
		text, err := json.Marshal(d.Result)
		require.NoError(t, err)
		assert.Contains(t, string(text), "arn:"+bridge.Partition(region)+":iam::aws:policy/AmazonEKSWorkerNodePolicy")
		for _, unwanted := range []string{"arn:aws:", "AdministratorAccess", "${"} {
			assert.Zero(t, strings.Count(string(text), unwanted), "%s in %s", unwanted, region)
		}
	}
}

func TestClustersShareNoName(t *testing.T) {
	long := strings.Repeat("x", 99)
	clusters := []string{"prod", "Prod", long + "a", long + "b"}
	result, err := run(oregon, func(ctx *pulumi.Context) error {
		for _, cluster := range clusters {
			if _, err := addons.New(ctx, cluster, argsFor(oregon, cluster, everything(oregon))); err != nil {
				return err
			}
		}
		return nil
	})
	require.NoError(t, err)
	seen := map[string]bool{}
	for _, resource := range result.Resources {
		assert.False(t, seen[resource.URN], resource.URN)
		seen[resource.URN] = true
		if name, ok := resource.Inputs["name"].(string); ok && resource.Type != typeInline {
			if strings.HasPrefix(resource.Type, "aws:iam/") {
				name = strings.ToLower(name)
			}
			assert.False(t, seen[resource.Type+name], "%s %s", resource.Type, name)
			seen[resource.Type+name] = true
		}
	}
	assert.Len(t, result.OfType(typeQueue), 2*len(clusters))
}

func TestTogglingAnAddonChangesOnlyItsOwn(t *testing.T) {
	all := deploy(t, oregon, argsFor(oregon, "prod", everything(oregon)))
	for i, name := range slices.Sorted(maps.Keys(everything(oregon))) {
		if testing.Short() && i%8 != 0 {
			continue
		}
		spec := everything(oregon)
		want := deployment{&bridgetest.Result{Resources: slices.Clone(all.Resources)}, maps.Clone(all.labels), maps.Clone(all.annotations)}
		for _, addon := range catalog.Builtin().Addons() {
			if !spec[addon.Name].Enabled() || addon.Name != name && !slices.Contains(addon.Requires, name) {
				continue
			}
			spec[addon.Name], want.labels[addon.Label()] = catalog.Off(), "false"
			for _, key := range addon.Annotations() {
				delete(want.annotations, key)
			}
			if addon.HasRole() || addon.AWS != (catalog.Resources{}) {
				want.Resources = slices.DeleteFunc(want.Resources, func(r bridgetest.Resource) bool {
					return strings.HasPrefix(r.Name+"-", "a-"+addon.Name+"-")
				})
			}
		}
		got := deploy(t, oregon, argsFor(oregon, "prod", spec))
		require.Equal(t, want.Resources, got.Resources, name)
		assert.Equal(t, want.labels, got.labels, name)
		assert.Equal(t, want.annotations, got.annotations, name)
	}
}

func TestEachRoleTrustsExactlyTheServiceAccountsPublished(t *testing.T) {
	spec := everything(oregon)
	spec["aws-efs-csi-driver"] = catalog.With(catalog.Options{"namespace": "storage", "nodeServiceAccount": "mounter"})
	for _, identity := range []string{iam.IRSA, iam.PodIdentity} {
		args := argsFor(oregon, "prod", spec)
		args.Cluster.Identity, args.EngineNamespace = identity, "cd"
		d := deploy(t, oregon, args)
		assert.Equal(t, "mounter", d.annotations["aws_efs_csi_driver_node_service_account"])
		d.annotations["argocd_namespace"] = "cd"

		var wantAssociations, associations [][3]any
		for _, addon := range catalog.Builtin().Addons() {
			if !addon.HasRole() {
				continue
			}
			role := d.one(t, typeRole, "a-"+addon.Name)
			arn, namespace := d.annotations[addon.RoleKey()], d.annotations[addon.NamespaceKey()]
			assert.Equal(t, "arn:aws:iam::123456789012:role/prod-us-west-2-addon-"+addon.Name, arn)
			var names, subjects []string
			for _, account := range addon.ServiceAccounts {
				name := d.annotations[addon.ServiceAccountKey(account)]
				names, subjects = append(names, name), append(subjects, "system:serviceaccount:"+namespace+":"+name)
				if identity == iam.PodIdentity {
					wantAssociations = append(wantAssociations, [3]any{namespace, name, arn})
				}
			}
			var trust struct {
				Statement []struct {
					Condition struct{ StringEquals map[string][]string }
				}
			}
			require.NoError(t, json.Unmarshal([]byte(role.Inputs["assumeRolePolicy"].(string)), &trust))
			require.Len(t, trust.Statement, 1)
			if conditions := trust.Statement[0].Condition.StringEquals; identity == iam.IRSA {
				assert.ElementsMatch(t, subjects, conditions["issuer.example.com:sub"])
			} else {
				assert.ElementsMatch(t, names, conditions["aws:RequestTag/kubernetes-service-account"])
			}
		}
		for _, r := range d.OfType(typeAssociation) {
			associations = append(associations, [3]any{r.Inputs["namespace"], r.Inputs["serviceAccount"], r.Inputs["roleArn"]})
		}
		assert.ElementsMatch(t, wantAssociations, associations)
	}
}

func TestKarpentersNodesCanJoinAndBeFound(t *testing.T) {
	args := argsFor(oregon, "prod", addons.Spec{"karpenter": catalog.On()})
	args.SubnetIDs = pulumi.ToStringArray([]string{"subnet-a", "subnet-b", "subnet-a"})
	d := deploy(t, oregon, args)

	const node = "prod-us-west-2-addon-karpenter-node"
	assert.Equal(t, node, d.annotations["karpenter_node_iam_role_name"])
	assert.Equal(t, node, d.one(t, typeProfile, "a-karpenter-node").Inputs["role"])
	assert.Equal(t, []any{d.annotations["karpenter_node_instance_profile_name"]}, d.inputs(typeProfile, "name"))
	assert.Subset(t, d.one(t, "aws:eks/accessEntry:AccessEntry", "a-karpenter-node").Inputs, map[string]any{
		"clusterName": "prod", "type": "EC2_LINUX", "principalArn": "arn:aws:iam::123456789012:role/" + node,
	})
	policy := d.one(t, typeInline, "a-karpenter-policy-addon").Inputs["policy"]
	assert.Contains(t, policy, `"iam:PassRole","Resource":"arn:aws:iam::123456789012:role/`+node+`"`)
	assert.Contains(t, policy, `"arn:aws:sqs:us-west-2:123456789012:prod-karpenter"`)
	assert.Contains(t, policy, "AWSServiceRoleForEC2Spot")

	assert.ElementsMatch(t, []any{"sg-1", "subnet-a", "subnet-b"}, d.inputs(typeTag, "resourceId"))
	for _, tag := range d.OfType(typeTag) {
		assert.Subset(t, tag.Inputs, map[string]any{"key": "karpenter.sh/discovery", "value": "prod"})
	}

	args.SubnetIDs = pulumi.ToStringArray([]string{"subnet-b", "subnet-a"})
	assert.Equal(t, d.Resources, deploy(t, oregon, args).Resources, "the order of subnets does not matter")

	args.Spec["karpenter"] = catalog.With(catalog.Options{"tagSubnets": false})
	assert.Equal(t, []any{"sg-1"}, deploy(t, oregon, args).inputs(typeTag, "resourceId"))
}

func TestOnlyAnAddonsOwnRulesWriteToItsQueue(t *testing.T) {
	d := deploy(t, oregon, argsFor(oregon, "prod", addons.Spec{"aws-node-termination-handler": catalog.On()}))
	const name = "prod-aws-node-termination-handler"
	assert.Equal(t, "https://sqs.us-west-2.amazonaws.com/123456789012/"+name, d.annotations["aws_node_termination_handler_sqs_queue_url"])

	var policy struct {
		Statement []struct {
			Effect    string
			Condition struct{ ArnEquals map[string][]string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(d.inputs(typeQueue, "policy")[0].(string)), &policy))
	require.Len(t, policy.Statement, 2)
	var rules []string
	for _, target := range d.OfType("aws:cloudwatch/eventTarget:EventTarget") {
		assert.Equal(t, "arn:aws:sqs:us-west-2:123456789012:"+name, target.Inputs["arn"])
		rules = append(rules, "arn:aws:events:us-west-2:123456789012:rule/"+target.Inputs["rule"].(string))
	}
	assert.Len(t, rules, 5)
	assert.Equal(t, "Deny", policy.Statement[0].Effect)
	assert.ElementsMatch(t, rules, policy.Statement[1].Condition.ArnEquals["aws:SourceArn"])
	assert.JSONEq(t, `{"source": ["aws.health"], "detail-type": ["AWS Health Event"], "detail": {"service": ["EC2"], "eventTypeCategory": ["scheduledChange"]}}`,
		d.one(t, typeRule, "a-aws-node-termination-handler-health").Inputs["eventPattern"].(string))
}

func TestALogGroupOutlivesTheRightToCreateIt(t *testing.T) {
	d := deploy(t, oregon, argsFor(oregon, "prod", addons.Spec{"aws-for-fluentbit": catalog.With(catalog.Options{"retentionDays": "7"})}))
	group := d.one(t, typeLogGroup, "a-aws-for-fluentbit")
	assert.Equal(t, group.Inputs["name"], d.annotations["aws_for_fluentbit_log_group_name"])
	assert.EqualValues(t, 7, group.Inputs["retentionInDays"])
	assert.True(t, d.Waits(d.OfType(typeInline)[0], group))
}

func TestAnnotationsWaitForEveryResource(t *testing.T) {
	args := argsFor(oregon, "prod", everything(oregon))
	args.Cluster.Identity = iam.PodIdentity
	result, err := run(oregon, func(ctx *pulumi.Context) error {
		a, err := addons.New(ctx, "a", args)
		if err == nil {
			_, err = awsiam.NewUser(ctx, "reader", &awsiam.UserArgs{Tags: a.Annotations})
		}
		return err
	})
	require.NoError(t, err)
	reader := result.OfType("aws:iam/user:User")[0]
	for _, resource := range result.Resources {
		if resource.Custom && resource.URN != reader.URN {
			assert.True(t, result.Waits(reader, resource), resource.URN)
		}
	}
}

func TestTagsAndTheBoundaryReachEveryResource(t *testing.T) {
	args := argsFor(oregon, "prod", everything(oregon))
	args.Tags, args.PermissionsBoundary = map[string]string{"Owner": "platform"}, "arn:aws:iam::123456789012:policy/boundary"
	d := deploy(t, oregon, args)
	assert.Equal(t, []any{args.PermissionsBoundary}, slices.Compact(d.inputs(typeRole, "permissionsBoundary")))
	for _, token := range []string{typeRole, typePolicy, typeProfile, typeQueue, typeRule, typeLogGroup, "aws:eks/accessEntry:AccessEntry"} {
		for _, tags := range d.inputs(token, "tags") {
			assert.Equal(t, map[string]any{"Owner": "platform"}, tags, token)
		}
	}
}

func TestAUsersOwnEntry(t *testing.T) {
	own, err := catalog.Builtin().With(fstest.MapFS{
		"loki/addon.yaml": {Data: []byte(`
summary: Stores logs in S3
namespace: loki
serviceAccounts: [{name: loki}]
options: [{name: bucket, summary: For chunks, type: bucket, required: true, example: example-logs, annotation: loki_bucket}]`)},
		"loki/policy.yaml": {Data: []byte(`statements: [{actions: [s3:GetObject], resources: ["arn:${partition}:s3:::${bucket}/*"]}]`)},
	})
	require.NoError(t, err)
	args := argsFor("cn-north-1", "prod", addons.Spec{"loki": catalog.With(catalog.Options{"bucket": "chunks"})})
	args.Catalog = own
	d := deploy(t, "cn-north-1", args)
	assert.Equal(t, map[string]string{"enable_loki": "true"}, d.labels)
	assert.Equal(t, map[string]string{
		"loki_namespace": "loki", "loki_service_account": "loki", "loki_bucket": "chunks",
		"loki_iam_role_arn": "arn:aws-cn:iam::123456789012:role/prod-cn-north-1-addon-loki",
	}, d.annotations)
	assert.Contains(t, d.inputs(typeInline, "policy")[0], `"arn:aws-cn:s3:::chunks/*"`)
}

func TestNoAddonsPublishNothing(t *testing.T) {
	d := deploy(t, oregon, &addons.Args{Cluster: iam.Cluster{Name: "prod"}})
	assert.Empty(t, d.labels)
	assert.Empty(t, d.annotations)
}

func TestBadArgumentsCreateNothing(t *testing.T) {
	for want, spoil := range map[string]func(*addons.Args){
		"addons.velero.bucket: is required":                 func(a *addons.Args) { a.Spec["velero"] = catalog.On() },
		"is in partition aws-cn, but the cluster is in aws": func(a *addons.Args) { a.Spec = everything("cn-north-1") },
		"ClusterSecurityGroupID: is required for karpenter": func(a *addons.Args) { a.ClusterSecurityGroupID = nil },
		"Cluster: needs OIDCProviderARN":                    func(a *addons.Args) { a.Cluster.OIDCProviderARN = nil },
		"did you mean pod-identity?":                        func(a *addons.Args) { a.Cluster.Identity = "podIdentity" },
		`Cluster.Name: "prod*" is not`:                      func(a *addons.Args) { a.Cluster.Name = "prod*" },
		"EngineNamespace:":                                  func(a *addons.Args) { a.EngineNamespace = "Argo CD" },
		"PermissionsBoundary:":                              func(a *addons.Args) { a.PermissionsBoundary = "boundary" },
		"SubnetIDs: holds nil":                              func(a *addons.Args) { a.SubnetIDs = []pulumi.StringInput{nil} },
		"tags.aws:x":                                        func(a *addons.Args) { a.Tags = map[string]string{"aws:x": "y"} },
	} {
		args := argsFor(oregon, "prod", addons.Spec{"karpenter": catalog.On()})
		spoil(args)
		result, err := run(oregon, func(ctx *pulumi.Context) error {
			_, err := addons.New(ctx, "a", args)
			return err
		})
		require.ErrorContains(t, err, want)
		assert.False(t, slices.ContainsFunc(result.Resources, func(r bridgetest.Resource) bool { return r.Custom }), want)
	}
}
