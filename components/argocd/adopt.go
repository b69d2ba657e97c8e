package argocd

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/k8s"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

// Adoption takes over what the Terraform gitops-bridge, or anything else, has made. Nothing adopted is ever deleted.
type Adoption struct {
	// The name of the cluster Secret.
	Secret string `json:"secret,omitempty" required:"true"`
	// The name of the root ApplicationSet, whose Application is left as it is. A spoke has none.
	Root string `json:"root,omitempty" default:"cluster-addons"`
	// The Secret's keys that may change or go. Any other that would is an error.
	Accept []string `json:"accept,omitempty"`
}

// Validate reports what is wrong with a.
func (a Adoption) Validate() bridge.Problems {
	var ps bridge.Problems
	kube.CheckSubdomain(&ps, "secret", a.Secret)
	if a.Root != "" {
		kube.CheckSubdomain(&ps, "root", a.Root)
	}
	return ps
}

// ignoredByAdoption reports whether a key stays on the Secret although the stack does not publish it: a flag that is off,
// of which Terraform writes dozens, a key with no value, or the bookkeeping of another tool.
func ignoredByAdoption(key, value string) bool {
	return strings.HasPrefix(key, "enable_") && value == "false" || value == "" ||
		strings.HasPrefix(key, "argocd.argoproj.io/") || strings.HasPrefix(key, "kubectl.kubernetes.io/")
}

// differences is what adoption would do to a Secret.
type differences struct {
	refused, added []string
	// dropped holds a nil for each key that goes, by section, as a merge patch does.
	dropped map[string]map[string]*string
}

func (a *Adoption) compare(live *liveSecret, wanted content) differences {
	d := differences{dropped: map[string]map[string]*string{"labels": {}, "annotations": {}, "data": {}}}
	section := func(name string, now, want map[string]string) {
		if want == nil {
			return
		}
		for _, key := range slices.Sorted(maps.Keys(now)) {
			value, kept := want[key]
			switch accepted := slices.Contains(a.Accept, key); {
			case kept && (value == now[key] || outputs.IsUnknown(value)), !kept && ignoredByAdoption(key, now[key]):
			case !kept && accepted:
				d.dropped[name][key] = nil
			case !kept:
				d.refused = append(d.refused, fmt.Sprintf("%s.%s would be lost; %s", name, key, settingFor(name, key)))
			case !accepted:
				d.refused = append(d.refused, fmt.Sprintf("%s.%s would change from %q to %q", name, key, now[key], value))
			}
		}
		for _, key := range slices.Sorted(maps.Keys(want)) {
			if _, had := now[key]; !had {
				d.added = append(d.added, name+"."+key)
			}
		}
	}
	section("labels", live.Labels, wanted.labels)
	section("annotations", live.Annotations, wanted.annotations)
	// The config may hold credentials, and no Application is made from it.
	now, want := live.data(), maps.Clone(wanted.data)
	delete(now, "config")
	delete(want, "config")
	section("data", now, want)
	return d
}

func settingFor(section, key string) string {
	addon, isFlag := strings.CutPrefix(key, "enable_")
	repo, _, isRepo := strings.Cut(key, "_repo_")
	switch {
	case section == "data":
		return "set gitops.secret." + key
	case section == "labels" && isFlag:
		return "turn on addons." + strings.ReplaceAll(addon, "_", "-") + ", or add it to labels"
	case isRepo:
		return "set gitops.repos." + repo
	}
	return "turn on the add-on that publishes it, or add it to " + section
}

// withForecast fills in what a preview does not know of wanted, as far as it can be told.
func (g *guard) withForecast(wanted content) content {
	if forecast := k8s.ForecastOf(g.ctx).Metadata; forecast != nil && (wanted.labels == nil || wanted.annotations == nil) {
		m := forecast()
		if wanted.labels == nil {
			wanted.labels = m.Labels
		}
		if wanted.annotations == nil {
			wanted.annotations = m.Annotations
		}
	}
	if wanted.data == nil {
		wanted.data = g.scope.keys()
		wanted.data["name"], wanted.data["server"] = g.cluster.name, outputs.Placeholder(outputs.TextForm, "server")
		if g.byARN && g.scope.Project == "" {
			wanted.data["project"] = "default"
		}
	}
	return wanted
}

// adopt refuses to change what was not accepted. Outside a preview it then frees the Secret's keys from their
// owners: while Terraform's manager held a key, the stack could neither change nor remove it.
func (g *guard) adopt(r *clusterSecrets, live *liveSecret, wanted content) error {
	if live == nil || live.Labels[bridge.SecretTypeLabel] != "cluster" {
		return fmt.Errorf("gitops.adopt.secret: there is no cluster Secret %s; `kubectl -n %s get secrets -l %s=cluster` lists them",
			g.id(), g.namespace, bridge.SecretTypeLabel)
	}
	now := live.data()
	if now["name"] != g.cluster.name {
		return fmt.Errorf("gitops.name: is %s, but Secret %s calls the cluster %s, and Applications are named after it; set it to that", g.cluster.name, g.id(), now["name"])
	}
	if server, known := wanted.data["server"]; known && !outputs.IsUnknown(server) && serverKey(server) != serverKey(now["server"]) {
		return fmt.Errorf("gitops.adopt.secret: Secret %s is for server %s, and this stack's is %s; name this cluster's Secret, or correct gitops.mode", g.id(), now["server"], server)
	}
	d := g.cluster.adopt.compare(live, wanted)
	if len(d.refused) > 0 {
		return fmt.Errorf("gitops.adopt: Secret %s was left as it is, because:\n  %s\nPublish each key as it is now, or list it in gitops.adopt.accept",
			g.id(), strings.Join(d.refused, "\n  "))
	}
	if len(d.added) > 0 {
		if err := g.warn("adopting Secret %s adds %s", g.id(), strings.Join(d.added, ", ")); err != nil {
			return err
		}
	}
	if g.ctx.DryRun() {
		if wanted.labels == nil || wanted.annotations == nil {
			return g.warn("gitops.adopt: the keys of Secret %s are not all known yet, so the update compares them, before it writes", g.id())
		}
		return nil
	}
	// With no entry at all, the API server would make up an owner of everything.
	owner := metav1.ManagedFieldsEntry{
		Manager: "before-adoption", Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: "v1",
		FieldsType: "FieldsV1", FieldsV1: &metav1.FieldsV1{Raw: []byte(`{"f:type":{}}`)},
	}
	patch, err := json.Marshal(map[string]any{"data": d.dropped["data"], "metadata": map[string]any{
		"resourceVersion": live.ResourceVersion, "managedFields": []metav1.ManagedFieldsEntry{owner},
		"labels": d.dropped["labels"], "annotations": d.dropped["annotations"],
	}})
	if err == nil {
		_, err = r.client.Resource(secrets).Namespace(g.namespace).Patch(g.ctx.Context(), g.secret, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return err
}
