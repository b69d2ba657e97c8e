package partstest

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// Objects returns what all of a cluster's Applications would apply.
func (r Repository) Objects(t *testing.T, cluster bridge.Metadata) Objects {
	t.Helper()
	var all Objects
	applications := r.Applications(t, cluster)
	for _, name := range slices.Sorted(maps.Keys(applications)) {
		all = append(all, r.Build(t, applications[name])...)
	}
	return all
}

// Build returns an Application's objects, each in its namespace.
// As Argo CD does, it appends the Application's patches to those of the folder's kustomization.
func (r Repository) Build(t *testing.T, app Application) Objects {
	t.Helper()
	disk := filesys.MakeFsOnDisk()
	folder, err := filepath.EvalSymlinks(filepath.Join(r.Root, app.Spec.Source.Path))
	require.NoError(t, err)
	file := filepath.Join(folder, "kustomization.yaml")
	text, err := disk.ReadFile(file)
	require.NoError(t, err)
	var kustomization map[string]any
	require.NoError(t, yaml.Unmarshal(text, &kustomization))
	own, _ := kustomization["patches"].([]any)
	kustomization["patches"] = append(own, app.Spec.Source.Kustomize.Patches...)
	text, err = yaml.Marshal(kustomization)
	require.NoError(t, err)

	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(editedDisk{disk, file, text}, folder)
	require.NoError(t, err, app.Metadata.Name)
	text, err = built.AsYaml()
	require.NoError(t, err)
	objects := Parse(t, string(text))
	for _, object := range objects {
		if object.GetNamespace() == "" && !slices.Contains(clusterScoped, object.GetKind()) {
			object.SetNamespace(app.Spec.Destination.Namespace)
		}
	}
	return objects
}

var clusterScoped = []string{"ClusterRoleBinding", "ClusterSecretStore", "Namespace", "Project"}

// editedDisk is the disk with other content in one file.
type editedDisk struct {
	filesys.FileSystem
	file    string
	content []byte
}

func (d editedDisk) ReadFile(file string) ([]byte, error) {
	if file == d.file {
		return d.content, nil
	}
	return d.FileSystem.ReadFile(file)
}
