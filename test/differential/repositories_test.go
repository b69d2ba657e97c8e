package differential_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts"
	"github.com/gitopsbridge/pulumi-gitops-bridge/test/differential"
)

const localServer = "https://kubernetes.default.svc"

// compare renders a repository both ways, and returns our results.
func compare(t *testing.T, oracle ask, dir, hash string, clusters []appset.Cluster) (results []appset.Result) {
	t.Helper()
	sets, problems, err := appset.Load(os.DirFS(dir))
	require.NoError(t, err)
	for _, problem := range problems {
		require.Equal(t, appset.Warning, problem.Kind, problem)
	}
	theirs := oracle(t, differential.Request{Manifests: manifests(t, dir), Clusters: clusters, Repository: dir, Commit: hash})
	require.Len(t, sets, len(theirs.Sets))
	renderer := appset.NewRenderer(clusters, func(string, string) fs.FS { return os.DirFS(dir) })
	for i, set := range sets {
		require.Equal(t, theirs.Sets[i].Name, set.Name)
		result := renderer.Render(set)
		agree(t, theirs.Sets[i], result, set.Position.String())
		results = append(results, result)
	}
	t.Logf("%d sets, %d clusters, %d Applications", len(sets), len(clusters), theirs.Count)
	return results
}

// variant is a cluster under another name, with some labels changed.
func variant(base appset.Cluster, name string, labels map[string]string) appset.Cluster {
	base.Name, base.Server = name, "https://"+name+".example.com"
	base.Labels, base.Annotations = maps.Clone(base.Labels), maps.Clone(base.Annotations)
	maps.Copy(base.Labels, labels)
	return base
}

var placeholder = regexp.MustCompile(`\{\{|no value`)

func TestTheUpstreamTemplate(t *testing.T) {
	data := os.Getenv("GITOPS_BRIDGE_CONFORMANCE")
	if data == "" {
		t.Skip("GITOPS_BRIDGE_CONFORMANCE is not set")
	}
	oracle := start(t, buildOracle(t, false))
	text, err := os.ReadFile(filepath.Join(data, "terraform-secret.json"))
	require.NoError(t, err)
	var secret struct{ Metadata, StringData appset.Cluster }
	require.NoError(t, json.Unmarshal(text, &secret))
	dev := secret.Metadata
	dev.Name, dev.Server = secret.StringData.Name, secret.StringData.Server
	dir := filepath.Join(data, "control-plane-template")

	var broken []string
	for _, result := range compare(t, oracle, dir, "", []appset.Cluster{dev}) {
		for _, application := range result.Applications {
			object, err := json.Marshal(application)
			require.NoError(t, err)
			reached := slices.ContainsFunc(application.Missing, func(key appset.MissingKey) bool { return key.Reached })
			assert.Equal(t, placeholder.Match(object), reached, application.Name)
			if reached {
				broken = append(broken, application.Name)
			}
		}
	}
	assert.Len(t, broken, 13)

	bare := variant(dev, "bare", nil)
	bare.Annotations = nil
	fleet := []appset.Cluster{dev, variant(dev, "staging", map[string]string{"environment": "staging"}), variant(dev, "Prod_EU", map[string]string{"environment": "prod"}), bare}
	compare(t, oracle, dir, "", fleet)

	twin := variant(dev, "twin", nil)
	twin.Server = dev.Server
	compare(t, oracle, dir, "", []appset.Cluster{dev, twin})
}

var (
	annotationRead = regexp.MustCompile(`\.metadata\.annotations(?:\.| ")(\w+)`)
	flagSelected   = regexp.MustCompile(`\benable_\w+`)
)

// initRepository writes init's repository, and returns it with a cluster that has all that its sets ask for.
func initRepository(t testing.TB, with []string) (dir string, full appset.Cluster) {
	t.Helper()
	dir = t.TempDir()
	_, err := scaffold.Write(dir, scaffold.Options{Repo: bridge.Repo{URL: "https://example.com/platform.git"}, With: with})
	require.NoError(t, err)
	full = appset.Cluster{
		Name: "in-cluster", Server: localServer, Annotations: map[string]string{},
		Labels: map[string]string{"cluster_name": "dev", "environment": "dev", "kubernetes_version": "1.36", "pulumi_stacks": "repository"},
	}
	text := strings.Join(manifests(t, dir), "\n")
	for _, flag := range flagSelected.FindAllString(text, -1) {
		full.Labels[flag] = "true"
	}
	for _, match := range annotationRead.FindAllStringSubmatch(text, -1) {
		full.Annotations[match[1]] = "the-" + strings.ReplaceAll(match[1], "_", "-")
	}
	for _, match := range regexp.MustCompile(`annotations\.(\w+) *\| *fromYamlArray|fromYamlArray \.metadata\.annotations\.(\w+)`).FindAllStringSubmatch(text, -1) {
		full.Annotations[match[1]+match[2]] = "[a.example.com, b.example.com]"
	}
	maps.Copy(full.Annotations, map[string]string{
		"addons_repo_url": "https://example.com/platform.git", "addons_repo_basepath": "", "aws_identity": "irsa", "aws_account_id": "012345670123",
	})
	return dir, full
}

func TestTheRepositoryThatInitWrites(t *testing.T) {
	oracle := start(t, buildOracle(t, false))
	dir, full := initRepository(t, parts.NamesFor("argocd"))
	hash := commit(t, dir)

	prod := variant(full, "prod", map[string]string{"environment": "prod", "pulumi_stacks": "program"})
	prod.Annotations["aws_identity"], prod.Annotations["self_heal"] = "pod-identity", "Off"
	delete(prod.Annotations, "base_domain")
	kargo := variant(full, "kargo", map[string]string{"environment": "test", "pulumi_stacks": "kargo"})
	for _, result := range compare(t, oracle, dir, hash, []appset.Cluster{full, prod, kargo}) {
		assert.Empty(t, result.Problems)
		assert.NotEmpty(t, result.Applications, "%+v", result.Matches)
	}

	// Each of these lacks a third of the keys, so that the strict templates fail.
	var sparse []appset.Cluster
	for i := range 3 {
		cluster := variant(full, fmt.Sprint("sparse-", i), nil)
		for j, key := range slices.Sorted(maps.Keys(cluster.Annotations)) {
			if j%3 == i && !strings.HasPrefix(key, "addons_repo_") {
				delete(cluster.Annotations, key)
			}
		}
		sparse = append(sparse, cluster)
	}
	failures := 0
	for _, result := range compare(t, oracle, dir, hash, sparse) {
		for _, problem := range result.Problems {
			failures++
			assert.Contains(t, problem.Key, "metadata.annotations.", problem)
		}
	}
	assert.Positive(t, failures)
}
