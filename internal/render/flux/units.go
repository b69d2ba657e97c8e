package flux

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

func field(object Object, keys ...string) string {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, keys...) // A field of another shape counts as absent.
	return helm.Scalar(value)
}

// makeUnits makes one of the root, and of each HelmRelease and Kustomization under it.
func (e *Engine) makeUnits() {
	root := Object{Unstructured: &unstructured.Unstructured{}, File: e.layout.Under + e.layout.Root}
	encoded, _ := json.Marshal(map[string]any{ // A spec is plain data.
		"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": model.Kustomization, "spec": e.root.Root(),
		"metadata": map[string]string{"name": e.root.ObjectName(fluxroot.RootName), "namespace": e.root.Namespace},
	})
	_ = root.UnmarshalJSON(encoded)

	for _, object := range append([]Object{root}, e.applied.Objects...) {
		if group := object.GroupVersionKind().Group; group != "helm.toolkit.fluxcd.io" && group != "kustomize.toolkit.fluxcd.io" {
			continue
		}
		encoded, _ := json.Marshal(object.Object) // It was decoded from JSON.
		text, _ := fs.ReadFile(e.layout.Top(), object.File)
		u := &model.Unit{
			Kind: object.GetKind(), Name: object.GetName(), Set: object.GetLabels()[OwnerLabel], Place: e.at(object.File, 0),
			Namespace: field(object, "spec", "targetNamespace"), Owner: e.Cluster, Target: e.Cluster,
			Definition: model.Definition{Manifest: json.RawMessage(redact.URLs(string(encoded))), Text: string(text), OwnNamespace: object.GetNamespace()},
		}
		if at := strings.Index(u.Text, "kind: "+u.Kind+"\n"); at >= 0 {
			u.Line = 1 + strings.Count(u.Text[:at], "\n")
		}
		if u.NamePlace = u.Place; u.Kind == model.HelmRelease {
			e.readRelease(u, object)
		} else {
			e.readKustomization(u, object)
		}
		e.units = append(e.units, u)
	}
}

func (e *Engine) readRelease(u *model.Unit, object Object) {
	u.Namespace = cmp.Or(u.Namespace, object.GetNamespace())
	kind := field(object, "spec", "chart", "spec", "sourceRef", "kind")
	from := e.describeSource(kind, field(object, "spec", "chart", "spec", "sourceRef", "name"))
	if chart := field(object, "spec", "chart", "spec", "chart"); kind == "GitRepository" {
		from.Path = path.Clean(chart)
	} else if chart != "" {
		from.Chart, from.Revision = chart, cmp.Or(field(object, "spec", "chart", "spec", "version"), "*")
	} else {
		from = e.describeSource(field(object, "spec", "chartRef", "kind"), field(object, "spec", "chartRef", "name"))
		from.RepoURL, from.Chart = path.Split(from.RepoURL)
		from.RepoURL = strings.TrimSuffix(from.RepoURL, "/")
	}
	u.Sources = []model.Source{from}
	if u.Addon = u.FindAddon(object.GetLabels()["addon"], nil); u.Addon != "" {
		for _, folder := range e.valueFolders(u.Addon, e.Labels["environment"], e.Name) {
			file := model.ValueFile{Path: folder + "/values.yaml", State: model.Absent}
			if slices.Contains(e.files.opened, file.Path) {
				file.State = model.Found
			}
			u.Sources[0].ValueFiles = append(u.Sources[0].ValueFiles, file)
		}
	}

	values, err := e.applied.Values(object)
	if u.Incomplete = err != nil; err != nil {
		u.NoteUnread(model.ReadSource, model.Offline, u.Place, "the values of the HelmRelease: %s", yamldoc.Fault(err))
		return
	}
	found := helm.Scan(helm.Layer{Values: values})
	found.AddToDigest(values)
	u.Add(found, u.Place)
}

func (e *Engine) readKustomization(u *model.Unit, object Object) {
	from := e.describeSource(field(object, "spec", "sourceRef", "kind"), field(object, "spec", "sourceRef", "name"))
	from.Path = path.Clean(field(object, "spec", "path"))
	u.Sources, u.Incomplete = []model.Source{from}, !from.Local
	if named := object.GetLabels()["addon"]; slices.Contains(e.Addons, named) {
		u.Addon = named
	}
	var found model.Contents
	for _, applied := range e.applied.Objects {
		switch {
		case field(applied, "metadata", "labels", OwnerLabel) != u.Name:
		case strings.HasSuffix(applied.GroupVersionKind().Group, ".fluxcd.io"):
			// What Flux's own objects name belongs to the units that are made of them.
			found.Objects = append(found.Objects, model.NewObject(applied.Object, e.at(applied.File, 0)))
		default:
			found.AddObject(applied.Object, e.at(applied.File, 0))
		}
	}
	u.Add(found, u.Place)
}

// describeSource describes one of Flux's sources: one that the stack makes, or else one from the repository.
func (e *Engine) describeSource(kind, name string) model.Source {
	annotations := e.root.Annotations
	for key, url := range annotations {
		if repo, ok := strings.CutSuffix(key, "_repo_url"); ok && kind == "GitRepository" && name == e.root.SourceName(repo) {
			return model.Source{RepoURL: url, Revision: annotations[repo+"_repo_revision"], Local: source.SameRepository(url, annotations[bridge.AddonsRepo+"_repo_url"])}
		}
	}
	for _, object := range e.applied.Objects {
		if object.GetKind() == kind && object.GetName() == name {
			from := model.Source{RepoURL: redact.URLs(field(object, "spec", "url"))}
			// In the order in which Flux prefers them.
			for _, ref := range []string{"digest", "commit", "name", "semver", "tag", "branch"} {
				from.Revision = cmp.Or(from.Revision, field(object, "spec", "ref", ref))
			}
			return from
		}
	}
	return model.Source{}
}
