package bench

import (
	"encoding/json"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto/optpreview"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
)

// everyAddon is the setting that turns on all the add-ons that can be on together.
func everyAddon(b *testing.B) (addons map[string]any) {
	text, err := json.Marshal(catalog.Builtin().Examples("aws"))
	require.NoError(b, err)
	require.NoError(b, json.Unmarshal(text, &addons))
	return addons
}

// BenchmarkPreviewWithNoChange times prod with every add-on, beside an empty program and OpenTofu's plan of the same resources.
func BenchmarkPreviewWithNoChange(b *testing.B) {
	box := sandboxtest.Start(b)
	up := func(o sandbox.StackOptions) *sandbox.Stack {
		stack := sandboxtest.Open(b, box, o)
		_, err := stack.Up(b.Context())
		require.NoError(b, err)
		return stack
	}
	prod := sandbox.StackOptions{Dir: "../..", Name: "prod", Config: map[string]any{"addons": everyAddon(b)}, NoRepository: true}
	empty, ours := up(sandbox.StackOptions{Dir: "../..", Name: "empty", Program: func(*pulumi.Context) error { return nil }}), up(prod)
	tofu, resources := applyTwin(b, box, prod, ours)
	b.Logf("Each has %d resources in AWS and Kubernetes.", resources)

	run := func(name string, operation func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			var m meter
			for b.Loop() {
				m.measure(b, func() { operation(b) })
			}
			m.report(b, "")
		})
	}
	run("empty", func(b *testing.B) { previewNoChange(b, empty) })
	// The sandbox stops an idle AWS provider, and OpenTofu's apply takes long enough for that.
	previewNoChange(b, ours)
	run("preview", func(b *testing.B) { previewNoChange(b, ours) })
	run("preview-refresh", func(b *testing.B) { previewNoChange(b, ours, optpreview.Refresh()) })
	// With -detailed-exitcode, a change is a failure.
	run("tofu-plan", func(b *testing.B) { tofu(b, "plan", "-no-color", "-detailed-exitcode") })
	run("tofu-plan-no-refresh", func(b *testing.B) { tofu(b, "plan", "-no-color", "-detailed-exitcode", "-refresh=false") })
}

func previewNoChange(b *testing.B, stack *sandbox.Stack, opts ...optpreview.Option) {
	preview, err := stack.Preview(b.Context(), opts...)
	require.NoError(b, err)
	require.Empty(b, preview.Changes)
}
