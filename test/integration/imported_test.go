package integration

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
)

const importedRegion = "us-west-2"

// importedStacks share a sandbox. Their settings add what no example of eksctl has.
var importedStacks = []struct {
	name     string
	examples []string
	settings settings
	// check returns the stack as it leaves it.
	check func(*testing.T, importedStack) importedStack
}{
	{
		"private",
		[]string{"20-bottlerocket", "25-addons", "37-outposts-fully-private:privateCluster", "40-access-entries:accessConfig"},
		settings{
			"network.podCidr": "100.64.0.0/16", "network.zones": 2,
			"cluster.nodeGroups.mng1.kubelet.maxPods": 58, "cluster.nodeGroups.mng1.preBootstrap": []string{"echo ready"},
			"cluster.nodeGroups.mng1.tags.Team": "shop", "cluster.nodeGroups.mng1.maxUnavailable": "25%", "cluster.nodeGroups.mng1.repair": true,
			"cluster.nodeGroups.hpc": settings{
				"instanceTypes": []string{"c7gn.16xlarge"}, "ami": "ami-0123456789abcdef0", "efa": true, "zones": []string{importedRegion + "a"},
				"policyArns": []string{"arn:aws:iam::" + emulator.DefaultAccount + ":policy/hpc"},
			},
		},
		checkPrivate,
	},
	{
		"ipv6",
		[]string{"16-fargate-profile:fargateProfiles", "30-vpc-with-ip-family", "41-zonal-shift"},
		settings{"identity": "pod-identity", "network.zones": 2},
		checkIPv6,
	},
	{
		"auto",
		[]string{"42-auto-mode", "45-upgrade-policy-example:upgradePolicy"},
		settings{"network.zones": 2, "cluster.access": []settings{{"principal": developer, "policy": "view", "groups": []string{"developers"}}}},
		checkAutoMode,
	},
}

const developer = "arn:aws:iam::" + emulator.DefaultAccount + ":role/developer"

// An importedStack is one that is open, with what opened it.
type importedStack struct {
	*sandbox.Stack
	box     *sandbox.Sandbox
	options sandbox.StackOptions
}

func openImported(t *testing.T, box *sandbox.Sandbox, o sandbox.StackOptions) importedStack {
	return importedStack{sandboxtest.Open(t, box, o), box, o}
}

func TestImportedStacks(t *testing.T) {
	t.Parallel()
	eksctlExamples(t)
	box, dir := sandboxtest.Start(t), t.TempDir()
	var runs sync.WaitGroup
	for _, s := range importedStacks {
		importEksctl(t, dir, s.name, s.examples)
		stack := openImported(t, box, sandbox.StackOptions{Dir: dir, Name: s.name, Config: s.settings})
		// Each mostly waits for its provider, so they run together whatever -parallel says.
		runs.Go(func() { t.Run(s.name, func(t *testing.T) { stack.cycle(t, s.check) }) })
	}
	runs.Wait()
	if t.Failed() {
		return
	}
	left, err := box.Emulator().Leftovers(t.Context(), emulator.DefaultAccount, importedRegion)
	require.NoError(t, err)
	for _, r := range left {
		assert.Equal(t, "PendingDeletion", r.State, "%s %s is left", r.Type, r.ID)
	}
}

func (s importedStack) cycle(t *testing.T, check func(*testing.T, importedStack) importedStack) {
	s.up(t)
	secret := s.secret(t)
	assert.Equal(t, "cluster", secret.Labels["argocd.argoproj.io/secret-type"])
	assert.Equal(t, s.describe(t, "[name,resourcesVpcConfig.vpcId]"), secret.Annotations["cluster_name"]+" "+secret.Annotations["aws_vpc_id"])
	for _, step := range s.up(t).Changes {
		// An inline program cannot tell the engine its plugins' versions, so a read's default provider is renamed once.
		assert.Regexp(t, `::pulumi:providers:\w+::default$`, step.URN, "a second up must change nothing: %s %v", step.Op, step.Diffs)
	}
	_, err := check(t, s).Destroy(t.Context())
	require.NoError(t, err)
}

func (s importedStack) up(t *testing.T) outcome {
	t.Helper()
	result, err := s.Up(t.Context())
	require.NoError(t, err)
	return outcome{Result: result}
}

