package scaffold

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// sharedTree returns a function that gives each test its own copy of a tree that is generated once.
func sharedTree(data templateData) func(*testing.T) tree {
	once := sync.OnceValues(func() (tree, error) { return generate(catalog.Builtin(), data) })
	return func(t *testing.T) tree {
		t.Helper()
		files, err := once()
		require.NoError(t, err)
		own := tree{}
		for name, content := range files {
			own[name] = slices.Clip(content)
		}
		return own
	}
}

var builtinTree = sharedTree(templateData{SelfHealPatch: selfHealPatch})

// sweptAddons are those that a test of every add-on goes through: in the short run, one in eight.
func sweptAddons() (addons []catalog.Addon) {
	for i, addon := range catalog.Builtin().Addons() {
		if i%8 == 0 || !testing.Short() {
			addons = append(addons, addon)
		}
	}
	return addons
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
	annotations["kubernetes_version"] = cluster.KubernetesVersion // As the platform does.
	metadata, problems := cluster.Metadata().Add(bridge.Metadata{Labels: selection.Labels(), Annotations: annotations})
	require.Empty(t, problems)
	return metadata
}

func decodeAs[T any, Text string | []byte](t *testing.T, text Text) (result T) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &result), string(text))
	return result
}

// generated returns what the sets of one file generate for a cluster.
func generated(t *testing.T, files tree, name string, metadata bridge.Metadata) []*appset.Application {
	t.Helper()
	sets, problems, err := appset.Read(name, bytes.NewReader(files[name]))
	require.NoError(t, err)
	require.Empty(t, problems)
	renderer := appset.NewRenderer([]appset.Cluster{{
		Name: metadata.Labels["cluster_name"], Server: "https://kubernetes.default.svc", Labels: metadata.Labels, Annotations: metadata.Annotations,
	}}, nil)
	var applications []*appset.Application
	for _, set := range sets {
		result := renderer.Render(set)
		require.Empty(t, result.Problems)
		applications = append(applications, result.Applications...)
	}
	return applications
}

// addonApplications returns what all the add-ons' sets generate for a cluster, by add-on.
func addonApplications(t *testing.T, files tree, metadata bridge.Metadata) map[string]*appset.Application {
	t.Helper()
	applications := map[string]*appset.Application{}
	labels := slices.Collect(maps.Keys(metadata.Labels))
	for name, content := range files {
		mentions := func(label string) bool {
			return strings.HasPrefix(label, "enable_") && bytes.Contains(content, []byte(label))
		}
		// Parsing every set for every cluster would be slow.
		if strings.HasPrefix(name, setsFolder+"/catalog/") && slices.ContainsFunc(labels, mentions) {
			for _, app := range generated(t, files, name, metadata) {
				applications[app.Labels["addon"]] = app
			}
		}
	}
	return applications
}

func helmSources(app *appset.Application) []appset.Source {
	return slices.DeleteFunc(slices.Clone(app.Sources), func(s appset.Source) bool { return s.Helm == nil })
}

type workload struct {
	Spec struct {
		Destination destination
		Source      struct {
			Path      string
			Kustomize struct{ Patches []struct{ Patch string } }
		}
		SyncPolicy struct{ Automated struct{ SelfHeal bool } }
	}
}

// sampleWorkload returns the sample's Application for a cluster, if it gets one.
func sampleWorkload(t *testing.T, files tree, metadata bridge.Metadata) (workload, bool) {
	t.Helper()
	applications := generated(t, files, setsFolder+"/workloads.yaml", metadata)
	if len(applications) == 0 {
		return workload{}, false
	}
	require.Len(t, applications, 1)
	encoded, err := json.Marshal(applications[0])
	require.NoError(t, err)
	return decodeAs[workload](t, encoded), true
}

// leaves returns the scalars of some YAML, by their dotted path.
func leaves(t *testing.T, text string) map[string]any {
	t.Helper()
	return flatten(decodeAs[map[string]any](t, text))
}

// flatten gives every number as a float64, as JSON does.
func flatten(values map[string]any) map[string]any {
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
		case int64:
			found[path] = float64(node)
		default:
			found[path] = node
		}
	}
	walk("", values)
	return found
}
