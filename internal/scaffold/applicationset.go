package scaffold

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// The parts of Argo CD's API that an add-on needs. Its own types would bring all of Kubernetes into the module.
type (
	applicationSet struct {
		APIVersion string     `yaml:"apiVersion"`
		Kind       string     `yaml:"kind"`
		Metadata   objectMeta `yaml:"metadata"`
		Spec       setSpec    `yaml:"spec"`
	}
	objectMeta struct {
		Name   string            `yaml:"name"`
		Labels map[string]string `yaml:"labels,omitempty"`
	}
	setSpec struct {
		GoTemplate        bool          `yaml:"goTemplate"`
		GoTemplateOptions []string      `yaml:"goTemplateOptions,flow"`
		SyncPolicy        setSyncPolicy `yaml:"syncPolicy"`
		Generators        []generator   `yaml:"generators"`
		Template          application   `yaml:"template"`
		TemplatePatch     string        `yaml:"templatePatch"`
	}
	setSyncPolicy struct {
		PreserveResourcesOnDeletion bool `yaml:"preserveResourcesOnDeletion"`
	}
	generator struct {
		Clusters struct {
			Selector struct {
				MatchLabels map[string]string `yaml:"matchLabels"`
			} `yaml:"selector"`
			Values map[string]string `yaml:"values,omitempty"`
		} `yaml:"clusters"`
	}
	application struct {
		Metadata objectMeta      `yaml:"metadata"`
		Spec     applicationSpec `yaml:"spec"`
	}
	applicationSpec struct {
		Project           string             `yaml:"project"`
		Destination       destination        `yaml:"destination"`
		Sources           []source           `yaml:"sources"`
		SyncPolicy        syncPolicy         `yaml:"syncPolicy"`
		IgnoreDifferences []ignoreDifference `yaml:"ignoreDifferences,omitempty"`
	}
	destination struct {
		Server    string `yaml:"server"`
		Namespace string `yaml:"namespace"`
	}
	source struct {
		RepoURL        string     `yaml:"repoURL"`
		TargetRevision string     `yaml:"targetRevision"`
		Ref            string     `yaml:"ref,omitempty"`
		Chart          string     `yaml:"chart,omitempty"`
		Path           string     `yaml:"path,omitempty"`
		Helm           helmSource `yaml:"helm,omitempty"`
	}
	helmSource struct {
		ReleaseName             string   `yaml:"releaseName"`
		IgnoreMissingValueFiles bool     `yaml:"ignoreMissingValueFiles"`
		ValueFiles              []string `yaml:"valueFiles"`
		Values                  string   `yaml:"values,omitempty"`
	}
	syncPolicy struct {
		Automated struct {
			Prune bool `yaml:"prune"`
		} `yaml:"automated"`
		SyncOptions []string `yaml:"syncOptions"`
		Retry       retry    `yaml:"retry"`
	}
	retry struct {
		Limit   int     `yaml:"limit"`
		Refresh bool    `yaml:"refresh"`
		Backoff backoff `yaml:"backoff"`
	}
	backoff struct {
		Duration    string `yaml:"duration"`
		Factor      int    `yaml:"factor"`
		MaxDuration string `yaml:"maxDuration"`
	}
	ignoreDifference struct {
		Group             string   `yaml:"group,omitempty"`
		Kind              string   `yaml:"kind"`
		Name              string   `yaml:"name,omitempty"`
		JSONPointers      []string `yaml:"jsonPointers,omitempty"`
		JQPathExpressions []string `yaml:"jqPathExpressions,omitempty"`
	}
)

const (
	environment = "{{ .metadata.labels.environment }}"
	// A lookup, unlike a merge of generators, has an answer for every environment and tolerates two Secrets with
	// one server.
	chartVersion = `{{ index .values (print "version.cluster." .name) | default (index .values (print "version." .metadata.labels.environment)) | default .values.version }}`
	// Only text can be templated in place, and selfHeal is a boolean.
	selfHealPatch = `spec:
  syncPolicy:
    automated:
      selfHeal: {{ not (has (index .metadata.annotations "self_heal" | lower) (list "false" "off" "no" "0")) }}
`
)

func annotation(key string) string { return "{{ .metadata.annotations." + key + " }}" }

