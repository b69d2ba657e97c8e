package integration

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/emulator"
)

const region = "us-west-2"

// firstDay takes a new stack through what holds for every stack, and returns it as last applied.
func firstDay(t *testing.T, d deployment) deployment {
	step(t, "up publishes what AWS has", func(t *testing.T) {
		calls := d.up(t).calls
		d.assertPublishesWhatAWSHas(t)
		calls.assertOrder(t, "CreateLogGroup /aws/eks/", "CreateCluster", "CreateAddon "+d.name+"/vpc-cni", "CreateNodegroup", "CreateAddon "+d.name+"/coredns")
		calls.assertOrder(t, "CreateNatGateway", "CreateNodegroup")
	})
	t.Run("the plan is what the engine made", d.assertPlanIsTheState)
	t.Run("we start one process for each plugin", d.assertNoSpareProvider)
	t.Run("a second preview has no change", d.requireNoChange)
	t.Run("nor has one after a refresh", func(t *testing.T) {
		_, err := d.open(t).Refresh(t.Context())
		require.NoError(t, err)
		d.requireNoChange(t)
	})
	step(t, "a metadata change keeps both objects", func(t *testing.T) {
		before := d.published(t)
		d = d.with(settings{"labels.team": "shop", "annotations.cost_center": "042"})
		o := d.up(t)
		assert.ElementsMatch(t, []string{"update kubernetes:core/v1:Secret", "update kubernetes:core/v1:ConfigMap"}, o.changes())
		assert.Empty(t, o.calls)
		after := d.published(t)
		after.assertSameObjects(t, before)
		assert.Equal(t, "shop", after.secret.Labels["team"])
		assert.Equal(t, "042", after.secret.Annotations["cost_center"])
		assert.Equal(t, "042", after.configMap.Data["cost_center"])
	})
	return d
}

func (d deployment) requireCleanDestroy(t *testing.T) {
	o, err := d.destroy(t)
	require.NoError(t, err)
	o.calls.assertOrder(t, "DeleteNodegroup", "DeleteCluster", "ScheduleKeyDeletion")
	o.calls.assertOrder(t, "DeleteNodegroup", "DeleteNatGateway")
	left := d.leftovers(t, region)
	require.Len(t, left, 1)
	assert.Equal(t, emulator.Resource{Type: "kms:key", Region: region, ID: left[0].ID, State: "PendingDeletion"}, left[0])
}

func TestProd(t *testing.T) {
	d := firstDay(t, newDeployment(t, "prod"))

	t.Run("it has three zones, each with a NAT gateway", func(t *testing.T) {
		existing := d.leftovers(t, region)
		assert.Len(t, ids(existing, "ec2:subnet"), 6)
		assert.Len(t, ids(existing, "ec2:nat-gateway"), 3)
		assert.Len(t, ids(existing, "ec2:flow-log"), 1)
	})
	step(t, "a protected destroy deletes nothing", func(t *testing.T) {
		existing, before := d.leftovers(t, region), d.published(t)
		o, err := d.destroy(t)
		require.ErrorContains(t, err, "protect")
		// A default provider is only a line in state, which the next up writes again.
		for _, change := range o.Changes {
			assert.Regexp(t, `::pulumi:providers:(eks::default_2_8_1|aws::default_6_45_0)$`, change.URN)
		}
		assert.Empty(t, o.calls)
		assert.Len(t, d.leftovers(t, region), len(existing))
		d.published(t).assertSameObjects(t, before)
	})
	step(t, "lifting the protection touches nothing in AWS", func(t *testing.T) {
		d = d.with(settings{"protect": false})
		assert.Empty(t, d.up(t).calls)
	})
	step(t, "destroy then leaves only the key", d.requireCleanDestroy)
}

