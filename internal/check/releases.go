package check

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fluxbuild"
)

func field(object fluxbuild.Object, keys ...string) string {
	if object.Unstructured == nil {
		return ""
	}
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, keys...) // A field of another shape counts as absent.
	return scalar(value)
}

// inspect makes a deployment of the root, and of each HelmRelease and Kustomization under it.
func (r *fluxRoot) inspect() {
	root := fluxbuild.Object{Unstructured: &unstructured.Unstructured{}, File: r.under + r.root}
	encoded, _ := json.Marshal(map[string]any{ // A spec is plain data.
		"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "spec": r.cluster.Root(),
		"metadata": map[string]string{"name": r.cluster.ObjectName(fluxroot.RootName), "namespace": r.cluster.Namespace},
	})
	_ = root.UnmarshalJSON(encoded)

	for _, object := range append([]fluxbuild.Object{root}, r.built.Objects...) {
		if group := object.GroupVersionKind().Group; group != "helm.toolkit.fluxcd.io" && group != "kustomize.toolkit.fluxcd.io" {
			continue
		}
		encoded, _ := json.Marshal(object.Object) // It was decoded from JSON.
		text, _ := fs.ReadFile(r.top(), object.File)
		d := &deployment{owner: r.member, target: r.member, text: string(text), objectNamespace: object.GetNamespace(), Application: &Application{
			Kind: object.GetKind(), Name: object.GetName(), Set: object.GetLabels()[fluxbuild.OwnerLabel], Place: r.at(object.File, 0),
			Namespace: field(object, "spec", "targetNamespace"), Object: json.RawMessage(withoutCredentials(string(encoded))),
		}}
		if at := strings.Index(d.text, "kind: "+d.Kind+"\n"); at >= 0 {
			d.Line = 1 + strings.Count(d.text[:at], "\n")
		}
		if d.namePlace = d.Place; d.Kind == "HelmRelease" {
			r.release(d, object)
		} else {
			r.kustomization(d, object)
		}
		// Flux puts the name in a label of each object that it applies.
		if len(validation.IsDNS1123Subdomain(d.Name)) > 0 || len(d.Name) > validation.LabelValueMaxLength {
			r.findings = append(r.findings, d.finding(RuleInvalidName, Error, d.Place,
				"%q cannot be the name of a %s; use up to 63 lower-case letters, digits, - and .", d.Name, d.Kind))
		}
		r.findings, r.deployments = append(r.findings, d.checkAccounts()...), append(r.deployments, d)
	}
}

func (r *fluxRoot) release(d *deployment, object fluxbuild.Object) {
	d.Namespace = cmp.Or(d.Namespace, object.GetNamespace())
	source := r.source(field(object, "spec", "chart", "spec", "sourceRef", "kind"), field(object, "spec", "chart", "spec", "sourceRef", "name"))
	if chart := field(object, "spec", "chart", "spec", "chart"); field(object, "spec", "chart", "spec", "sourceRef", "kind") == "GitRepository" {
		source.Path = path.Clean(chart)
	} else if chart != "" {
		source.Chart, source.Revision = chart, cmp.Or(field(object, "spec", "chart", "spec", "version"), "*")
	} else {
		source = r.source(field(object, "spec", "chartRef", "kind"), field(object, "spec", "chartRef", "name"))
		source.RepoURL, source.Chart = path.Split(source.RepoURL)
		source.RepoURL = strings.TrimSuffix(source.RepoURL, "/")
	}
	d.Sources = []Source{source}
	d.Addon = d.addon(object.GetLabels()["addon"])
	d.Sources[0].ValueFiles = r.layers(d.Addon)

	merged, err := r.built.Values(object)
	if d.incomplete = err != nil; err != nil {
		r.findings = append(r.findings, d.finding(RuleSource, NotChecked, d.Place, "the values of the HelmRelease: %s", yamlFault(err)))
		return
	}
	found := contents{digest: digest("", merged)}
	found.scanValues(nil, merged)
	d.add(found, d.Place)
}

// layers returns the value files that the root would give an add-on.
func (r *fluxRoot) layers(name string) (files []ValueFile) {
	addon, ok := catalog.Builtin().Lookup(name)
	if !ok {
		return nil
	}
	for _, layer := range slices.Compact([]string{"environments/default", "environments/" + r.Labels["environment"], "clusters/" + r.Name}) {
		file := ValueFile{r.cluster.Annotations["addons_repo_basepath"] + path.Join(layer, "addons", cmp.Or(addon.Chart.Release, name), "values.yaml"), Absent}
		if slices.Contains(r.read, file.Path) {
			file.State = Found
		}
		files = append(files, file)
	}
	return files
}

func (r *fluxRoot) kustomization(d *deployment, object fluxbuild.Object) {
	source := r.source(field(object, "spec", "sourceRef", "kind"), field(object, "spec", "sourceRef", "name"))
	source.Path = path.Clean(field(object, "spec", "path"))
	d.Sources, d.incomplete = []Source{source}, !source.Local
	if named := object.GetLabels()["addon"]; slices.Contains(r.Addons, named) {
		d.Addon = named
	}
	var found contents
	for _, applied := range r.built.Objects {
		// Flux's own objects are deployments themselves.
		if applied.GetLabels()[fluxbuild.OwnerLabel] == d.Name && !strings.HasSuffix(applied.GroupVersionKind().Group, ".fluxcd.io") {
			found.scanObject(applied.Object, r.at(applied.File, 0))
		}
	}
	d.add(found, d.Place)
}

// source describes one of Flux's sources: one that the stack makes, or else one from the repository.
func (r *fluxRoot) source(kind, name string) Source {
	annotations := r.cluster.Annotations
	for key, url := range annotations {
		if repo, ok := strings.CutSuffix(key, "_repo_url"); ok && kind == "GitRepository" && name == r.cluster.SourceName(repo) {
			return Source{RepoURL: url, Revision: annotations[repo+"_repo_revision"], Local: sameRepository(url, annotations[bridge.AddonsRepo+"_repo_url"])}
		}
	}
	for _, object := range r.built.Objects {
		if object.GetKind() == kind && object.GetName() == name {
			source := Source{RepoURL: withoutCredentials(field(object, "spec", "url"))}
			// In the order in which Flux prefers them.
			for _, ref := range []string{"digest", "commit", "name", "semver", "tag", "branch"} {
				source.Revision = cmp.Or(source.Revision, field(object, "spec", "ref", ref))
			}
			return source
		}
	}
	return Source{}
}
