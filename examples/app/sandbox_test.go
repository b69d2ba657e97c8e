package main

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/environment"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	m.Run()
}

func TestItDeploysUnchangedToDevAndProd(t *testing.T) {
	box := sandboxtest.Start(t)
	for name, domain := range map[string]string{"dev": "dev.example.com", "prod": "example.com"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			platform := sandboxtest.Open(t, box, sandbox.StackOptions{Dir: "../..", Name: name, Config: map[string]any{
				"contract":              map[string]any{"namespaces": []any{"shop"}, "baseDomain": domain, "ingressEnabled": true},
				"gitops.argocd.install": false,
			}})
			_, err := platform.Up(t.Context())
			require.NoError(t, err)

			app := sandbox.StackOptions{Dir: ".", Name: name, Program: program, Config: map[string]any{"kubernetes:kubeconfig": platform.Cluster.Kubeconfig}}
			check := func(sandbox.Result) {
				host, err := platform.Cluster.Kubectl(t.Context(), "get", "ingress", "shop", "-n", "shop", "-o", "jsonpath={.spec.rules[0].host}")
				require.NoError(t, err)
				assert.Equal(t, "shop."+domain, host)
			}
			// Each has what the other would only repeat.
			if name == "dev" {
				sandboxtest.Cycle(t, sandboxtest.Open(t, box, app), check)
				return
			}
			up, err := sandboxtest.Open(t, box, app).Up(t.Context())
			require.NoError(t, err)
			check(up)

			app.Program = func(ctx *pulumi.Context) error {
				_, err := environment.Read(ctx, "environment", "default")
				return err
			}
			_, err = sandboxtest.Open(t, box, app).Preview(t.Context())
			assert.ErrorContains(t, err, "'default/environment' does not exist")
		})
	}
}