// TestDev has one identity create the stack, and another destroy it.
func TestDev(t *testing.T) {
	d := newDeployment(t, "dev")
	creator := d.newIdentity(t, emulator.IdentitySpec{Role: true, Path: "/aws-reserved/sso.amazonaws.com/eu-west-1/", Name: "AWSReservedSSO_Platform_0123456789abcdef"})
	ci := d.newIdentity(t, emulator.IdentitySpec{Role: true, Name: "ci"})
	developer := d.newIdentity(t, emulator.IdentitySpec{Name: "developer"})
	d.identity, d.profile = creator, ambientProfile
	d = firstDay(t, d)

	t.Run("the ambient profile and its keys are not in state", func(t *testing.T) {
		state := string(d.state(t))
		require.True(t, strings.Contains(state, "get-token"), "the kubeconfig must be readable for this to show anything")
		for _, text := range []string{ambientProfile, creator.AccessKeyID, creator.SecretAccessKey, creator.SessionToken} {
			assert.False(t, strings.Contains(state, text), "the state has %s", text)
		}
	})
	t.Run("one who is not a deployer is told how to be", func(t *testing.T) {
		why := d.as(ci).refusal(t)
		assert.Contains(t, why, "assumed-role/ci/")
		assert.Contains(t, why, "only "+creator.ARN+" may deploy")
		assert.Contains(t, why, "add your role's or user's IAM ARN to cluster.deployers")
		_, err := d.as(ci).open(t).Run(t.Context(), "aws", "sts", "assume-role", "--role-session-name=test", "--role-arn="+d.output(t, "accessRoleArn"))
		assert.ErrorContains(t, err, "AccessDenied")
	})
	step(t, "listed as a deployer, they preview no change", func(t *testing.T) {
		d = d.with(settings{
			"cluster.deployers": []any{creator.ARN, ci.ARN},
			"cluster.access":    []any{settings{"principal": developer.ARN, "policy": "edit", "namespaces": []any{"default"}}},
		})
		d.up(t)
		d.as(ci).requireNoChange(t)
	})
	t.Run("access to a namespace is to that alone", func(t *testing.T) {
		kubectl := d.as(developer).kubectl(t)
		require.NoError(t, kubectl("create", "configmap", "mine", "--namespace=default"))
		assert.ErrorContains(t, kubectl("get", "secrets", "--namespace=argocd"), "Forbidden")
		assert.ErrorContains(t, kubectl("create", "namespace", "mine"), "Forbidden")
		assert.ErrorContains(t, kubectl("create", "rolebinding", "mine", "--namespace=default", "--clusterrole=view", "--user=another"), "forbidden")
	})
	t.Run("the creator has no rights but through the access role", func(t *testing.T) {
		assert.ErrorContains(t, d.as(creator).kubectl(t)("get", "namespace", "default"), "must be logged in")
	})
	step(t, "a changed kubeconfig replaces nothing", func(t *testing.T) {
		before, kubeconfig := d.published(t), d.output(t, "kubeconfig")
		o := d.with(settings{"aws:profile": ambientProfile}).up(t)
		require.NotEqual(t, kubeconfig, d.output(t, "kubeconfig"))
		assert.Contains(t, o.changes(), "update pulumi:providers:kubernetes")
		assert.Empty(t, o.calls)
		d.published(t).assertSameObjects(t, before)

		d.as(ci).up(t)
		assert.Equal(t, kubeconfig, d.output(t, "kubeconfig"))
		d.published(t).assertSameObjects(t, before)
	})
	t.Run("its nodes take the pods that check says they will", d.schedules)
	step(t, "the other deployer's destroy leaves only the key", d.as(ci).requireCleanDestroy)
}

// kubectl returns a way to run kubectl with the identity's own rights, as `aws eks update-kubeconfig` sets it up.
func (d deployment) kubectl(t *testing.T) func(args ...string) error {
	stack, file := d.open(t), filepath.Join(t.TempDir(), "kubeconfig")
	_, err := stack.Run(t.Context(), "aws", "eks", "update-kubeconfig", "--name", stack.Cluster.Ref.Name, "--kubeconfig", file)
	require.NoError(t, err)
	return func(args ...string) error {
		_, err := stack.Run(t.Context(), "kubectl", append(args, "--kubeconfig", file)...)
		return err
	}
}
