package catalog_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// An upstreamSet is an ApplicationSet of the Terraform bridge's control plane template.
type upstreamSet struct {
	file     string
	selector *metav1.LabelSelector
	reads    []string
}

func upstreamSets(t *testing.T) []upstreamSet {
	t.Helper()
	root := os.Getenv("GITOPS_BRIDGE_CONFORMANCE")
	if root == "" {
		t.Skip("GITOPS_BRIDGE_CONFORMANCE is not set, so the upstream template is not at hand")
	}
	annotation := regexp.MustCompile(`metadata\.annotations\.(\w+)`)
	var sets []upstreamSet
	addons := filepath.Join(root, "control-plane-template", "bootstrap", "control-plane", "addons")
	require.NoError(t, filepath.WalkDir(addons, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		type generator struct {
			Merge    *struct{ Generators []generator }
			Clusters struct{ Selector *metav1.LabelSelector }
		}
		var manifest struct {
			Spec struct{ Generators []generator }
		}
		require.NoError(t, yaml.Unmarshal(text, &manifest), path)
		// The first generator of a merge picks the clusters; the others only override values.
		first := manifest.Spec.Generators[0]
		if first.Merge != nil {
			first = first.Merge.Generators[0]
		}
		set := upstreamSet{file: filepath.Base(path), selector: first.Clusters.Selector}
		for _, match := range annotation.FindAllSubmatch(text, -1) {
			set.reads = append(set.reads, string(match[1]))
		}
		sets = append(sets, set)
		return nil
	}))
	require.Len(t, sets, 49)
	return sets
}

// matchUpstream returns the sets that select a cluster with these settings, and fails if one reads a missing key.
func matchUpstream(t *testing.T, sets []upstreamSet, settings catalog.Settings) []string {
	t.Helper()
	fromPlatform := []string{
		"aws_account_id", "aws_cluster_name", "aws_region", "aws_vpc_id", "argocd_namespace",
		"addons_repo_url", "addons_repo_revision", "addons_repo_basepath",
	}
	selection := mustSelect(t, settings)
	published := slices.AppendSeq(fromPlatform, maps.Keys(annotationsOf(t, selection)))
	clusterLabels := labels.Merge(selection.Labels(), labels.Set{"aws_cluster_name": "prod"})
	var matched []string
	for _, set := range sets {
		selector, err := metav1.LabelSelectorAsSelector(set.selector)
		require.NoError(t, err)
		if selector.Matches(clusterLabels) {
			matched = append(matched, set.file)
			assert.Subset(t, published, set.reads, set.file)
		}
	}
	return matched
}

func TestTheUpstreamTemplateGetsEveryKeyThatItReads(t *testing.T) {
	assert.Len(t, matchUpstream(t, upstreamSets(t), catalog.Builtin().Examples("aws")), 45)
}

func TestEachUpstreamFlagIsAnAddonThatWorksAlone(t *testing.T) {
	sets := upstreamSets(t)
	var ours []string
	for _, addon := range catalog.Builtin().Addons() {
		settings := catalog.Settings{}
		for _, name := range addon.Requires {
			settings[name] = catalog.On()
		}
		settings[addon.Name] = addon.Example("aws")
		if len(matchUpstream(t, sets, settings)) != 1+len(addon.Requires) {
			ours = append(ours, addon.Name)
		}
	}
	assert.Equal(t, []string{"argocd-image-updater", "aws-ebs-csi-driver", "flagger", "kargo", "pulumi-kubernetes-operator"}, ours)
	assert.Len(t, catalog.Builtin().Addons(), 48+len(ours))
}
