package flux_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/bridgetest"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/flux"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
)

const (
	release     = "kubernetes:helm.sh/v3:Release"
	source      = "kubernetes:source.toolkit.fluxcd.io/v1:GitRepository"
	root        = "kubernetes:kustomize.toolkit.fluxcd.io/v1:Kustomization"
	hostKey     = "example.com ssh-ed25519 AAAAC3Nza"
	privateKey  = "-----BEGIN PRIVATE KEY-----\r\nhunter2\r\n-----END PRIVATE KEY-----"
	certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
)

type credentials = map[string]pulumix.Input[flux.Credential]

func run(program func(*pulumi.Context, flux.Sync) error) (*bridgetest.Result, error) {
	return bridgetest.Cloud{}.Run(func(ctx *pulumi.Context) error {
		hub, err := target.New(ctx, "hub", &target.Args{Kubeconfig: pulumi.String(kubeconfig), ClusterID: pulumi.String("1")})
		if err != nil {
			return err
		}
		return program(ctx, flux.Sync{Target: hub, Name: "hub", Repos: map[string]bridge.Repo{"addons": {URL: "https://example.com/a.git"}}})
	})
}

func install(edit func(*flux.Args)) (*bridgetest.Result, error) {
	return run(func(ctx *pulumi.Context, sync flux.Sync) error {
		args := &flux.Args{Sync: sync}
		edit(args)
		_, err := flux.New(ctx, "f", args)
		return err
	})
}

