package integration

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold"
)

var addonFileInManual = regexp.MustCompile("(?s)```yaml\n# (addons/loki/\\S+)\n(.*?)```")

// withOwnAddon puts the manual's add-on in d's project, and turns it on.
func (d deployment) withOwnAddon(t *testing.T) deployment {
	page, err := os.ReadFile("../../docs/addons.md")
	require.NoError(t, err)
	for _, file := range addonFileInManual.FindAllStringSubmatch(string(page), -1) {
		writeUnder(t, d.dir, file[1], file[2])
	}
	return d.with(settings{"catalogs": []any{"./addons"}, "addons.loki.bucket": "example-logs"})
}

// assertOwnAddonWorks follows that add-on from the Secret to its pods' role, and to the Application that Argo CD makes.
func (d deployment) assertOwnAddonWorks(t *testing.T, secret string) {
	published := d.look(t, "--namespace=argocd", "secret/"+secret)
	assert.Equal(t, "true", published.Labels["enable_loki"])
	role := published.Annotations["loki_iam_role_arn"]
	require.NotEmpty(t, role)
	assert.Contains(t, d.aws(t, "iam get-role-policy --role-name %s --policy-name addon --query to_string(PolicyDocument)", path.Base(role)), `"arn:aws:s3:::example-logs/*"`)

	d.administer(t, "create", "namespace", "loki")
	d.administer(t, "create", "--namespace=loki", "serviceaccount", "loki")
	d.administer(t, "annotate", "--namespace=loki", "serviceaccount/loki", "eks.amazonaws.com/role-arn="+role)
	caller, err := d.open(t).Cluster.RunInPod(t.Context(), "loki", "loki", "aws", "sts", "get-caller-identity")
	require.NoError(t, err)
	assert.Contains(t, caller, ":assumed-role/"+path.Base(role)+"/")

	from, problems := catalog.Builtin().WithFolders(d.dir, []string{"./addons"})
	require.NoError(t, problems.Err())
	loki, _ := from.Lookup("loki")
	tree := t.TempDir()
	writeUnder(t, tree, "sets/projects.yaml", `{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: platform}, spec: {}}`)
	_, _, err = scaffold.Add(t.Context(), tree, scaffold.Addition{Catalog: from, Addons: []catalog.Addon{loki}, Repo: bridge.Repo{Path: "sets"}})
	require.NoError(t, err)
	// The project allows no source, so Argo CD does not go for the chart.
	d.administer(t, "create", "--namespace=argocd", "--filename", filepath.Join(tree, "sets/projects.yaml"), "--filename", filepath.Join(tree, "sets/catalog/loki.yaml"))
	d.eventually(t, func(a argo) {
		spec := string(a.application("loki." + secret).Spec)
		require.Contains(a, spec, role)
		require.Contains(a, spec, "example-logs")
	})
}