// addonSet returns the manifest that gives an Application to each cluster with the add-on on.
func addonSet(addons *catalog.Catalog, addon catalog.Addon) ([]byte, error) {
	sources, err := addonSources(addon)
	if err != nil {
		return nil, err
	}
	header := "# " + summary(addon) + "\n"
	var clusters generator
	clusters.Clusters.Selector.MatchLabels = map[string]string{addon.Label(): "true"}
	if version := addon.Chart.Version; version != "" {
		clusters.Clusters.Values = map[string]string{"version": version}
		header += fmt.Sprintf("# For another chart version in one environment, add a key such as version.prod: %q beside version;\n"+
			"# for one cluster, version.cluster.NAME.\n", version)
	}
	manifest, err := encode(applicationSet{
		APIVersion: "argoproj.io/v1alpha1",
		Kind:       "ApplicationSet",
		Metadata:   objectMeta{Name: "addon-" + addon.Name},
		Spec: setSpec{
			GoTemplate:        true,
			GoTemplateOptions: []string{"missingkey=error"},
			SyncPolicy:        setSyncPolicy{PreserveResourcesOnDeletion: true},
			Generators:        []generator{clusters},
			Template: application{
				// No add-on's name has a dot. With a hyphen, aws-argocd on ingress-a would clash with
				// aws-argocd-ingress on a.
				Metadata: objectMeta{
					Name:   addon.Name + ".{{ .nameNormalized }}",
					Labels: map[string]string{"addon": addon.Name, "environment": environment},
				},
				Spec: applicationSpec{
					Project:           "platform",
					Destination:       destination{Server: "{{ .server }}", Namespace: annotation(namespaceKey(addons, addon))},
					Sources:           sources,
					SyncPolicy:        addonSyncPolicy(),
					IgnoreDifferences: ignoreDifferences(addon.Chart.Unstable),
				},
			},
			TemplatePatch: selfHealPatch,
		},
	})
	return append([]byte(header), manifest...), err
}

func addonSources(addon catalog.Addon) ([]source, error) {
	chart := addon.Chart
	repo := source{RepoURL: annotation("addons_repo_url"), TargetRevision: annotation("addons_repo_revision")}
	values := repo
	values.Ref = "values"
	sources := []source{values}
	if crds := chart.CRDs; crds.URL != "" {
		sources = append(sources, source{RepoURL: crds.URL, TargetRevision: crds.Revision, Path: crds.Path})
	}
	if chart.Name != "" {
		helm, err := layeredHelm(addon, valuesFile, chart.Wiring)
		if err != nil {
			return nil, err
		}
		if len(chart.KubernetesValues) > 0 {
			file := valuesPath(defaultLayer, addon, kubernetesFile("{{ .metadata.labels.kubernetes_version }}"))
			helm.ValueFiles = slices.Insert(helm.ValueFiles, 1, inValuesRepo(file))
		}
		// Argo CD takes an address without a scheme for an OCI registry of charts, which then needs no registration.
		url := strings.TrimPrefix(chart.Repository, "oci://")
		sources = append(sources, source{RepoURL: url, TargetRevision: chartVersion, Chart: chart.Name, Helm: helm})
	}
	if chart.Resources != nil {
		helm, err := layeredHelm(addon, resourcesValuesFile(addon), chart.ResourceWiring)
		if err != nil {
			return nil, err
		}
		repo.Path, repo.Helm = annotation("addons_repo_basepath")+resourcesFolder(addon), helm
		sources = append(sources, repo)
	}
	return sources, nil
}

func layeredHelm(addon catalog.Addon, file string, wiring catalog.Wiring) (helmSource, error) {
	values, err := wiredValues(wiring)
	helm := helmSource{ReleaseName: release(addon), IgnoreMissingValueFiles: true, Values: values}
	for _, layer := range []string{defaultLayer, "environments/" + environment, "clusters/{{ .name }}"} {
		helm.ValueFiles = append(helm.ValueFiles, inValuesRepo(valuesPath(layer, addon, file)))
	}
	return helm, err
}

func inValuesRepo(file string) string { return "$values/" + annotation("addons_repo_basepath") + file }

// addonSyncPolicy lets an add-on wait for another's CRDs or webhook. Nothing orders the Applications of different
// ApplicationSets, and a sync that has failed for good is not tried again at the same revision, so it retries for
// 26 minutes. Not for ever: a retry keeps the chart version and wiring that it began with, and would hold up a fix.
func addonSyncPolicy() syncPolicy {
	policy := syncPolicy{
		SyncOptions: []string{
			"CreateNamespace=true",
			"ServerSideApply=true", // Several charts have CRDs too large for the last-applied annotation.
			"SkipDryRunOnMissingResource=true",
			"RespectIgnoreDifferences=true",
		},
		Retry: retry{Limit: 12, Refresh: true, Backoff: backoff{Duration: "10s", Factor: 2, MaxDuration: "3m"}},
	}
	policy.Automated.Prune = true
	return policy
}

func ignoreDifferences(unstable []catalog.UnstableFields) []ignoreDifference {
	var ignored []ignoreDifference
	for _, object := range unstable {
		entry := ignoreDifference{Group: object.Group, Kind: object.Kind, Name: object.Name}
		for _, field := range object.Fields {
			if strings.Contains(field+"/", "/*/") {
				entry.JQPathExpressions = append(entry.JQPathExpressions, jqPath(field))
			} else {
				entry.JSONPointers = append(entry.JSONPointers, field)
			}
		}
		ignored = append(ignored, entry)
	}
	return ignored
}

// jqPath turns a JSON pointer with a * in it into jq, since a real pointer has no way to say "every item".
func jqPath(pointer string) string {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	var path strings.Builder
	for step := range strings.SplitSeq(pointer[1:], "/") {
		switch {
		case step == "*":
			path.WriteString("[]?")
		case strings.ContainsAny(step, "~.-"):
			path.WriteString("." + strconv.Quote(unescape.Replace(step)))
		default:
			path.WriteString("." + step)
		}
	}
	return path.String()
}

func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return text.Bytes(), err
}