func at(value any, path ...string) any {
	for _, key := range path {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return value
}

func TestTheReleaseIsInstalledOnceAndAHubsRoleOutlivesItsValues(t *testing.T) {
	const role = "arn:aws:iam::123456789012:role/hub"
	result, err := install(func(a *flux.Args) {
		a.RoleARN = pulumi.String(role)
		a.Values = map[string]any{
			"kustomizeController":       map[string]any{"container": map[string]any{"additionalArgs": []string{"--concurrent=8"}}},
			"imageAutomationController": map[string]any{"create": true},
		}
	})
	require.NoError(t, err)
	chart := result.OfType(release)[0]
	assert.True(t, chart.RetainOnDelete)
	assert.Subset(t, chart.IgnoreChanges, []string{"chart", "version", "values"})
	assert.True(t, result.Waits(result.OfType(root)[0], chart), "the release brings the kinds")
	values := chart.Inputs["values"]
	assert.Equal(t, []any{"--feature-gates=StrictPostBuildSubstitutions=true", "--concurrent=8"}, at(values, "kustomizeController", "container", "additionalArgs"))
	assert.Equal(t, []any{true, false}, []any{at(values, "imageAutomationController", "create"), at(values, "imageReflectionController", "create")})

	patches := result.OfType("kubernetes:core/v1:ServiceAccountPatch")
	require.Len(t, patches, 2)
	for _, patch := range patches {
		controller := strings.Replace(at(patch.Inputs, "metadata", "name").(string), "-c", "C", 1)
		assert.Equal(t, role, at(patch.Inputs, "metadata", "annotations", "eks.amazonaws.com/role-arn"))
		assert.Equal(t, role, at(values, controller, "serviceAccount", "annotations", "eks.amazonaws.com/role-arn"))
		assert.True(t, result.Waits(patch, chart))
	}

	result, err = install(func(a *flux.Args) { a.Upgrade, a.Repository = true, "oci://example.com/charts/" })
	require.NoError(t, err)
	assert.Empty(t, result.OfType(release)[0].IgnoreChanges)
	assert.Equal(t, "oci://example.com/charts/flux2", result.OfType(release)[0].Inputs["chart"])

	result, err = install(func(a *flux.Args) { a.Install, a.Repos = new(false), nil })
	require.NoError(t, err)
	assert.Empty(t, append(result.OfType(release), result.OfType(root)...))
}

func TestEachCredentialBecomesTheSecretThatFluxReads(t *testing.T) {
	key := strings.ReplaceAll(privateKey, "\r", "") + "\n"
	for _, c := range []struct {
		url, fluxURL, provider string
		given                  flux.Credential
		want                   map[string]string
	}{
		{"https://example.com/a", "https://example.com/a", "generic", flux.Credential{Token: "hunter2\n"}, map[string]string{"username": "git", "password": "hunter2"}},
		{"git@example.com:org/a.git", "ssh://git@example.com/org/a.git", "generic", flux.Credential{SSHPrivateKey: privateKey},
			map[string]string{"identity": key, "known_hosts": hostKey + "\n"}},
		{"https://example.com/a", "https://example.com/a", "github", flux.Credential{GitHubApp: &argocd.GitHubApp{ID: 1, InstallationID: 2, PrivateKey: privateKey}},
			map[string]string{"githubAppID": "1", "githubAppInstallationID": "2", "githubAppPrivateKey": key}},
	} {
		result, err := install(func(a *flux.Args) {
			a.KnownHosts, a.Repos = hostKey, map[string]bridge.Repo{"Team_A": {URL: c.url}}
			a.Credentials = credentials{"Team_A": pulumix.Val(c.given)}
		})
		require.NoError(t, err)
		secret, repository := result.OfType("kubernetes:core/v1:Secret")[0], result.OfType(source)[0]
		assert.Contains(t, secret.SecretInputs, "data")
		data := map[string]string{}
		for key, value := range secret.Inputs["data"].(map[string]any) {
			decoded, err := base64.StdEncoding.DecodeString(value.(string))
			require.NoError(t, err)
			data[key] = string(decoded)
		}
		assert.Equal(t, c.want, data)
		assert.Equal(t, "team-a", at(repository.Inputs, "metadata", "name"))
		assert.Equal(t, map[string]any{
			"interval": "1m", "url": c.fluxURL, "ref": map[string]any{"branch": "main"}, "provider": c.provider,
			"secretRef": map[string]any{"name": at(secret.Inputs, "metadata", "name")},
		}, repository.Inputs["spec"])
	}
}

func TestWhatFluxCannotUseIsRefusedBeforeAnythingIsDeclared(t *testing.T) {
	repo := func(r bridge.Repo) func(*flux.Args) { return func(a *flux.Args) { a.Repos["addons"] = r } }
	const https = "https://example.com/a"
	for want, edit := range map[string]func(*flux.Args){
		"Repos.addons.url: is not one that Flux can fetch":       repo(bridge.Repo{URL: "file:///srv/a"}),
		"Repos.addons.revision: is HEAD":                         repo(bridge.Repo{URL: https, Revision: "HEAD"}),
		"write the whole commit, or refs/heads/abc1234":          repo(bridge.Repo{URL: https, Revision: "abc1234"}),
		`"1.2.*" is a range`:                                     repo(bridge.Repo{URL: https, Revision: "1.2.*"}),
		"would be the GitRepository addons, and so would Addons": func(a *flux.Args) { a.Repos["Addons"] = bridge.Repo{URL: https} },
		"knownHosts: line 2 is not a host":                       func(a *flux.Args) { a.KnownHosts = hostKey + "\r\nSHA256:abc" },
		"repository: is not a chart repository":                  func(a *flux.Args) { a.Repository = "example.com" },
		"Credentials.adons: is for no repository":                func(a *flux.Args) { a.Credentials = credentials{"adons": pulumix.Val(flux.Credential{})} },
		"Name: is required":                                      func(a *flux.Args) { a.Name = "" },
		"`ssh-keyscan HOST` prints into gitops.flux.knownHosts": func(a *flux.Args) {
			a.Repos["addons"] = bridge.Repo{URL: "ssh://git@example.com/a"}
			a.Credentials = credentials{"addons": pulumix.Val(flux.Credential{SSHPrivateKey: privateKey})}
		},
	} {
		result, err := install(edit)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, result.OfType("gitops-bridge:index:Flux"), want)
	}
}

