package flux_test

import (
	"errors"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/flux"
)

// apply builds a repository that init did not write, whose root is the folder flux.
func apply(files map[string]string) *flux.Result {
	repo := fstest.MapFS{}
	for name, content := range files {
		repo[name] = &fstest.MapFile{Data: []byte(content)}
	}
	cluster := bridge.Cluster{
		Name: "dev", EKS: bridge.EKS{AccountID: "012345678912"},
		Repos: map[string]bridge.Repo{"addons": {URL: "https://example.com/a", Path: "flux"}, "other": {URL: "https://example.com/b"}},
	}
	return flux.Apply(repo, fluxroot.Cluster{Name: "dev", Namespace: "flux-system", Metadata: cluster.Metadata()})
}

func thing(name, spec string) string {
	return "{apiVersion: a.io/v1, kind: Thing, metadata: {name: " + name + "}, spec: " + spec + "}\n---\n"
}

func child(name, source, spec string) string {
	return "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: " + name + ", namespace: flux-system}, " +
		"spec: {sourceRef: {kind: GitRepository, name: " + source + "}, " + spec + "}}\n---\n"
}

func TestEveryUndefinedOrRetypedVariableIsFoundAndNoOther(t *testing.T) {
	result := apply(map[string]string{
		"flux/deep/a.yml": thing("a", `{a: '${one}', b: 'x${two}${one}', c: '${three:=3}', d: '$${four}', e: '${aws_account_id}', f: 'id-${aws_account_id}'}`),
		"flux/b.yaml":     thing("b, annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}", `{a: '${five}'}`),
		"flux/README.md":  "${six}",
	})
	require.Empty(t, result.Errors)
	use := func(variable, value string) flux.Use {
		return flux.Use{Variable: variable, Value: value, Object: "Thing/a", File: "flux/deep/a.yml"}
	}
	assert.Equal(t, []flux.Use{use("one", ""), use("two", "")}, result.Undefined)
	assert.Equal(t, []flux.Use{use("aws_account_id", "012345678912")}, result.Retyped)
}

func TestChildrenAreFollowedWithTheirOwnVariables(t *testing.T) {
	result := apply(map[string]string{
		"flux/children.yaml": child("cluster-addons", "addons", "path: flux") +
			child("plain", "addons", "path: ./apps") +
			child("bridged", "addons", "path: ./apps, postBuild: {substituteFrom: [{kind: ConfigMap, name: cluster-metadata}]}") +
			child("secret", "addons", "path: ./apps, postBuild: {substituteFrom: [{kind: Secret, name: s}]}") +
			child("elsewhere", "other", "path: ./apps") +
			child("remote", "addons", "path: ./remote") +
			child("missing", "addons", "path: ./nowhere"),
		"apps/a.yaml":               thing("a", `{cluster: 'is ${cluster_name}'}`),
		"remote/kustomization.yaml": "resources: [https://example.com/a.yaml]",
	})
	specs := map[string]any{}
	for _, object := range result.Objects {
		if object.GetKind() == "Thing" {
			specs[object.Owner] = object.Object["spec"].(map[string]any)["cluster"]
		}
	}
	assert.Equal(t, map[string]any{"plain": "is ${cluster_name}", "bridged": "is dev", "secret": "is unknown-cluster-name"}, specs)
	assert.Empty(t, result.Undefined, "the Secret may have it")
	require.Len(t, result.Errors, 1)
	assert.ErrorContains(t, result.Errors[0], "Kustomization missing: the repository has no folder nowhere")
}

func TestAKustomizationsImageReplacesTheFoldersOwnEntry(t *testing.T) {
	result := apply(map[string]string{
		"flux/child.yaml":         child("web", "addons", "path: ./apps, images: [{name: web, newTag: '3'}, {name: side, newTag: '4'}]"),
		"apps/kustomization.yaml": "resources: [a.yaml]\nimages: [{name: web, newName: example.com/web, newTag: '2'}]",
		"apps/a.yaml":             thing("a", "{containers: [{image: 'web:1'}, {image: 'side:1'}]}"),
	})
	require.Len(t, result.Objects, 2)
	assert.Equal(t, map[string]any{"containers": []any{map[string]any{"image": "web:3"}, map[string]any{"image": "side:4"}}}, result.Objects[1].Object["spec"])
}

func TestWhatFluxsSourceLeavesOutIsNotApplied(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  string
		fails string
	}{
		"by default":                     {want: "a b c"},
		"patterns replace the defaults":  {files: map[string]string{".sourceignore": "# Old.\nb.yaml\n"}, want: "ci sops a c"},
		"a folder":                       {files: map[string]string{".sourceignore": ".*\n/flux/sub/"}, want: "a"},
		"all but one file":               {files: map[string]string{".sourceignore": "/*\r\n!/flux/sub/c.yaml\r\n"}, want: "c"},
		"a file further down":            {files: map[string]string{"flux/sub/.sourceignore": "a.yaml\nb.yaml"}, want: "ci sops a c"},
		"a file that an overlay lists":   {files: map[string]string{".sourceignore": "a.yaml", "flux/kustomization.yaml": "resources: [a.yaml]"}, fails: ".sourceignore"},
		"the whole of the root's folder": {files: map[string]string{".sourceignore": "flux"}, fails: "no folder flux"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{
				"flux/a.yaml": thing("a", "{}"), "flux/sub/b.yaml": thing("b", "{}"), "flux/sub/c.yaml": thing("c", "{}"),
				"flux/.sops.yaml": thing("sops", "{}"), "flux/.github/ci.yaml": thing("ci", "{}"),
			}
			maps.Copy(files, c.files)
			result := apply(files)
			if c.fails != "" {
				require.ErrorContains(t, errors.Join(result.Errors...), c.fails)
				return
			}
			require.Empty(t, result.Errors)
			var names []string
			for _, object := range result.Objects {
				names = append(names, object.GetName())
			}
			assert.ElementsMatch(t, strings.Fields(c.want), names)
		})
	}
}
