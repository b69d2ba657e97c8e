package outputs

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAfterAddsDependenciesToKnownAndUnknownValues(t *testing.T) {
	ctx, err := pulumi.NewContext(t.Context(), pulumi.RunInfo{})
	require.NoError(t, err)
	first, second := &pulumi.ResourceState{}, &pulumi.CustomResourceState{}
	for want, value := range map[any]pulumi.StringOutput{
		"a": After(ctx, pulumi.String("a").ToStringOutput(), first),
		nil: pulumi.UnsafeUnknownOutput([]pulumi.Resource{first}).ApplyT(func(any) string { return "" }).(pulumi.StringOutput),
	} {
		result, err := internals.UnsafeAwaitOutput(t.Context(), After(ctx, value, second))
		require.NoError(t, err)
		assert.Equal(t, want, result.Value)
		assert.ElementsMatch(t, []pulumi.Resource{first, second}, result.Dependencies)
	}
}

func TestWaitForTakesOnAllOfAGateButItsValue(t *testing.T) {
	ctx, err := pulumi.NewContext(t.Context(), pulumi.RunInfo{})
	require.NoError(t, err)
	cluster := &pulumi.CustomResourceState{}
	arn := After(ctx, pulumi.String("arn").ToStringOutput(), cluster)
	for name, c := range map[string]struct {
		gate   pulumi.Output
		want   any
		secret bool
	}{
		"known":   {gate: arn, want: "dev"},
		"secret":  {gate: pulumi.ToSecret(arn), want: "dev", secret: true},
		"unknown": {gate: pulumi.UnsafeUnknownOutput([]pulumi.Resource{cluster}).ApplyT(func(any) string { return "" })},
	} {
		result, err := internals.UnsafeAwaitOutput(t.Context(), WaitFor(pulumi.String("dev"), c.gate.(pulumi.StringOutput)))
		require.NoError(t, err, name)
		assert.Equal(t, c.want, result.Value, name)
		assert.Equal(t, c.want != nil, result.Known, name)
		assert.Equal(t, c.secret, result.Secret, name)
		assert.Equal(t, []pulumi.Resource{cluster}, result.Dependencies, name)
	}

	failed := arn.ApplyT(func(string) (string, error) { return "", assert.AnError }).(pulumi.StringOutput)
	_, err = internals.UnsafeAwaitOutput(t.Context(), WaitFor(pulumi.String("dev"), failed))
	assert.ErrorIs(t, err, assert.AnError)
}