func TestAnSSHURLWithoutAKeyDrawsAWarning(t *testing.T) {
	result, err := install(func(a *flux.Args) { a.Repos["addons"] = bridge.Repo{URL: "git@example.com:a"} })
	require.NoError(t, err)
	require.Len(t, result.Warnings, 1)
	assert.Contains(t, result.Warnings[0], "credentials.repos.addons.sshPrivateKey")
}

func spoke(sync flux.Sync, name string) *flux.SpokeArgs {
	sync.Name, sync.Annotations = name, pulumi.StringMap{"team.io/account": pulumi.String("012345678912")}
	sync.Credentials = credentials{"addons": pulumix.Val(flux.Credential{Token: "t"})}
	return &flux.SpokeArgs{
		Sync: sync, ClusterARN: pulumi.String("arn:aws-cn:eks:cn-north-1:012345678912:cluster/" + name), Server: pulumi.String("https://" + name),
		CertificateAuthority: pulumi.String(base64.StdEncoding.EncodeToString([]byte(certificate))),
	}
}

func TestSpokesKeepToTheHubsNamespaceAndShareNoObject(t *testing.T) {
	result, err := run(func(ctx *pulumi.Context, sync flux.Sync) error {
		for _, name := range []string{"a", "b"} {
			if _, err := flux.NewSpoke(ctx, name, spoke(sync, name)); err != nil {
				return err
			}
		}
		_, err := flux.New(ctx, "hub", &flux.Args{Sync: sync})
		return err
	})
	require.NoError(t, err)
	objects := map[string]bridgetest.Resource{}
	for _, r := range result.Resources {
		if name := at(r.Inputs, "metadata", "name"); name != nil && r.Inputs["kind"] != "Namespace" {
			id := fmt.Sprint(r.Inputs["kind"], "/", name)
			assert.NotContains(t, objects, id)
			assert.Equal(t, "flux-system", at(r.Inputs, "metadata", "namespace"), id)
			objects[id] = r
		}
	}
	assert.Len(t, objects, 2+2*5)
	remote, facts := objects["ConfigMap/cluster-kubeconfig.a"], objects["ConfigMap/cluster-metadata.a"]
	assert.Equal(t, map[string]any{
		"provider": "aws", "cluster": "arn:aws-cn:eks:cn-north-1:012345678912:cluster/a", "address": "https://a", "ca.crt": certificate,
	}, remote.Inputs["data"])
	assert.Equal(t, map[string]any{"team_io_account": "012345678912"}, facts.Inputs["data"])
	assert.Equal(t, "Enabled", at(facts.Inputs, "metadata", "labels", "reconcile.fluxcd.io/watch"))
	for _, id := range []string{"ConfigMap/cluster-metadata.a", "Secret/repo-addons.a", "GitRepository/addons.a", "Kustomization/cluster-addons.a"} {
		assert.True(t, result.Waits(objects[id], remote), id)
	}
	spec, err := json.Marshal(objects["Kustomization/cluster-addons.a"].Inputs["spec"])
	require.NoError(t, err)
	for _, reference := range []string{`"addons.a"`, `"cluster-metadata.a"`, `\"cluster-kubeconfig.a\"`} {
		assert.Contains(t, string(spec), reference)
	}
}

func TestASpokeNeedsARealAddress(t *testing.T) {
	for want, edit := range map[string]func(*flux.SpokeArgs){
		"Server: is required":                     func(a *flux.SpokeArgs) { a.Server = nil },
		`ClusterARN: "a" is not the ARN`:          func(a *flux.SpokeArgs) { a.ClusterARN = pulumi.String("a") },
		"CertificateAuthority: is no certificate": func(a *flux.SpokeArgs) { a.CertificateAuthority = pulumi.String("AAAA") },
		"annotations: a value is a secret": func(a *flux.SpokeArgs) {
			a.Annotations = pulumi.StringMap{"a": pulumi.ToSecret("b").(pulumi.StringOutput)}
		},
	} {
		_, err := run(func(ctx *pulumi.Context, sync flux.Sync) error {
			args := spoke(sync, "a")
			edit(args)
			_, err := flux.NewSpoke(ctx, "a", args)
			return err
		})
		assert.ErrorContains(t, err, want)
	}
}