func (s importedStack) secret(t *testing.T) metav1.PartialObjectMetadata {
	t.Helper()
	var secret metav1.PartialObjectMetadata
	require.NoError(t, s.Cluster.Get(t.Context(), &secret, "--namespace=argocd", "secret", s.options.Name))
	return secret
}

// aws runs the aws command, whose arguments have no spaces, and returns its answer as text.
func (s importedStack) aws(t *testing.T, format string, args ...any) string {
	t.Helper()
	out, err := s.Run(t.Context(), "aws", strings.Fields(fmt.Sprintf(format, args...)+" --output text")...)
	require.NoError(t, err)
	return strings.Join(strings.Fields(out), " ")
}

func (s importedStack) describe(t *testing.T, query string) string {
	t.Helper()
	return s.aws(t, "eks describe-cluster --name %s --query cluster.%s", s.options.Name, query)
}

func checkPrivate(t *testing.T, s importedStack) importedStack {
	vpc := s.describe(t, "resourcesVpcConfig.vpcId")
	assert.Empty(t, s.aws(t, "ec2 describe-nat-gateways --query NatGateways[?VpcId=='%s']", vpc))
	for _, addon := range []string{"vpc-cni", "aws-ebs-csi-driver"} {
		assert.Contains(t, s.aws(t, "eks describe-addon --cluster-name private --addon-name %s --query addon.serviceAccountRoleArn", addon), ":role/private-")
	}
	groups := strings.Fields(s.aws(t, "eks list-nodegroups --cluster-name private --query nodegroups"))
	require.Len(t, groups, 4)
	group := func(prefix, query string) string {
		i := slices.IndexFunc(groups, func(name string) bool { return strings.HasPrefix(name, prefix) })
		return s.aws(t, "eks describe-nodegroup --cluster-name private --nodegroup-name %s --query nodegroup.%s", groups[i], query)
	}
	assert.Equal(t, "CUSTOM 1", group("hpc", "[amiType,length(subnets)]"))
	assert.Equal(t, "25 True", group("mng1", "[updateConfig.maxUnavailablePercentage,nodeRepairConfig.enabled]"))
	assert.Regexp(t, `^eks-mng1-\S+ shop$`, s.aws(t, "autoscaling describe-tags --query Tags[?Key=='Team'].[ResourceId,Value]"))
	return s
}

func checkIPv6(t *testing.T, s importedStack) importedStack {
	assert.Regexp(t, `^fd\S+/108 True$`, s.describe(t, "[kubernetesNetworkConfig.serviceIpv6Cidr,zonalShiftConfig.enabled]"))
	assert.Regexp(t, `^fp-default\S* fp-dev\S*$`, s.aws(t, "eks list-fargate-profiles --cluster-name ipv6 --query fargateProfileNames"))
	assert.Equal(t, "1", s.aws(t, "eks describe-addon --cluster-name ipv6 --addon-name vpc-cni --query length(addon.podIdentityAssociations)"))
	return s
}

func checkAutoMode(t *testing.T, s importedStack) importedStack {
	const shape = "[join(',',sort(computeConfig.nodePools)),upgradePolicy.supportType]"
	assert.Equal(t, "general-purpose,system EXTENDED", s.describe(t, shape))
	assert.Equal(t, "true", s.secret(t).Labels["auto_mode"])
	assert.Empty(t, s.aws(t, "eks list-addons --cluster-name auto --query addons"))

	// The sandbox refuses Windows nodes that lack their access entry, their IPAM setting or the cluster role's policy.
	edited := s.options
	edited.Config = settings{
		"network.zones":              2,
		"cluster.autoMode.nodePools": []string{"system"}, "cluster.upgradePolicy": "standard",
		"cluster.access":     []settings{{"principal": developer, "policy": "view"}},
		"cluster.nodeGroups": settings{"linux": settings{"public": true}, "windows": settings{"os": "windows-2022", "preBootstrap": []string{"echo ready"}}},
	}
	s = openImported(t, s.box, edited)
	changes := s.up(t).changes()
	assert.Contains(t, changes, "update aws:eks/cluster:Cluster")
	assert.NotContains(t, fmt.Sprint(changes), "replace aws:")
	assert.Equal(t, "system STANDARD", s.describe(t, shape))
	assert.Empty(t, s.aws(t, "eks describe-access-entry --cluster-name auto --principal-arn %s --query accessEntry.kubernetesGroups", developer))
	return s
}
