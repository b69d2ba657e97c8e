package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

func missingKeys(p *pass, fleet *model.Fleet) {
	for about, gaps := range fleet.AllGaps {
		for _, missing := range gaps.MissingKeys {
			message := describeMissing(missing.Cluster, missing.Key)
			if missing.Cause == model.Offline && strings.Contains(missing.Key, "metadata") {
				message = strings.TrimPrefix(missing.Key, ".") + " is read from a cluster Secret that is not at hand"
				if missing.Cluster.NoSecret {
					message += "; give it with --secret"
				}
			} else if missing.Stops != "" {
				message += ". Until then Argo CD applies nothing of ApplicationSet " + missing.Stops
			}
			p.report(about, severities[missing.Cause], missing.Place, "%s", message)
		}
	}
}

// describeMissing says that a template reads a key that the cluster lacks, and what would supply it.
func describeMissing(c *inventory.Cluster, key string) string {
	if name, ok := strings.CutPrefix(key, "metadata.annotations."); ok {
		return fmt.Sprintf("the annotation %s is read but not published; %s", name, howToPublish(c, "annotation", name))
	}
	if name, ok := strings.CutPrefix(key, "metadata.labels."); ok {
		return fmt.Sprintf("the label %s is read but not published; %s", name, howToPublish(c, "label", name))
	}
	switch {
	case strings.HasPrefix(key, "values."):
		return key + " is read, but no generator that matches the cluster gives it; add it to the values of one that does"
	case strings.HasPrefix(key, "."):
		return "{{" + key + "}} is left as it is, since only a Go template starts a key with a dot; set goTemplate: true, or drop the dot"
	}
	return key + " is read, but no generator gives it; correct it, or add it to a generator"
}

// howToPublish says how to have a label or an annotation published.
func howToPublish(c *inventory.Cluster, kind, key string) string {
	own, other, otherKind := c.Annotations, c.Labels, "a label"
	if kind == "label" {
		own, other, otherKind = other, own, "an annotation"
	}
	setting, known := settingFor(c, kind, key)
	if c.FromSecret {
		setting = fmt.Sprintf("add it to the Secret's %ss", kind)
	}
	if c.Settings != nil && c.Settings.HasOwnCode && !known {
		setting += fmt.Sprintf(" (if the project's own code publishes it, declare it under fromCode.%ss)", kind)
	}
	if _, swapped := other[key]; swapped {
		return fmt.Sprintf("it is %s, so read that, or %s", otherKind, setting)
	}
	if guess, near := spelling.Nearest(key, slices.Collect(maps.Keys(own))); !known && near {
		return setting + ", or did you mean " + guess + "?"
	}
	return setting
}

// settingFor names the setting that publishes a key. known is false if the key is the user's own, or a guess.
func settingFor(c *inventory.Cluster, kind, key string) (advice string, known bool) {
	if kind == "label" {
		if addon, ok := c.AddonByLabel(key); ok {
			return "set addons." + addon.Name + " to true or false", true
		}
		return "set labels." + key, false
	}
	if suppliers := addonSettings(c.Catalog(), key); len(suppliers) > 0 {
		// Variants of one add-on publish the same keys.
		i := max(0, slices.IndexFunc(suppliers, func(s supplier) bool { return slices.Contains(c.Addons, s.addon) }))
		advice = "set " + suppliers[i].setting
		if key == "argocd_iam_role_arn" {
			advice = "set gitops.mode to hub, or " + advice
		}
		return advice, true
	}
	switch key {
	case "base_domain":
		return "set contract.baseDomain", true
	case "iam_role_arn":
		return "set roles." + bridge.DefaultRole, true
	}
	for _, ending := range []string{"_repo_url", "_repo_revision", "_repo_basepath", "_repo_path"} {
		if name, ok := strings.CutSuffix(key, ending); ok {
			return "set gitops.repos." + name, false
		}
	}
	for _, ending := range []string{"_iam_role_arn", "_service_account", "_namespace"} {
		if name, ok := strings.CutSuffix(key, ending); ok {
			return "set roles." + name + " or annotations." + key, false
		}
	}
	return "set annotations." + key, false
}

type supplier struct{ addon, setting string }

// addonSettings returns the settings by which a catalog's add-ons publish an annotation.
func addonSettings(from *catalog.Catalog, key string) (suppliers []supplier) {
	for _, addon := range from.Addons() {
		if !slices.Contains(addon.Annotations(), key) {
			continue
		}
		setting := "addons." + addon.Name
		for _, option := range addon.Options {
			for _, field := range append([]catalog.Option{option}, option.Fields...) {
				// With a default, it is enough to turn the add-on on.
				if field.Annotation == key && field.Default == nil {
					setting += "." + option.Name
				}
			}
		}
		suppliers = append(suppliers, supplier{addon.Name, setting})
	}
	return suppliers
}
