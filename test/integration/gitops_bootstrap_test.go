package integration

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optpreview"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox"
)

const (
	chartSetting                   = "gitops.argocd.chart"
	firstToken, secondToken        = "first-token-0123456789", "second-token-0123456789"
	urlFromPulumi, urlFromGit      = "https://pulumi.example.com", "https://git.example.com"
	tokenSetting, argoCDURLSetting = "credentials.repos.addons.token", "gitops.argocd.values.configs.cm.url"
)

// TestArgoCDBootstrap covers what Pulumi does for Argo CD, and what it must then leave alone.
func TestArgoCDBootstrap(t *testing.T) {
	d := newDeployment(t, "dev")
	repository, err := d.sandbox.Repository(t.Context())
	require.NoError(t, err)
	chart := d.cacheArgoCDChart(t)
	d = d.with(settings{
		"gitops.repos.addons.url": repository.URL(), "addons.argocd": true, argoCDURLSetting: urlFromPulumi,
		"annotations.self_heal": false, // Or Argo CD would hide whatever Pulumi undid.
	})

	step(t, "a credential is never in plain text", func(t *testing.T) {
		for _, token := range []string{firstToken, secondToken} {
			d = d.with(settings{tokenSetting: sandbox.Secret(token)})
			d.deploysWithoutShowing(t, token)
		}
	})

	t.Run("nor is one that the engine refuses", func(t *testing.T) {
		const key = "-----BEGIN PRIVATE KEY----- " + firstToken
		result, err := d.with(settings{"credentials.repos.addons.sshPrivateKey": sandbox.Secret(key)}).open(t).Preview(t.Context())
		require.ErrorContains(t, err, "credentials.repos.addons")
		events, jsonErr := json.Marshal(result)
		require.NoError(t, jsonErr)
		assertNoToken(t, "error", err.Error()+string(events))
	})

	t.Run("Pulumi installs the cached chart", func(t *testing.T) {
		assert.Equal(t, "1", d.administer(t, "get", "--namespace=argocd", "deployment/argo-cd", "--output=jsonpath={.status.availableReplicas}"))
	})

	// installed is Argo CD's URL, and the revisions of its Helm release.
	installed := func(t *testing.T) string {
		return d.administer(t, "get", "--namespace=argocd", "configmap/argocd-cm", "--output=jsonpath={.data.url} ") +
			d.administer(t, "get", "--namespace=argocd", "secrets", "--selector=owner=helm,name=argo-cd", "--output=jsonpath={..labels.version}")
	}
	require.Equal(t, urlFromPulumi+" 1", installed(t))

	step(t, "Argo CD takes over its own release", func(t *testing.T) {
		writeUnder(t, repository.Dir, "clusters/dev/addons/argo-cd/values.yaml", "configs: {cm: {url: '"+urlFromGit+"'}}")
		require.NoError(t, repository.Commit(t.Context(), "Manage Argo CD from Git"))
		require.NoError(t, d.open(t).StartArgoCD(t.Context()))
		d.eventually(t, func(a argo) { a.requireSynced("argocd.dev") })
		require.Equal(t, urlFromGit+" 1", installed(t))
	})

	t.Run("charts sync from the cache", func(t *testing.T) { d.syncsCachedCharts(t, repository) })
	t.Run("a wave waits for the pods of the one before", func(t *testing.T) { d.syncsInWaves(t, repository) })

	step(t, "refresh and up leave it alone", func(t *testing.T) {
		_, err := d.open(t).Refresh(t.Context())
		require.NoError(t, err)
		assert.Empty(t, d.up(t).changes())
		assert.Equal(t, urlFromGit+" 1", installed(t))
	})

	newer := t.TempDir()
	require.NoError(t, os.CopyFS(newer, os.DirFS(chart)))
	writeUnder(t, newer, "Chart.yaml", "{apiVersion: v2, name: argo-cd, version: 99.0.0}")
	writeUnder(t, newer, "templates/new.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: new}}")
	upWithNewerChart := func(t *testing.T, edits settings) []string {
		next := d.with(edits)
		// The sandbox sets the chart when it opens a stack, so this comes after.
		for key, value := range map[string]string{chartSetting: newer, "gitops.argocd.version": "99.0.0"} {
			require.NoError(t, next.open(t).Pulumi.SetConfigWithOptions(t.Context(), key, auto.ConfigValue{Value: value}, &auto.ConfigOptions{Path: true}))
		}
		return next.up(t).changes()
	}
	step(t, "so do a new chart version and new values", func(t *testing.T) {
		assert.Empty(t, upWithNewerChart(t, settings{argoCDURLSetting: urlFromPulumi + "/new"}))
		assert.Equal(t, urlFromGit+" 1", installed(t))
	})
	step(t, "unless the user opts in", func(t *testing.T) {
		upWithNewerChart(t, settings{"gitops.argocd.upgrade": true})
		assert.Equal(t, urlFromPulumi+" 1 2", installed(t))
	})
}

func (d deployment) deploysWithoutShowing(t *testing.T, token string) {
	t.Helper()
	stack, ctx := d.open(t), t.Context()
	var shown bytes.Buffer
	record := func(result sandbox.Result, err error) {
		require.NoError(t, err)
		require.NoError(t, json.NewEncoder(&shown).Encode(result))
	}
	if token == firstToken {
		record(stack.Up(ctx, optup.Diff(), optup.ProgressStreams(&shown)))
	} else {
		// A change is where the old and the new value could both show, and a refresh reads the live one.
		record(stack.Preview(ctx, optpreview.Diff(), optpreview.ProgressStreams(&shown)))
		record(stack.Up(ctx, optup.Refresh(), optup.Diff(), optup.ProgressStreams(&shown)))
	}

	encoded := base64.StdEncoding.EncodeToString([]byte(token))
	require.Equal(t, encoded, d.administer(t, "get", "--namespace=argocd", "secrets",
		"--selector=argocd.argoproj.io/secret-type=repository", "--output=jsonpath={..data.password}"))
	require.True(t, strings.Contains(string(d.state(t)), encoded), "the decrypted state has it")

	who, err := stack.Pulumi.Workspace().WhoAmIDetails(ctx)
	require.NoError(t, err)
	backend, err := url.Parse(who.URL)
	require.NoError(t, err)
	published, err := json.Marshal(d.published(t).secret.Annotations)
	require.NoError(t, err)

	for place, text := range map[string]string{"output": shown.String(), "state": readTree(t, backend.Path, ""), "annotations": string(published)} {
		require.True(t, strings.Contains(text, "addons_repo_url"), "the %s was not captured", place)
		assertNoToken(t, place, text)
	}
	logs := readTree(t, d.sandbox.Dir(), ".log")
	require.NotEmpty(t, logs)
	assertNoToken(t, "logs", logs)
}

func assertNoToken(t *testing.T, place, text string) {
	t.Helper()
	for _, secret := range []string{firstToken, secondToken} {
		assert.False(t, strings.Contains(text, secret), "%s is in the %s", secret, place)
		assert.False(t, strings.Contains(text, base64.StdEncoding.EncodeToString([]byte(secret))), "%s is in the %s, in base64", secret, place)
	}
}

// readTree returns the text of all the files under dir whose names end in suffix.
func readTree(t *testing.T, dir, suffix string) string {
	t.Helper()
	var text []byte
	require.NoError(t, filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(file, suffix) {
			return err
		}
		content, err := os.ReadFile(file)
		text = append(text, content...)
		return err
	}))
	return string(text)
}
