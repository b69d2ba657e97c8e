package scaffold

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// This file renders the generated sets with only Go. The integration tests give them to Argo CD itself.

func builtinTree(t *testing.T) tree {
	t.Helper()
	files, err := generate(catalog.Builtin(), templateData{SelfHealPatch: selfHealPatch})
	require.NoError(t, err)
	return files
}

func sampleCluster(identity string) bridge.Cluster {
	repo := bridge.Repo{URL: "https://example.com/platform.git"}
	return bridge.Cluster{
		Name: "dev", Environment: "dev", KubernetesVersion: "1.35", Namespace: "argocd", BaseDomain: "example.com",
		EKS:   bridge.EKS{Name: "dev-eks", Region: "us-west-2", AccountID: "012345678912", VPCID: "vpc-1", Identity: identity},
		Roles: map[string]bridge.Role{"default": {ARN: roleARN("default"), Namespace: "shop", ServiceAccount: "app"}},
		Repos: map[string]bridge.Repo{"addons": repo, "workload": repo},
	}
}

func roleARN(name string) string { return "arn:aws:iam::012345678912:role/" + name }

// published is a cluster's metadata with the add-on on, and nothing else but what that requires.
func published(t *testing.T, cluster bridge.Cluster, addon catalog.Addon) bridge.Metadata {
	t.Helper()
	settings := catalog.Settings{}
	facts := catalog.Facts{
		Partition: "aws", Region: cluster.EKS.Region, AccountID: cluster.EKS.AccountID, ClusterName: cluster.EKS.Name,
		Created: map[string]catalog.Created{},
	}
	for _, name := range append([]string{addon.Name}, addon.Requires...) {
		entry, _ := catalog.Builtin().Lookup(name)
		settings[name] = entry.Example("aws")
		facts.Created[name] = catalog.Created{
			RoleARN: roleARN(name), QueueName: "queue", QueueURL: "https://example.com/queue", LogGroupName: "/logs",
			NodeRoleName: "node", InstanceProfile: "profile", PolicyARN: "arn:aws:iam::012345678912:policy/logs",
		}
	}
	selection, problems := catalog.Builtin().Select(settings, catalog.Scope{})
	require.Empty(t, problems)
	annotations, err := selection.Annotations(facts)
	require.NoError(t, err)
	metadata, problems := cluster.Metadata().Add(bridge.Metadata{Labels: selection.Labels(), Annotations: annotations})
	require.Empty(t, problems)
	return metadata
}

func parameters(metadata bridge.Metadata) map[string]any {
	name := metadata.Labels["cluster_name"]
	return map[string]any{
		"name": name, "nameNormalized": name, "server": "https://kubernetes.default.svc",
		"metadata": map[string]any{"labels": metadata.Labels, "annotations": metadata.Annotations},
	}
}

func execute(t *testing.T, text string, params map[string]any) string {
	t.Helper()
	if !strings.Contains(text, "{{") {
		return text
	}
	functions := sprig.TxtFuncMap()
	functions["fromYamlArray"] = func(text string) (items []any, err error) {
		err = yaml.Unmarshal([]byte(text), &items)
		return items, err
	}
	parsed, err := template.New("").Funcs(functions).Option("missingkey=error").Parse(text)
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, parsed.Execute(&out, params))
	return out.String()
}

// render executes each text in node as a template, as Argo CD does, and decodes the result.
func render[T any](t *testing.T, node *yaml.Node, params map[string]any) (result T) {
	t.Helper()
	var replace func(*yaml.Node)
	replace = func(node *yaml.Node) {
		if node.Tag == "!!str" {
			node.Value = execute(t, node.Value, params)
		}
		for _, child := range node.Content {
			replace(child)
		}
	}
	replace(node)
	require.NoError(t, node.Decode(&result))
	return result
}

func decodeAs[T any, Text string | []byte](t *testing.T, text Text) (result T) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &result), string(text))
	return result
}

// addonApplications returns what all the add-ons' sets generate for a cluster, by add-on.
func addonApplications(t *testing.T, files tree, metadata bridge.Metadata) map[string]application {
	t.Helper()
	applications := map[string]application{}
	labels := slices.Collect(maps.Keys(metadata.Labels))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		mentions := func(label string) bool {
			return strings.HasPrefix(label, "enable_") && bytes.Contains(files[name], []byte(label))
		}
		// Parsing every set for every cluster would be slow.
		if !strings.HasPrefix(name, setsFolder+"/catalog/") || !slices.ContainsFunc(labels, mentions) {
			continue
		}
		set := decodeAs[struct {
			Spec struct {
				Generators []generator
				Template   yaml.Node
			}
		}](t, files[name]).Spec
		clusters := set.Generators[0].Clusters
		matches := true
		for label, value := range clusters.Selector.MatchLabels {
			matches = matches && metadata.Labels[label] == value
		}
		if matches {
			params := parameters(metadata)
			params["values"] = clusters.Values
			app := render[application](t, &set.Template, params)
			applications[app.Metadata.Labels["addon"]] = app
		}
	}
	return applications
}

type workload struct {
	Spec struct {
		Destination destination
		Source      struct {
			Path      string
			Kustomize struct{ Patches []struct{ Patch string } }
		}
	}
}

// sampleWorkload returns the sample's Application for a cluster, if it gets one.
func sampleWorkload(t *testing.T, files tree, metadata bridge.Metadata) (workload, bool) {
	t.Helper()
	set := decodeAs[struct {
		Spec struct {
			Generators []struct {
				Matrix struct {
					Generators []struct {
						List struct {
							ElementsYAML string `yaml:"elementsYaml"`
						}
					}
				}
			}
			Template yaml.Node
		}
	}](t, files[setsFolder+"/workloads.yaml"]).Spec
	params := parameters(metadata)
	elements := decodeAs[[]map[string]any](t, execute(t, set.Generators[0].Matrix.Generators[1].List.ElementsYAML, params))
	if len(elements) == 0 {
		return workload{}, false
	}
	require.Len(t, elements, 1)
	maps.Copy(params, elements[0])
	return render[workload](t, &set.Template, params), true
}

// leaves returns the scalars of some Helm values, by their dotted path.
func leaves(t *testing.T, values string) map[string]any {
	t.Helper()
	found := map[string]any{}
	var walk func(path string, node any)
	walk = func(path string, node any) {
		switch node := node.(type) {
		case map[string]any:
			for key, child := range node {
				walk(strings.TrimPrefix(path+"."+key, "."), child)
			}
		case []any:
			for i, child := range node {
				walk(path+"."+strconv.Itoa(i), child)
			}
		default:
			found[path] = node
		}
	}
	walk("", decodeAs[map[string]any](t, values))
	return found
}
